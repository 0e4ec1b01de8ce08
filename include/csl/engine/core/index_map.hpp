#pragma once

#include <cstdint>

#include "csl/device/integer.hpp"
#include "csl/engine/core/operand.hpp"
#include "csl/engine/core/tuning.hpp"

namespace csl::detail {

/// Several indices or offsets. Working on them together shares the loads of a plan's constants.
template <int Count>
struct Indices {
  std::uint32_t values[Count];

  /// first, first + step and so on.
  static CSL_INLINE Indices from(std::uint32_t first, std::uint32_t step = 1) {
    Indices indices;
    CSL_UNROLL
    for (int j = 0; j < Count; ++j) {
      indices[j] = first + j * step;
    }
    return indices;
  }

  CSL_INLINE std::uint32_t& operator[](int j) { return values[j]; }
  CSL_INLINE std::uint32_t operator[](int j) const { return values[j]; }
};

/// Takes an element's place in the order of iteration to its byte offset:
///
///     offset(i) = origin + i * stride + sum over levels of (i / period) * jump
///
/// A level stands wherever one stride stops describing this operand, so each operand pays only for
/// its own irregularity. The arithmetic wraps at 32 bits, which also serves negative strides.
template <class Divisor, int MaxLevels>
struct IndexMap {
  struct Level {
    Divisor period;
    std::uint32_t jump;
  };

  std::uint32_t origin;
  std::uint32_t stride;
  int levels;
  Level level[MaxLevels];

  template <int Count>
  CSL_INLINE Indices<Count> operator()(const Indices<Count>& indices) const {
    Indices<Count> offsets;
    CSL_UNROLL
    for (int j = 0; j < Count; ++j) {
      offsets[j] = origin + indices[j] * stride + indices[j] / level[0].period * level[0].jump;
    }
    CSL_NO_UNROLL
    for (int k = 1; k < levels; ++k) {
      CSL_UNROLL
      for (int j = 0; j < Count; ++j) {
        offsets[j] += indices[j] / level[k].period * level[k].jump;
      }
    }
    return offsets;
  }

  CSL_INLINE std::uint32_t operator()(std::uint32_t index) const {
    return (*this)(Indices<1>{{index}})[0];
  }

  /// The length of the runs in which elements lie one stride apart.
  [[nodiscard]] CSL_INLINE std::uint32_t run() const { return level[0].period.value(); }

  /// How many elements from `i` on are in its run.
  [[nodiscard]] CSL_INLINE std::uint32_t run_from(std::uint32_t i) const {
    return run() - i % level[0].period;
  }
};

using TensorMap = IndexMap<FastDivisor, kMaxRank - 1>;

/// Builds an IndexMap from axes, fastest first.
template <class Map>
class MapBuilder {
 public:
  explicit MapBuilder(Map& map, std::int64_t origin = 0) : map_(map) {
    map.origin = static_cast<std::uint32_t>(origin);
    map.stride = 0;
    map.levels = 0;
    // Kernels apply level 0 without looking at `levels`. This one is never reached.
    map.level[0] = {Divisor(1U << 31), 0};
  }

  CSL_OUTLINED void add_axis(std::int64_t extent, std::int64_t stride) {
    if (extent == 1) {
      return;
    }
    if (period_ == 1) {
      map_.stride = static_cast<std::uint32_t>(stride);
    } else if (stride != next_stride_) {
      map_.level[map_.levels++] = {Divisor(static_cast<std::uint32_t>(period_)),
                                   static_cast<std::uint32_t>(stride - next_stride_)};
    }
    period_ *= extent;
    next_stride_ = extent * stride;
  }

 private:
  using Divisor = decltype(Map::Level::period);

  Map& map_;
  std::int64_t period_ = 1;
  std::int64_t next_stride_ = 0;
};

/// Where an offset of an image lies in shared memory. The chunks of each line are shuffled by the
/// offset's bits from 4 + shift up, so that threads a power of two apart use different banks.
CSL_INLINE std::uint32_t swizzle(std::uint32_t offset, std::uint32_t shift) {
  return offset ^ (offset >> shift & (kLineBytes - kChunkBytes));
}

/// An operand's memory as kernels see it: 32-bit offsets from an aligned base, so that an offset
/// is aligned just as its address is. Only bytes from `begin` to `end` may be touched.
struct Region {
  char* base;
  std::uint32_t begin;
  std::uint32_t end;

  /// Whether `size` bytes at `offset`, which may have wrapped below 0, lie inside.
  [[nodiscard]] CSL_INLINE bool holds(std::uint32_t offset, int size) const {
    const auto first = static_cast<int>(offset);
    return first >= static_cast<int>(begin) && first <= static_cast<int>(end) - size;
  }

  [[nodiscard]] std::int64_t offset_of(std::uintptr_t address) const {
    return static_cast<std::int64_t>(address - reinterpret_cast<std::uintptr_t>(base));
  }
};

inline Region region_of(const ByteRange& bytes) {
  const std::uintptr_t base = bytes.begin - bytes.begin % kLineBytes;
  return {pointer_to(base), static_cast<std::uint32_t>(bytes.begin - base),
          static_cast<std::uint32_t>(bytes.end - base)};
}

}  // namespace csl::detail

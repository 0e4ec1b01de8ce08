#pragma once

#include <cstdint>

#include "csl/device/integer.hpp"
#include "csl/engine/plan/operand.hpp"
#include "csl/engine/plan/tuning.hpp"

namespace csl::detail {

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

  CSL_INLINE std::uint32_t operator()(std::uint32_t i) const {
    std::uint32_t offset[1];
    offsets(i, 0, offset);
    return offset[0];
  }

  /// The offsets of elements first, first + step and so on.
  template <int Count>
  CSL_INLINE void offsets(std::uint32_t first, std::uint32_t step,
                          std::uint32_t (&result)[Count]) const {
    CSL_UNROLL
    for (int j = 0; j < Count; ++j) {
      const std::uint32_t i = first + j * step;
      result[j] = origin + i * stride + i / level[0].period * level[0].jump;
    }
    CSL_NO_UNROLL
    for (int k = 1; k < levels; ++k) {
      CSL_UNROLL
      for (int j = 0; j < Count; ++j) {
        result[j] += (first + j * step) / level[k].period * level[k].jump;
      }
    }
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

  void add_axis(std::int64_t extent, std::int64_t stride) {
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

/// An operand's memory as kernels see it: 32-bit offsets from an aligned base, so that an offset
/// is aligned just as its address is. Only bytes from `begin` to `end` may be touched.
struct Region {
  char* base;
  std::uint32_t begin;
  std::uint32_t end;

  /// Whether `size` bytes at `offset`, which may have wrapped below 0, lie inside.
  [[nodiscard]] CSL_INLINE bool holds(std::uint32_t offset, int size) const {
    return offset >= begin && offset < end && offset + size <= end;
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

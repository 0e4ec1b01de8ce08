#pragma once

// How kernels find their elements: a map from an element's number to its byte offset, and the
// region of memory that those offsets count from.

#include <cstdint>

#include "csl/device/integer.hpp"
#include "csl/engine/core/operand.hpp"
#include "csl/engine/core/tuning.hpp"

namespace csl::detail {

/// Several indices or offsets. Working on them together shares the loads of a plan's constants.
template <int Count>
struct Indices {
  std::uint32_t values[Count];

  /// The indices first, first + step and so on.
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

/// Maps an element's number, in the order of iteration, to its byte offset:
///
///     offset(i) = origin + i * stride + sum over levels of (i / period) * jump
///
/// Elements lie `stride` bytes apart, except that a further `jump` bytes are skipped after every
/// `period` elements. An operand has a level only for each axis that does not continue the one
/// before, so it pays only for its own irregularity. The arithmetic wraps at 32 bits, which also
/// serves negative strides.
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

  /// How many elements remain in the run of element `i`, counting `i` itself.
  [[nodiscard]] CSL_INLINE std::uint32_t run_from(std::uint32_t i) const {
    return run() - i % level[0].period;
  }
};

/// An IndexMap with enough levels for any tensor.
using TensorMap = IndexMap<FastDivisor, kMaxRank - 1>;

/// Builds an IndexMap from axes, fastest first.
template <class Map>
class MapBuilder {
 public:
  explicit MapBuilder(Map& map, std::int64_t origin = 0) : map_(map) {
    map.origin = static_cast<std::uint32_t>(origin);
    map.stride = 0;
    map.levels = 0;
    // Kernels apply level 0 without looking at `levels`, so it starts with a period that no index
    // reaches.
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
  std::int64_t period_ = 1;       ///< The number of elements in the axes so far.
  std::int64_t next_stride_ = 0;  ///< The stride at which a next axis needs no level.
};

/// Maps an offset in a shared tile to where that byte is stored. The chunks within each 128 bytes
/// are permuted, by an XOR with the three bits of the offset from bit 4 + shift up, so that threads
/// whose offsets are a power of two apart use different banks.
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

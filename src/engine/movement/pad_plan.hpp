#pragma once

// The plan of pad for the walk and runs kernels. Elements are numbered in the output's memory
// order. To locate one, a thread takes its index on each axis, and maps that to an index of the
// input as the padding mode says. walk.hpp explains how threads share the elements.

#include <cstdint>
#include <string>

#include "csl/engine/core/index_map.hpp"
#include "csl/runtime/dry_run.hpp"
#include "csl/values/dims.hpp"
#include "csl/values/pad_mode.hpp"
#include "engine/movement/walk.hpp"

namespace csl::detail {

/// An axis of the output. Its index `before` corresponds to the input's index 0, and `before` may
/// be negative when a large call is run in pieces. Strides are in bytes.
template <class Index>
struct PadAxis {
  Index extent;
  Index before;
  Index input_extent;
  Index input_stride;
  Index output_stride;

  [[nodiscard]] bool is_padded() const { return extent != input_extent; }
};

/// The input index that an output index reads along one axis, and how that goes on: it changes by
/// `slope` for each of the next `indices_left` output indices.
template <class Index>
struct PadSource {
  Index index;
  int slope;  ///< 1 forwards, -1 in a reflection, 0 in padding that repeats a single value.
  Index indices_left;
};

/// `value` modulo `period`, from 0 to period - 1. It divides only if `value` is more than one
/// period outside that range, which is rare.
template <class Index>
CSL_INLINE Index wrap_index(Index value, Index period) {
  if (value < -period || value >= 2 * period) {
    value %= period;
  }
  value += value < 0 ? period : 0;
  return value < period ? value : value - period;
}

/// Maps `index`, which may lie outside an input axis of `extent`, to an index inside. For constant
/// padding that is the nearest edge, and the slope of 0 tells the caller that it was outside.
template <class Index>
CSL_INLINE PadSource<Index> pad_source(PadMode mode, Index index, Index extent) {
  const Index last = extent - 1;
  if (index < 0 || index > last) {
    if (mode == PadMode::constant || mode == PadMode::edge || last == 0) {
      return index < 0 ? PadSource<Index>{0, 0, -1 - index}
                       : PadSource<Index>{last, 0, kMaxWalkElements};
    }
    index = wrap_index(index, mode == PadMode::wrap ? extent : 2 * last);
    if (index > last) {
      return {2 * last - index, -1, 2 * last - index};
    }
  }
  return {index, 1, last - index};
}

/// `Index` is a signed type that holds any index or byte offset within the tensors. It has 32 bits
/// where possible, since that takes half the instructions of 64.
template <class Index>
struct PadPlan {
  static constexpr Kernel kKernel = Kernel::pad;
  static constexpr bool kHasConstant = true;

  Walk walk;
  std::uintptr_t input;
  std::uintptr_t output;
  std::uint64_t constant;  ///< The bits of the padding value, repeated to fill 8 bytes.
  PadMode mode;
  int rank;
  FastDivisor extents[kMaxRank];  ///< The extents of `axes` again, as divisors.
  PadAxis<Index> axes[kMaxRank];  ///< Fastest first.

  /// The elements that are written from `index` on. A pad writes them in the output's own order.
  template <int Lanes>
  [[nodiscard]] static CSL_INLINE Indices<Lanes> elements_from(std::uint32_t index) {
    return Indices<Lanes>::from(index);
  }

  /// Sets a Cursor for each of these elements of the output.
  template <int Lanes>
  CSL_INLINE void locate(Indices<Lanes> elements, Cursor (&cursors)[Lanes]) const {
    Index source[Lanes] = {};
    Index target[Lanes] = {};
    // A bit for each lane, which in constant mode is set if it lies in the padding of any axis.
    unsigned outside = 0;
    CSL_NO_UNROLL
    for (int a = 0; a < rank; ++a) {
      const PadAxis<Index>& axis = axes[a];
      CSL_UNROLL
      for (int lane = 0; lane < Lanes; ++lane) {
        const Index index = elements[lane] % extents[a];
        elements[lane] = elements[lane] / extents[a];
        const auto from = pad_source<Index>(mode, index - axis.before, axis.input_extent);
        source[lane] += from.index * axis.input_stride;
        target[lane] += index * axis.output_stride;
        outside |= from.slope == 0 ? 1U << lane : 0;
        if (a == walk.axis) {
          cursors[lane].source_step = step(from.slope * axis.input_stride);
          cursors[lane].indices_left =
              static_cast<std::uint32_t>(lesser(from.indices_left, axis.extent - 1 - index));
        }
      }
    }
    CSL_UNROLL
    for (int lane = 0; lane < Lanes; ++lane) {
      const bool is_constant = mode == PadMode::constant && (outside >> lane & 1U) != 0;
      cursors[lane].source = is_constant ? 0 : input + source[lane];
      cursors[lane].target = output + target[lane];
      cursors[lane].target_step = step(axes[walk.axis].output_stride);
    }
  }

  /// The bytes in one step of the walk, for a stride along its axis.
  [[nodiscard]] CSL_INLINE std::int32_t step(Index stride) const {
    return static_cast<std::int32_t>(stride * walk.step.value());
  }

  [[nodiscard]] std::int64_t extent(int a) const { return axes[a].extent; }

  /// The number of elements in the output.
  [[nodiscard]] std::int64_t count() const { return count_elements(axes, rank); }

  /// For for_each_piece(): the slowest axis that is longer than 1, or -1 if a walk can count the
  /// whole output.
  [[nodiscard]] int axis_to_split() const {
    int a = count() > kMaxWalkElements ? rank - 1 : -1;
    while (a > 0 && axes[a].extent == 1) {
      --a;
    }
    return a;
  }

  /// The same pad, for only `length` indices of the output from `start` along axis `a`.
  [[nodiscard]] PadPlan piece(int a, std::int64_t start, std::int64_t length) const {
    PadPlan sliced = *this;
    sliced.output += start * axes[a].output_stride;
    sliced.axes[a].before -= static_cast<Index>(start);
    sliced.axes[a].extent = static_cast<Index>(length);
    return sliced;
  }

  [[nodiscard]] std::string describe() const { return text(rank, " axes; ", walk); }
};

}  // namespace csl::detail

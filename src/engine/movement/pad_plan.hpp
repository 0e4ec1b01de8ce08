#pragma once

#include <cstdint>
#include <string>

#include "csl/engine/core/index_map.hpp"
#include "csl/runtime/dry_run.hpp"
#include "csl/values/dims.hpp"
#include "csl/values/pad_mode.hpp"
#include "engine/movement/walk.hpp"

namespace csl::detail {

/// An axis of the output, whose index `before` is the input's index 0. Strides are in bytes.
template <class Index>
struct PadAxis {
  Index extent;
  Index before;
  Index input_extent;
  Index input_stride;
  Index output_stride;

  [[nodiscard]] bool is_padded() const { return extent != input_extent; }
};

/// Where an index that may lie outside the input leads: to `index`, which then changes by `slope`
/// for each of the next `run` indices.
template <class Index>
struct PadSource {
  Index index;
  int slope;
  Index run;
};

/// `value` modulo `period`, which seldom needs the division.
template <class Index>
CSL_INLINE Index wrap_index(Index value, Index period) {
  if (value < -period || value >= 2 * period) {
    value %= period;
  }
  value += value < 0 ? period : 0;
  return value < period ? value : value - period;
}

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

/// `Index` holds any index or byte offset within the tensors. 32 bits take half the instructions.
template <class Index>
struct PadPlan {
  static constexpr Kernel kKernel = Kernel::pad;
  static constexpr bool kHasConstant = true;

  Walk walk;
  std::uintptr_t input;
  std::uintptr_t output;
  std::uint64_t constant;  ///< The value, repeated to fill 8 bytes.
  PadMode mode;
  int rank;
  FastDivisor extents[kMaxRank];
  PadAxis<Index> axes[kMaxRank];

  template <int Lanes>
  [[nodiscard]] static CSL_INLINE Indices<Lanes> elements_from(std::uint32_t index) {
    return Indices<Lanes>::from(index);
  }

  template <int Lanes>
  CSL_INLINE void locate(Indices<Lanes> elements, Cursor (&cursors)[Lanes]) const {
    Index source[Lanes] = {};
    Index target[Lanes] = {};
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
          cursors[lane].run = static_cast<std::uint32_t>(lesser(from.run, axis.extent - 1 - index));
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

  [[nodiscard]] CSL_INLINE std::int32_t step(Index stride) const {
    return static_cast<std::int32_t>(stride * walk.step.value());
  }

  [[nodiscard]] std::string describe() const { return text(rank, " axes; ", walk); }
};

}  // namespace csl::detail

#pragma once

#include <cstdint>
#include <string>

#include "csl/engine/plan/index_map.hpp"
#include "csl/engine/plan/walk.hpp"
#include "csl/runtime/dry_run.hpp"
#include "csl/values/dims.hpp"
#include "csl/values/pad_mode.hpp"

namespace csl::detail {

/// An axis of the output, whose index `before` is the input's index 0. Strides are in bytes.
struct PadAxis {
  std::int64_t extent;
  std::int64_t before;
  std::int64_t input_extent;
  std::int64_t input_stride;
  std::int64_t output_stride;

  [[nodiscard]] bool is_padded() const { return extent != input_extent; }
};

/// Where an index that may lie outside the input leads: to `index`, which then changes by `slope`
/// for each of the next `run` indices.
struct PadSource {
  std::int64_t index;
  int slope;
  std::int64_t run;
};

/// `value` modulo `period`, which seldom needs the division.
CSL_INLINE std::int64_t wrap_index(std::int64_t value, std::int64_t period) {
  if (value < -period || value >= 2 * period) {
    value %= period;
  }
  value += value < 0 ? period : 0;
  return value < period ? value : value - period;
}

CSL_INLINE PadSource pad_source(PadMode mode, std::int64_t index, std::int64_t extent) {
  const std::int64_t last = extent - 1;
  if (index < 0 || index > last) {
    if (mode == PadMode::constant || mode == PadMode::edge || last == 0) {
      return index < 0 ? PadSource{0, 0, -1 - index} : PadSource{last, 0, kMaxWalkElements};
    }
    index = wrap_index(index, mode == PadMode::wrap ? extent : 2 * last);
    if (index > last) {
      return {2 * last - index, -1, 2 * last - index};
    }
  }
  return {index, 1, last - index};
}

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
  PadAxis axes[kMaxRank];

  template <int Lanes>
  [[nodiscard]] static CSL_INLINE Indices<Lanes> elements_from(std::uint32_t index) {
    return Indices<Lanes>::from(index);
  }

  template <int Lanes>
  CSL_INLINE void locate(Indices<Lanes> elements, Cursor (&cursors)[Lanes]) const {
    unsigned outside = 0;
    CSL_UNROLL
    for (int lane = 0; lane < Lanes; ++lane) {
      cursors[lane] = {input, output, 0,
                       static_cast<std::int32_t>(axes[walk.axis].output_stride * walk.step.value()),
                       0};
    }
    CSL_NO_UNROLL
    for (int a = 0; a < rank; ++a) {
      const PadAxis& axis = axes[a];
      CSL_UNROLL
      for (int lane = 0; lane < Lanes; ++lane) {
        Cursor& cursor = cursors[lane];
        const std::uint32_t index = elements[lane] % extents[a];
        elements[lane] = elements[lane] / extents[a];
        const PadSource from = pad_source(mode, index - axis.before, axis.input_extent);
        cursor.source += from.index * axis.input_stride;
        cursor.target += index * axis.output_stride;
        outside |= from.slope == 0 ? 1U << lane : 0;
        if (a == walk.axis) {
          cursor.source_step =
              from.slope * static_cast<std::int32_t>(axis.input_stride * walk.step.value());
          cursor.run = static_cast<std::uint32_t>(lesser(from.run, axis.extent - 1 - index));
        }
      }
    }
    CSL_UNROLL
    for (int lane = 0; lane < Lanes; ++lane) {
      if (mode == PadMode::constant && (outside >> lane & 1U) != 0) {
        cursors[lane].source = 0;
      }
    }
  }

  [[nodiscard]] std::string describe() const { return text(rank, " axes; ", walk); }
};

}  // namespace csl::detail

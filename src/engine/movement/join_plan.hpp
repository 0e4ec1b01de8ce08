#pragma once

// The plan of concat and split: one *whole* tensor, which is *parts* joined along an axis.

#include <cstdint>
#include <string>

#include "csl/engine/core/operand.hpp"
#include "csl/runtime/dry_run.hpp"
#include "csl/values/dims.hpp"
#include "engine/movement/part_table.hpp"
#include "engine/movement/walk.hpp"

namespace csl::detail {

template <Kernel Direction, class Table>
struct JoinPlan {
  static constexpr Kernel kKernel = Direction;
  static constexpr bool kHasConstant = false;

  struct Axis {
    FastDivisor extent;
    std::int32_t whole_stride;
  };

  struct Strides {
    std::int32_t source;
    std::int32_t target;
  };

  Walk walk;
  std::uintptr_t whole;
  int rank;
  int joined_axis;
  FastDivisor inner;  ///< Elements in one index of the joined axis.

  /// For split; see elements_from().
  bool part_by_part;
  std::uint32_t element_size;
  FastDivisor period;
  FastDivisor period_per_position;
  std::uint32_t rows_per_period;

  Axis axes[kMaxRank];
  Table table;

  /// The elements of the whole that come from `index` on in the order of writing. A split goes
  /// through the rows of one step part by part, so that each output is written in whole sectors.
  template <int Lanes>
  [[nodiscard]] CSL_INLINE Indices<Lanes> elements_from(std::uint32_t index) const {
    if (Direction == Kernel::concat || !part_by_part) {
      return Indices<Lanes>::from(index);
    }
    const std::uint32_t in_period = index % period;
    const PartRecord part = table.find(in_period / period_per_position);
    const std::uint32_t start = part.start() * inner.value();
    const std::uint32_t width = part.width() * inner.value();
    const std::uint32_t row_length = axes[joined_axis].extent.value() * inner.value();
    // A part's share of a step is moved back to start on a sector, and so may start in the step
    // before. It is counted from there, which keeps it positive.
    const auto address =
        static_cast<std::uint32_t>(part.address()) + part.start() * part.stride(joined_axis);
    const std::uint32_t in_part = in_period - start * rows_per_period + rows_per_period * width -
                                  address % kSectorBytes / element_size;
    std::uint32_t row_start =
        index - in_period - period.value() + start + in_part / width * row_length;
    std::uint32_t column = in_part % width;
    Indices<Lanes> elements;
    CSL_UNROLL
    for (int lane = 0; lane < Lanes; ++lane) {
      elements[lane] = row_start + column;
      row_start += ++column == width ? row_length : 0;
      column = column == width ? 0 : column;
    }
    return elements;
  }

  template <int Lanes>
  CSL_INLINE void locate(Indices<Lanes> elements, Cursor (&cursors)[Lanes]) const {
    Indices<Lanes> positions;
    CSL_UNROLL
    for (int lane = 0; lane < Lanes; ++lane) {
      positions[lane] = elements[lane] / inner % axes[joined_axis].extent;
    }
    const Indices<Lanes> records = table.find(positions);

    constexpr bool kConcat = Direction == Kernel::concat;
    const auto strides_of = [&](int lane, int a) {
      const std::int32_t in_part = table.record(records[lane]).stride(a);
      return kConcat ? Strides{in_part, axes[a].whole_stride}
                     : Strides{axes[a].whole_stride, in_part};
    };
    CSL_UNROLL
    for (int lane = 0; lane < Lanes; ++lane) {
      const PartRecord part = table.record(records[lane]);
      const Strides strides = strides_of(lane, walk.axis);
      const std::uint32_t end =
          walk.axis == joined_axis ? part.end() : axes[walk.axis].extent.value();
      cursors[lane] = {kConcat ? part.address() : whole, kConcat ? whole : part.address(),
                       static_cast<std::int32_t>(strides.source * walk.step.value()),
                       static_cast<std::int32_t>(strides.target * walk.step.value()), end - 1};
    }
    CSL_NO_UNROLL
    for (int a = 0; a < rank; ++a) {
      CSL_UNROLL
      for (int lane = 0; lane < Lanes; ++lane) {
        const auto index = static_cast<std::int32_t>(elements[lane] % axes[a].extent);
        elements[lane] = elements[lane] / axes[a].extent;
        cursors[lane].source += std::int64_t{index} * strides_of(lane, a).source;
        cursors[lane].target += std::int64_t{index} * strides_of(lane, a).target;
        cursors[lane].run -= a == walk.axis ? index : 0;
      }
    }
  }

  [[nodiscard]] std::string describe() const {
    return text(table.parts, " parts over ", rank, " axes; ", walk);
  }
};

}  // namespace csl::detail

#pragma once

// The plan of concat and split for the walk and runs kernels. Both ops are a *join*: one *whole*
// tensor consists of *parts* that lie side by side along the *joined axis*. Concat copies the parts
// into the whole, and split copies the other way.
//
// Elements are numbered in the whole's memory order. To locate one, a thread looks up its position
// on the joined axis in the table of parts, and then applies the strides of that part and of the
// whole. walk.hpp explains how threads share the elements.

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
  static constexpr bool kHasConstant = false;  ///< Every element has a source, unlike in a pad.

  struct Axis {
    FastDivisor extent;
    std::int32_t whole_stride;  ///< In bytes.
  };

  struct Strides {
    std::int32_t source;
    std::int32_t target;
  };

  Walk walk;
  std::uintptr_t whole;  ///< The address of the whole.
  int rank;
  int joined_axis;
  FastDivisor inner;  ///< Elements in one index of the joined axis.

  /// Set for a split that walks along an axis slower than the joined one; see elements_from(). The
  /// next four fields are used only then. A *row* is the joined axis with all the faster ones.
  bool part_by_part;
  std::uint32_t element_size;       ///< In bytes.
  FastDivisor period;               ///< The elements in one step of the walk.
  FastDivisor period_per_position;  ///< The elements of a step at one position of the joined axis.
  std::uint32_t rows_per_period;    ///< The rows in a step.

  Axis axes[kMaxRank];  ///< Fastest first.
  Table table;

  /// The numbers, in the whole, of the `Lanes` elements that are written from `index` on. Usually
  /// the order of writing is the whole's own. With `part_by_part`, it takes all of a step's rows of
  /// the first part, then those of the second and so on, so that each output is written in whole
  /// sectors.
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
    // Each part's share of a step is moved back so that it starts on a sector boundary, which may
    // put its start in the previous step. So `in_part` counts from the previous step, which keeps
    // it from going negative.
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

  /// Sets a Cursor for each of these elements of the whole.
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
      // The steps are valid to the end of the walk's axis, or of the part if that is the joined
      // axis. The loop below subtracts the element's own index from the run.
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
        cursors[lane].indices_left -= a == walk.axis ? index : 0;
      }
    }
  }

  [[nodiscard]] std::string describe() const {
    return text(table.parts, " parts over ", rank, " axes; ", walk);
  }
};

}  // namespace csl::detail

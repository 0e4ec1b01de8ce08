#pragma once

// Chooses a row op's box, and how many blocks share a row.

#include <cstdint>

#include "engine/rows/row_axes.hpp"
#include "engine/rows/row_work.hpp"
#include "engine/tile/tuning.hpp"

namespace csl::detail {

/// The extents of a box on the RowAxes, and who works on it.
struct RowCut {
  std::int64_t inner = 1;
  std::int64_t near = 1;
  std::int64_t depth = 1;
  std::int64_t far = 1;
  std::int64_t overlap = 0;  ///< Of neighbouring boxes, along `near`.

  std::int64_t steps = 1;
  std::int64_t parts = 1;
  bool uses_scratch = false;

  std::int64_t team = 1;                    ///< The threads that a row should have in each block.
  std::int64_t threads_for_short_rows = 0;  ///< Not 0 if each thread takes whole rows.

  [[nodiscard]] bool has_inner_lines() const { return inner > 1 && 4 * inner >= depth; }
  [[nodiscard]] std::int64_t lines() const { return has_inner_lines() ? depth : inner; }
  [[nodiscard]] std::int64_t rows() const { return near * far; }

  [[nodiscard]] std::int64_t bytes(const RowWork& work) const {
    return inner * depth * rows() * work.element_size() * work.images();
  }

  /// The boxes that the kept axes take.
  [[nodiscard]] std::int64_t row_boxes(const RowAxes& axes) const {
    return ceil_div(axes.near.extent - overlap, near - overlap) * ceil_div(axes.far.extent, far) *
           axes.other_rows;
  }
};

/// A guess at its time, as a multiple of a copy's.
double cost_of(const RowCut& cut, const RowWork& work, const RowAxes& axes,
               const DeviceLimits& limits);

/// The cheapest cut whose boxes hold about `most_bytes` at most.
RowCut choose_cut(const RowWork& work, const RowAxes& axes, const DeviceLimits& limits,
                  std::int64_t most_bytes);

}  // namespace csl::detail

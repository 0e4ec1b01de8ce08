#pragma once

// Chooses a row op's tile, and how many blocks share a row. A tile with more rows side by side has
// longer contiguous runs, but holds less of each row. So a tiling is made for each of several run
// widths, and the cheapest by cost_of() is taken. row_plan.hpp defines the terms.

#include <cstdint>

#include "csl/engine/core/tuning.hpp"
#include "engine/rows/row_axes.hpp"
#include "engine/rows/row_work.hpp"

namespace csl::detail {

/// A tile's extents along the RowAxes, and the blocks and threads that work on it.
struct RowTiling {
  std::int64_t inner = 1;
  std::int64_t near = 1;
  std::int64_t depth = 1;
  std::int64_t far = 1;
  std::int64_t overlap = 0;  ///< The rows that neighbouring tiles share along `near`; see TileGrid.

  std::int64_t steps = 1;     ///< The tiles that one row spans.
  std::int64_t splits = 1;    ///< The blocks that share a row.
  bool uses_scratch = false;  ///< Whether they use scratch memory, and not a cluster.

  std::int64_t group_threads = 1;  ///< The threads that a row should have in each block.
  std::int64_t threads_for_short_rows =
      0;  ///< The block's threads if each takes whole rows, else 0.

  /// Whether segments run along `inner`, and not along `depth`. segments() counts those of one row.
  [[nodiscard]] bool has_inner_segments() const { return inner > 1 && 4 * inner >= depth; }
  [[nodiscard]] std::int64_t segments() const { return has_inner_segments() ? depth : inner; }
  [[nodiscard]] std::int64_t rows() const { return near * far; }

  [[nodiscard]] std::int64_t bytes(const RowWork& work) const {
    return inner * depth * rows() * work.element_size() * work.shared_tiles();
  }

  /// The number of tiles along all the kept axes.
  [[nodiscard]] std::int64_t row_tiles(const RowAxes& axes) const {
    return ceil_div(axes.near.extent - overlap, near - overlap) * ceil_div(axes.far.extent, far) *
           axes.other_rows;
  }
};

/// An estimate of a tiling's time, as a multiple of the time of a plain copy.
double cost_of(const RowTiling& tiling, const RowWork& work, const RowAxes& axes,
               const DeviceLimits& limits);

/// The cheapest tiling whose tiles hold no more than about `most_bytes`.
RowTiling choose_tiling(const RowWork& work, const RowAxes& axes, const DeviceLimits& limits,
                        std::int64_t most_bytes);

}  // namespace csl::detail

#pragma once

// Chooses a row op's tile, and how many blocks share a row.

#include <cstdint>

#include "csl/engine/core/tuning.hpp"
#include "engine/rows/row_axes.hpp"
#include "engine/rows/row_work.hpp"

namespace csl::detail {

/// The extents of a tile on the RowAxes, and who works on it.
struct RowTiling {
  std::int64_t inner = 1;
  std::int64_t near = 1;
  std::int64_t depth = 1;
  std::int64_t far = 1;
  std::int64_t overlap = 0;  ///< Of neighbouring tiles, along `near`.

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

  /// The tiles that the kept axes take.
  [[nodiscard]] std::int64_t row_tiles(const RowAxes& axes) const {
    return ceil_div(axes.near.extent - overlap, near - overlap) * ceil_div(axes.far.extent, far) *
           axes.other_rows;
  }
};

/// A guess at its time, as a multiple of a copy's.
double cost_of(const RowTiling& cut, const RowWork& work, const RowAxes& axes,
               const DeviceLimits& limits);

/// The cheapest cut whose tiles hold about `most_bytes` at most.
RowTiling choose_tiling(const RowWork& work, const RowAxes& axes, const DeviceLimits& limits,
                        std::int64_t most_bytes);

}  // namespace csl::detail

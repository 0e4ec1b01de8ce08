#pragma once

// Divides the packs of a tile among threads. Finding a pack's address from its number takes many
// instructions. So a thread does that only for its first pack, the *start*, and reaches its others
// by constant steps along one axis, the *walk*. The steps preserve alignment, so whatever the
// thread worked out for the first pack holds for the rest.

#include <cstdint>

#include "csl/device/integer.hpp"
#include "csl/engine/core/tuning.hpp"

namespace csl::detail {

/// The walks that cover a tile, seen as rows of packs. They all go either across the rows or along
/// them.
struct TileWalk {
  /// A walk's first pack, as a row and a pack within that row, and how many packs it takes.
  struct Start {
    std::uint32_t row;
    std::uint32_t pack;
    std::uint32_t steps;
  };

  std::uint32_t starts;  ///< The number of walks in a tile.
  std::uint32_t steps;   ///< The packs in a walk; some walks have one fewer.
  /// The rows and the packs that one step advances by. One of the two is 0.
  std::uint32_t row_step;
  std::uint32_t pack_step;
  std::uint32_t byte_step;  ///< One step, in global memory.

  SmallDivisor packs_per_group;  ///< The adjacent packs of a row that go to adjacent threads.
  SmallDivisor starting_rows;    ///< The number of rows in which walks start.

  // Walks across rows start in `rows_per_step` consecutive rows, and step by that many, so that
  // they interleave. Walks along rows count as one such set, with a walk starting in every row.
  SmallDivisor rows_per_step;
  std::uint32_t rows_per_set;       ///< The rows that one set of interleaved walks covers.
  std::uint32_t rows_in_last_step;  ///< The walks from later rows of a set take one step fewer.

  /// Where walk number `index` starts. Neighbouring threads take a group of packs in one row, then
  /// the same group in the next row.
  [[nodiscard]] CSL_INLINE Start start(std::uint32_t index) const {
    const std::uint32_t group = index / packs_per_group;
    const std::uint32_t row = group % starting_rows;
    const std::uint32_t row_in_step = row % rows_per_step;
    return {row / rows_per_step * rows_per_set + row_in_step,
            index + (group / starting_rows - group) * packs_per_group.value(),
            steps - (row_in_step < rows_in_last_step ? 0 : 1)};
  }
};

/// Chooses a tile's walk. The caller offers each axis that a walk could follow, and the chooser
/// keeps the one with which a block gets through the tile soonest.
class TileWalkChooser {
 public:
  /// For a tile of `rows` rows of `row_packs` packs, and a block of `threads`. Neighbouring threads
  /// take groups of `group_packs` packs where that leaves few of them idle, and otherwise whole
  /// rows.
  TileWalkChooser(std::int64_t rows, std::int64_t row_packs, std::int64_t pack_bytes,
                  std::int64_t group_packs, std::int64_t threads)
      : threads_(threads),
        rows_(rows),
        row_packs_(row_packs),
        pack_bytes_(pack_bytes),
        group_packs_(group_packs) {}

  /// Offers a walk across rows, along an axis whose `stride` is in bytes of global memory. Offer
  /// every axis that counts rows, fastest first. A step will be a multiple of `alignment` bytes.
  CSL_OUTLINED void offer_across(int axis, std::int64_t extent, std::int64_t stride,
                                 std::int64_t alignment) {
    const std::int64_t padded = round_up(row_packs_, group_packs_);
    const std::int64_t packs =
        padded <= tuning::kMostGroupPadding.of(row_packs_) ? padded : row_packs_;
    const std::int64_t other_rows = rows_ / extent;
    const std::int64_t step = lesser(extent, fill_block(packs * other_rows, stride, alignment));
    const std::int64_t steps = ceil_div(extent, step);
    if (keep_if_cheapest(axis, step, steps, stride, packs, other_rows * step)) {
      walk_.row_step = u32(faster_rows_ * step);
      walk_.rows_per_step = SmallDivisor(walk_.row_step);
      walk_.rows_per_set = u32(faster_rows_ * extent);
      walk_.rows_in_last_step = u32(faster_rows_ * (extent - (steps - 1) * step));
    }
    faster_rows_ *= extent;
  }

  /// Offers a walk along the rows. `axis` is the slowest axis within a row.
  CSL_OUTLINED void offer_along(int axis, std::int64_t stride) {
    const std::int64_t whole_row = ceil_div(row_packs_ * pack_bytes_, stride);
    const std::int64_t least = kSectorBytes / alignment_of(stride, kSectorBytes);
    const std::int64_t wanted = greater<std::int64_t>(
        threads_ / rows_ / group_packs_ * group_packs_ * pack_bytes_, kLineBytes);
    const std::int64_t step = lesser(whole_row, greater(least, wanted / stride / least * least));
    const std::int64_t packs = lesser(row_packs_, step * stride / pack_bytes_);
    if (keep_if_cheapest(axis, step, ceil_div(row_packs_, packs), stride, packs, rows_)) {
      walk_.pack_step = u32(packs);
      walk_.rows_per_step = walk_.starting_rows;
      walk_.rows_in_last_step = u32(rows_);
    }
  }

  [[nodiscard]] const TileWalk& walk() const { return walk_; }
  [[nodiscard]] int axis() const { return axis_; }

  /// The step, in indices of axis().
  [[nodiscard]] std::int64_t step() const { return step_; }

 private:
  /// The longest aligned step, in indices, that needs no more starts than the block has threads. It
  /// is at least the shortest aligned step.
  [[nodiscard]] std::int64_t fill_block(std::int64_t starts_per_index, std::int64_t stride,
                                        std::int64_t alignment) const {
    const std::int64_t least = alignment / alignment_of(stride, alignment);
    return greater(least, threads_ / starts_per_index / least * least);
  }

  /// Keeps a walk with `packs` starts in each of `rows` rows, if it beats the best so far, and
  /// returns whether it did. The caller then fills in the fields that depend on the walk's
  /// direction.
  CSL_OUTLINED bool keep_if_cheapest(int axis, std::int64_t step, std::int64_t steps,
                                     std::int64_t stride, std::int64_t packs, std::int64_t rows) {
    const std::int64_t cost = ceil_div(packs * rows, threads_) * (tuning::kWalkStartCost + steps);
    if (cost_ != 0 && cost >= cost_) {
      return false;
    }
    cost_ = cost;
    axis_ = axis;
    step_ = step;
    walk_ = {};
    walk_.starts = u32(packs * rows);
    walk_.steps = u32(steps);
    walk_.byte_step = u32(step * stride);
    walk_.packs_per_group = SmallDivisor(u32(packs % group_packs_ == 0 ? group_packs_ : packs));
    walk_.starting_rows = SmallDivisor(u32(rows));
    return true;
  }

  std::int64_t threads_;
  std::int64_t rows_;
  std::int64_t row_packs_;
  std::int64_t pack_bytes_;
  std::int64_t group_packs_;
  std::int64_t faster_rows_ = 1;  ///< The product of the extents offered so far.

  std::int64_t cost_ = 0;  ///< Of the best walk so far, in steps; 0 before the first offer.
  int axis_ = 0;
  std::int64_t step_ = 0;
  TileWalk walk_{};
};

}  // namespace csl::detail

#pragma once

// Deals the packs of a tile out to threads. A thread places one pack, which takes many
// instructions, and reaches its others by constant steps along one axis. The steps keep the
// alignment, so whatever it worked out for the first pack holds for the rest.

#include <cstdint>

#include "csl/device/integer.hpp"
#include "csl/engine/core/tuning.hpp"

namespace csl::detail {

struct TileWalk {
  /// A thread's first pack, and how many it takes.
  struct Start {
    std::uint32_t row;
    std::uint32_t pack;
    std::uint32_t steps;
  };

  std::uint32_t starts;
  std::uint32_t steps;
  std::uint32_t row_step;   ///< A walk goes across rows...
  std::uint32_t pack_step;  ///< ...or along one, and the other step is 0.
  std::uint32_t byte_step;  ///< In global memory.

  SmallDivisor packs_per_group;
  SmallDivisor starting_rows;
  SmallDivisor rows_per_step;
  std::uint32_t rows_per_walk;
  std::uint32_t rows_in_last_step;

  /// Neighbouring threads take a group of packs in one row, then the same group in the next row.
  [[nodiscard]] CSL_INLINE Start start(std::uint32_t index) const {
    const std::uint32_t group = index / packs_per_group;
    const std::uint32_t row = group % starting_rows;
    const std::uint32_t row_in_step = row % rows_per_step;
    return {row / rows_per_step * rows_per_walk + row_in_step,
            index + (group / starting_rows - group) * packs_per_group.value(),
            steps - (row_in_step < rows_in_last_step ? 0 : 1)};
  }
};

/// Is offered each axis that a walk could take, and keeps the one that finishes a tile soonest.
class TileWalkChooser {
 public:
  /// Groups hold `group_packs` where that leaves few threads idle, and otherwise all of a row.
  TileWalkChooser(std::int64_t rows, std::int64_t row_packs, std::int64_t pack_bytes,
                  std::int64_t group_packs, std::int64_t threads)
      : threads_(threads),
        rows_(rows),
        row_packs_(row_packs),
        pack_bytes_(pack_bytes),
        group_packs_(group_packs) {}

  /// An axis that counts rows. Offer them fastest first. Steps will be multiples of `alignment`.
  CSL_OUTLINED void offer_across(int axis, std::int64_t extent, std::int64_t stride,
                                 std::int64_t alignment) {
    const std::int64_t padded = round_up(row_packs_, group_packs_);
    const std::int64_t packs = 8 * padded <= 9 * row_packs_ ? padded : row_packs_;
    const std::int64_t other_rows = rows_ / extent;
    const std::int64_t step = lesser(extent, fill_block(packs * other_rows, stride, alignment));
    const std::int64_t steps = ceil_div(extent, step);
    if (take(axis, step, steps, stride, packs, other_rows * step)) {
      walk_.row_step = u32(faster_rows_ * step);
      walk_.rows_per_step = SmallDivisor(walk_.row_step);
      walk_.rows_per_walk = u32(faster_rows_ * extent);
      walk_.rows_in_last_step = u32(faster_rows_ * (extent - (steps - 1) * step));
    }
    faster_rows_ *= extent;
  }

  /// The slowest axis within a row.
  CSL_OUTLINED void offer_along(int axis, std::int64_t stride) {
    const std::int64_t whole_row = ceil_div(row_packs_ * pack_bytes_, stride);
    const std::int64_t least = kSectorBytes / alignment_of(stride, kSectorBytes);
    const std::int64_t wanted = greater<std::int64_t>(
        threads_ / rows_ / group_packs_ * group_packs_ * pack_bytes_, kLineBytes);
    const std::int64_t step = lesser(whole_row, greater(least, wanted / stride / least * least));
    const std::int64_t packs = lesser(row_packs_, step * stride / pack_bytes_);
    if (take(axis, step, ceil_div(row_packs_, packs), stride, packs, rows_)) {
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
  /// Placing a pack costs about as much as this many steps.
  static constexpr std::int64_t kStartCost = 3;

  /// The longest aligned step whose starts fit in a block.
  [[nodiscard]] std::int64_t fill_block(std::int64_t starts_per_index, std::int64_t stride,
                                        std::int64_t alignment) const {
    const std::int64_t least = alignment / alignment_of(stride, alignment);
    return greater(least, threads_ / starts_per_index / least * least);
  }

  CSL_OUTLINED bool take(int axis, std::int64_t step, std::int64_t steps, std::int64_t stride,
                         std::int64_t packs, std::int64_t rows) {
    const std::int64_t cost = ceil_div(packs * rows, threads_) * (kStartCost + steps);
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
  std::int64_t faster_rows_ = 1;

  std::int64_t cost_ = 0;
  int axis_ = 0;
  std::int64_t step_ = 0;
  TileWalk walk_{};
};

}  // namespace csl::detail

#include "engine/rows/row_tiling.hpp"

#include <algorithm>
#include <limits>

namespace csl::detail {
namespace {

using std::int64_t;

/// The most rows, and the most segments, in a tile. It is half of the most threads in a block,
/// since rounding thread groups up to whole subwarps may double their threads.
constexpr int64_t kMostRows = kMaxRowThreads / 2;

class RowTiler {
 public:
  RowTiler(const RowWork& work, const RowAxes& axes, const DeviceLimits& limits, int64_t most_bytes)
      : work_(work),
        axes_(axes),
        limits_(limits),
        size_(work.element_size()),
        total_(work.geometry.count() * size_),
        most_bytes_(most_bytes),
        usual_bytes_(
            std::min(most_bytes, tuning::tile_bytes(limits, total_, tuning::kRowTileBytes))),
        thread_bytes_(tuning::thread_bytes(limits, total_, tuning::kThreadBytes)) {}

  /// A tiling with enough rows side by side to make contiguous runs of about `width` bytes. With
  /// `streams`, it does not try to keep whole rows in shared memory.
  [[nodiscard]] RowTiling make_tiling(int64_t width, bool streams) const {
    RowTiling tiling;
    if (row_step() < width) {
      const int64_t rows =
          std::min<int64_t>(round_up(ceil_div(width, row_step()), sector_rows()), kMostRows);
      const int64_t near = axes_.near.extent;
      const int64_t tiles = std::max(ceil_div(near, kMostRows), (near + rows / 2) / rows);
      tiling.near =
          tiles > 8 ? rows : std::min(near, round_up(ceil_div(near, tiles), sector_rows()));
      tiling.far = std::clamp<int64_t>(rows / near, 1, axes_.far.extent);
    }
    if (streams || !fit_on_chip(tiling)) {
      stream(tiling);
    }
    choose_group_threads(tiling);
    if (tiling.inner == axes_.inner.extent && tiling.depth == axes_.depth.extent &&
        !tiling.uses_scratch) {
      add_rows(tiling);
      if (tiling.steps > tiling.splits) {
        // There are now fewer tiles of rows, so each may need more blocks.
        stream(tiling);
        choose_group_threads(tiling);
      }
    }
    tiling.overlap = tiling.near % sector_rows() == 0 ? overlap_for(tiling.near) : 0;
    return tiling;
  }

  /// Whether a smaller width would give the same tiling.
  [[nodiscard]] bool narrowest(int64_t width) const {
    return row_step() >= width ||
           (axes_.depth.extent == 1 && !is_written_across() && width <= most_bytes_);
  }

 private:
  /// Whether neighbouring elements of the output belong to different rows.
  [[nodiscard]] bool is_written_across() const {
    return !work_.reduces && axes_.near.stride[kRowOutput] == size_;
  }

  /// The bytes that each further row adds to the input's runs or to the output's, whichever are
  /// shorter.
  [[nodiscard]] int64_t row_step() const {
    return is_written_across() ? size_ : axes_.inner.extent * size_;
  }

  /// Whether tiles side by side would split sectors of the output, and can overlap instead.
  [[nodiscard]] bool may_overlap() const {
    const int64_t places = work_.geometry.address[kRowOutput] |
                           work_.geometry.stride_alignment(kRowOutput, 1, kSectorBytes);
    return !work_.reduces && !work_.may_be_in_place && axes_.inner.extent == 1 &&
           axes_.near.stride[kRowInput] == size_ && is_written_across() && axes_.depth.extent > 1 &&
           places % kSectorBytes != 0;
  }

  /// The rows that neighbouring tiles share, if each has about `rows` along the near axis.
  [[nodiscard]] int64_t overlap_for(int64_t rows) const {
    return may_overlap() && rows < axes_.near.extent
               ? sector_overlap(rows - rows % sector_rows(), size_)
               : 0;
  }

  /// The fewest rows whose inner axes together fill a whole number of sectors.
  [[nodiscard]] int64_t sector_rows() const {
    return kSectorBytes / alignment_of(axes_.inner.extent * size_, kSectorBytes);
  }

  /// The bytes that the tile would have with all of `inner` and `depth`.
  [[nodiscard]] int64_t whole_bytes(const RowTiling& tiling) const {
    return tiling.rows() * axes_.inner.extent * axes_.depth.extent * size_ * work_.shared_tiles();
  }

  /// Sets the tile's extents along `inner` and `depth` so that it divides them into about `pieces`,
  /// and no fewer, and counts the steps.
  void divide(RowTiling& tiling, int64_t pieces) const {
    const int64_t inner = axes_.inner.extent;
    const int64_t depth = axes_.depth.extent;
    const bool has_long_pieces = inner * size_ / pieces >= tuning::kLongRowBytes;
    tiling.depth = has_long_pieces ? depth : ceil_div(depth, pieces);
    tiling.inner = ceil_div(inner, has_long_pieces ? pieces : ceil_div(pieces, depth));
    if (tiling.inner * size_ > kLineBytes) {
      tiling.inner = std::min(inner, round_up(tiling.inner, kSectorBytes / size_));
    }
    // Each segment needs a thread of its own.
    const int64_t most_segments = kMostRows / tiling.rows();
    while (tiling.segments() > most_segments) {
      (tiling.has_inner_segments() ? tiling.depth : tiling.inner) = most_segments;
    }
    tiling.steps =
        ceil_div(inner, tiling.inner) * ceil_div(depth, tiling.depth) * axes_.other_steps;
  }

  /// Tries to give each step a block of its own, so that rows are read only once. Returns false if
  /// a cluster has too few blocks for that, or the tile is too large.
  bool fit_on_chip(RowTiling& tiling) const {
    const int64_t whole = whole_bytes(tiling);
    const int64_t split_bytes = std::max(tuning::kLeastSplitBytes,
                                         tuning::tile_bytes(limits_, total_, tuning::kSplitBytes));
    const bool is_large = split_bytes == tuning::kSplitBytes;
    const int64_t wanted =
        whole <= std::min(most_bytes_, is_large ? tuning::kLoneRowBytes : 2 * split_bytes)
            ? 1
            : ceil_div(whole, std::min(most_bytes_, split_bytes));
    divide(tiling, std::clamp<int64_t>(limits_.cluster_blocks / axes_.other_steps, 1, wanted));
    tiling.splits = tiling.steps;
    return tiling.steps <= limits_.cluster_blocks && tiling.bytes(work_) <= most_bytes_;
  }

  /// Tiles rows so that a block may take several steps. It chooses the splits that fill the GPU,
  /// and whether they are a cluster or use scratch memory.
  void stream(RowTiling& tiling) const {
    const int64_t step_bytes = std::max(tuning::tile_bytes(limits_, total_, tuning::kStepBytes),
                                        2 * tuning::kLeastSplitBytes);
    divide(tiling, ceil_div(whole_bytes(tiling), std::min(most_bytes_, step_bytes)));
    const int64_t wanted =
        std::min(tiling.steps,
                 ceil_div(limits_.sm_count * tuning::kRowBlocksPerSm, tiling.row_tiles(axes_)));
    const auto scratch_bytes = static_cast<int64_t>(work_.scratch.end - work_.scratch.begin);
    const int64_t in_scratch = std::min(work_.reduces ? wanted : std::min(tiling.steps, 4 * wanted),
                                        scratch_bytes / (axes_.rows() * work_.state_bytes));
    const bool clusters_fill_gpu =
        tiling.row_tiles(axes_) * limits_.cluster_blocks >= 4 * limits_.sm_count;
    tiling.uses_scratch =
        in_scratch > 2 * limits_.cluster_blocks && (!clusters_fill_gpu || !work_.reduces);
    tiling.splits = tiling.uses_scratch ? in_scratch : std::min(wanted, limits_.cluster_blocks);

    if (tiling.splits > 1 && tiling.steps > tiling.splits) {
      // Divide again, so that all blocks take about the same number of steps. If an SM gets only a
      // few blocks, their tiles grow, to keep more bytes in flight.
      const int64_t together = ceil_div(tiling.row_tiles(axes_) * tiling.splits, limits_.sm_count);
      const int64_t affordable =
          limits_.shared_bytes * tuning::kStreamedPercent / 100 / std::max<int64_t>(together, 2);
      const int64_t tile = std::min(most_bytes_, std::max(affordable, tiling.bytes(work_) * 5 / 4));
      const int64_t pieces = ceil_div(whole_bytes(tiling), tile);
      divide(tiling, axes_.other_steps == 1 ? round_up(pieces, tiling.splits) : pieces);
      tiling.splits = std::min(tiling.splits, tiling.steps);
    }
  }

  /// Chooses the size of a thread group so that a thread handles about `each` bytes of a tile.
  void choose_group_threads(RowTiling& tiling) const {
    const int64_t segment_bytes = tiling.inner * tiling.depth / tiling.segments() * size_;
    const int64_t each = tiling.steps > 1 || size_ == 8 || tiling.bytes(work_) > 2 * usual_bytes_
                             ? tuning::thread_bytes(limits_, total_, tuning::kSplitThreadBytes)
                             : thread_bytes_;
    // Round to the nearest power of two or, above one warp, to the nearest multiple of two warps.
    int64_t threads_per_segment = power_of_two_from(2 * segment_bytes / (3 * each) + 1);
    if (segment_bytes <= kRegisterFragment * size_) {
      threads_per_segment = 1;
    } else if (threads_per_segment > kWarpThreads) {
      threads_per_segment = round_up(segment_bytes / each - kWarpThreads, 2 * kWarpThreads);
    }
    tiling.group_threads = tiling.segments() * threads_per_segment;
  }

  /// Adds rows to a tile until it has about the usual size, and decides whether each thread takes
  /// whole rows.
  void add_rows(RowTiling& tiling) const {
    const bool is_short = tiling.group_threads == 1 && tiling.steps == 1 && !work_.is_in_stretches;
    const int64_t row_bytes = tiling.bytes(work_) / tiling.rows();
    int64_t rows = std::max(usual_bytes_ / row_bytes, tiling.rows());
    int64_t unit = std::max<int64_t>(kWarpThreads / power_of_two_from(tiling.group_threads), 1);
    if (is_short) {
      const int64_t threads = std::min(rows, rows * row_bytes / thread_bytes_ + 1);
      tiling.threads_for_short_rows = std::clamp<int64_t>(round_up(threads, kWarpThreads), 64, 256);
      unit = rows >= tiling.threads_for_short_rows ? tiling.threads_for_short_rows : unit;
    } else {
      rows = std::max(std::min(rows, kMostRows / tiling.group_threads), tiling.rows());
    }
    // Round the rows to fill whole warps, unless that would at least double them.
    rows = 2 * rows > unit ? std::max(unit, (rows + unit / 3) / unit * unit) : rows;
    rows = is_short ? rows : std::min(rows, kMostRows / tiling.segments());

    const int64_t near = axes_.near.extent;
    const int64_t overlap = overlap_for(rows);
    // Spread the near axis evenly over its tiles, so that the last is not nearly empty.
    const int64_t even = ceil_div(near - overlap, count_tiles(near, rows, overlap)) + overlap;
    tiling.near =
        std::min({near, rows,
                  round_up(even, std::max(sector_rows(), std::min<int64_t>(unit, kWarpThreads)))});
    tiling.far = tiling.near == near ? std::min(axes_.far.extent, rows / near) : 1;
  }

  const RowWork& work_;
  const RowAxes& axes_;
  const DeviceLimits& limits_;
  int64_t size_;          ///< Of an element, in bytes.
  int64_t total_;         ///< The bytes of the whole input.
  int64_t most_bytes_;    ///< The limit for a tile.
  int64_t usual_bytes_;   ///< The size to aim at for a tile of whole rows.
  int64_t thread_bytes_;  ///< The size to aim at for a thread's share of it.
};

}  // namespace

RowTiling choose_tiling(const RowWork& work, const RowAxes& axes, const DeviceLimits& limits,
                        int64_t most_bytes) {
  const RowTiler tiler(work, axes, limits, most_bytes);
  RowTiling best;
  double least = std::numeric_limits<double>::infinity();
  const auto consider = [&](const RowTiling& tiling) {
    const bool is_allowed =
        tiling.bytes(work) <= most_bytes && (tiling.steps == 1 || !work.is_in_stretches);
    const double cost = cost_of(tiling, work, axes, limits) * (is_allowed ? 1 : 1e6);
    if (cost < least) {
      least = cost;
      best = tiling;
    }
  };
  for (int64_t width = 8 * kLineBytes; true; width = width > kChunkBytes ? width / 2 : 0) {
    const RowTiling tiling = tiler.make_tiling(width, work.reduces);
    consider(tiling);
    if (!work.reduces && tiling.steps > 1 && tiling.steps == tiling.splits) {
      consider(tiler.make_tiling(width, true));
    }
    if (tiler.narrowest(width)) {
      return best;
    }
  }
}

}  // namespace csl::detail

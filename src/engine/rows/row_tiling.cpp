#include "engine/rows/row_tiling.hpp"

#include <algorithm>
#include <limits>

namespace csl::detail {
namespace {

using std::int64_t;

/// Rounding teams up to whole lanes may double the threads.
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

  /// With enough rows side by side to make runs of `width` bytes.
  [[nodiscard]] RowTiling cut(int64_t width, bool streams) const {
    RowTiling cut;
    if (row_step() < width) {
      const int64_t rows =
          std::min<int64_t>(round_up(ceil_div(width, row_step()), sector_rows()), kMostRows);
      const int64_t near = axes_.near.extent;
      const int64_t tiles = std::max(ceil_div(near, kMostRows), (near + rows / 2) / rows);
      cut.near = tiles > 8 ? rows : std::min(near, round_up(ceil_div(near, tiles), sector_rows()));
      cut.far = std::clamp<int64_t>(rows / near, 1, axes_.far.extent);
    }
    if (streams || !fit_on_chip(cut)) {
      stream(cut);
    }
    choose_team(cut);
    if (cut.inner == axes_.inner.extent && cut.depth == axes_.depth.extent && !cut.uses_scratch) {
      add_rows(cut);
      if (cut.steps > cut.parts) {
        // There are now fewer tiles of rows, so each may need more blocks.
        stream(cut);
        choose_team(cut);
      }
    }
    if (may_overlap() && cut.near < axes_.near.extent && cut.near * size_ >= 4 * kSectorBytes &&
        cut.near % sector_rows() == 0) {
      cut.overlap = sector_rows();
    }
    return cut;
  }

  /// Whether a smaller width would give the same cut.
  [[nodiscard]] bool narrowest(int64_t width) const {
    return row_step() >= width ||
           (axes_.depth.extent == 1 && !is_written_across() && width <= most_bytes_);
  }

 private:
  [[nodiscard]] bool is_written_across() const {
    return !work_.reduces && axes_.near.stride[kRowOutput] == size_;
  }

  /// What each further row adds to the shorter of the input's runs and the output's.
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

  /// The rows whose inner axes fill whole sectors.
  [[nodiscard]] int64_t sector_rows() const {
    return kSectorBytes / alignment_of(axes_.inner.extent * size_, kSectorBytes);
  }

  [[nodiscard]] int64_t whole_bytes(const RowTiling& cut) const {
    return cut.rows() * axes_.inner.extent * axes_.depth.extent * size_ * work_.images();
  }

  /// Cuts the reduced axes into about `pieces`, and no fewer.
  void divide(RowTiling& cut, int64_t pieces) const {
    const int64_t inner = axes_.inner.extent;
    const int64_t depth = axes_.depth.extent;
    const bool has_long_pieces = inner * size_ / pieces >= tuning::kLongRowBytes;
    cut.depth = has_long_pieces ? depth : ceil_div(depth, pieces);
    cut.inner = ceil_div(inner, has_long_pieces ? pieces : ceil_div(pieces, depth));
    if (cut.inner * size_ > kLineBytes) {
      cut.inner = std::min(inner, round_up(cut.inner, kSectorBytes / size_));
    }
    // Each line needs a thread.
    const int64_t most_lines = kMostRows / cut.rows();
    while (cut.lines() > most_lines) {
      (cut.has_inner_lines() ? cut.depth : cut.inner) = most_lines;
    }
    cut.steps = ceil_div(inner, cut.inner) * ceil_div(depth, cut.depth) * axes_.other_steps;
  }

  /// Gives each step a block of its own, if a cluster has that many.
  bool fit_on_chip(RowTiling& cut) const {
    const int64_t whole = whole_bytes(cut);
    const int64_t part_bytes = std::max(tuning::kLeastSplitBytes,
                                        tuning::tile_bytes(limits_, total_, tuning::kSplitBytes));
    const bool is_large = part_bytes == tuning::kSplitBytes;
    const int64_t wanted =
        whole <= std::min(most_bytes_, is_large ? tuning::kLoneRowBytes : 2 * part_bytes)
            ? 1
            : ceil_div(whole, std::min(most_bytes_, part_bytes));
    divide(cut, std::clamp<int64_t>(limits_.cluster_blocks / axes_.other_steps, 1, wanted));
    cut.parts = cut.steps;
    return cut.steps <= limits_.cluster_blocks && cut.bytes(work_) <= most_bytes_;
  }

  /// Has each block take several steps.
  void stream(RowTiling& cut) const {
    const int64_t step_bytes = std::max(tuning::tile_bytes(limits_, total_, tuning::kStepBytes),
                                        2 * tuning::kLeastSplitBytes);
    divide(cut, ceil_div(whole_bytes(cut), std::min(most_bytes_, step_bytes)));
    const int64_t wanted = std::min(
        cut.steps, ceil_div(limits_.sm_count * tuning::kRowBlocksPerSm, cut.row_tiles(axes_)));
    const auto scratch_bytes = static_cast<int64_t>(work_.scratch.end - work_.scratch.begin);
    const int64_t in_scratch = std::min(work_.reduces ? wanted : std::min(cut.steps, 4 * wanted),
                                        scratch_bytes / (axes_.rows() * work_.state_bytes));
    const bool clusters_fill_gpu =
        cut.row_tiles(axes_) * limits_.cluster_blocks >= 4 * limits_.sm_count;
    cut.uses_scratch =
        in_scratch > 2 * limits_.cluster_blocks && (!clusters_fill_gpu || !work_.reduces);
    cut.parts = cut.uses_scratch ? in_scratch : std::min(wanted, limits_.cluster_blocks);

    if (cut.parts > 1 && cut.steps > cut.parts) {
      // Each block takes as many steps, and a few blocks each have more bytes on their way.
      const int64_t together = ceil_div(cut.row_tiles(axes_) * cut.parts, limits_.sm_count);
      const int64_t roomy =
          limits_.shared_bytes * tuning::kStreamedPercent / 100 / std::max<int64_t>(together, 2);
      const int64_t tile = std::min(most_bytes_, std::max(roomy, cut.bytes(work_) * 5 / 4));
      const int64_t pieces = ceil_div(whole_bytes(cut), tile);
      divide(cut, axes_.other_steps == 1 ? round_up(pieces, cut.parts) : pieces);
      cut.parts = std::min(cut.parts, cut.steps);
    }
  }

  void choose_team(RowTiling& cut) const {
    const int64_t line_bytes = cut.inner * cut.depth / cut.lines() * size_;
    const int64_t each = cut.steps > 1 || size_ == 8 || cut.bytes(work_) > 2 * usual_bytes_
                             ? tuning::thread_bytes(limits_, total_, tuning::kSplitThreadBytes)
                             : thread_bytes_;
    // The nearest power of two, or number of pairs of warps.
    int64_t per_line = power_of_two_from(2 * line_bytes / (3 * each) + 1);
    if (line_bytes <= kRegisterFragment * size_) {
      per_line = 1;
    } else if (per_line > kWarpThreads) {
      per_line = round_up(line_bytes / each - kWarpThreads, 2 * kWarpThreads);
    }
    cut.team = cut.lines() * per_line;
  }

  void add_rows(RowTiling& cut) const {
    const bool is_short = cut.team == 1 && cut.steps == 1 && !work_.is_in_stretches;
    const int64_t row_bytes = cut.bytes(work_) / cut.rows();
    int64_t rows = std::max(usual_bytes_ / row_bytes, cut.rows());
    int64_t unit = std::max<int64_t>(kWarpThreads / power_of_two_from(cut.team), 1);
    if (is_short) {
      const int64_t threads = std::min(rows, rows * row_bytes / thread_bytes_ + 1);
      cut.threads_for_short_rows = std::clamp<int64_t>(round_up(threads, kWarpThreads), 64, 256);
      unit = rows >= cut.threads_for_short_rows ? cut.threads_for_short_rows : unit;
    } else {
      rows = std::max(std::min(rows, kMostRows / cut.team), cut.rows());
    }
    // Whole warps, if that is not much more.
    rows = 2 * rows > unit ? std::max(unit, (rows + unit / 3) / unit * unit) : rows;
    rows = is_short ? rows : std::min(rows, kMostRows / cut.lines());

    const int64_t near = axes_.near.extent;
    const int64_t overlap =
        may_overlap() && rows < near && rows * size_ >= 4 * kSectorBytes ? sector_rows() : 0;
    const int64_t even =
        ceil_div(near - overlap, ceil_div(near - overlap, rows - overlap)) + overlap;
    cut.near =
        std::min({near, rows,
                  round_up(even, std::max(sector_rows(), std::min<int64_t>(unit, kWarpThreads)))});
    cut.far = cut.near == near ? std::min(axes_.far.extent, rows / near) : 1;
  }

  const RowWork& work_;
  const RowAxes& axes_;
  const DeviceLimits& limits_;
  int64_t size_;
  int64_t total_;
  int64_t most_bytes_;
  int64_t usual_bytes_;
  int64_t thread_bytes_;
};

}  // namespace

RowTiling choose_tiling(const RowWork& work, const RowAxes& axes, const DeviceLimits& limits,
                        int64_t most_bytes) {
  const RowTiler cutter(work, axes, limits, most_bytes);
  RowTiling best;
  double least = std::numeric_limits<double>::infinity();
  const auto consider = [&](const RowTiling& cut) {
    const bool is_allowed =
        cut.bytes(work) <= most_bytes && (cut.steps == 1 || !work.is_in_stretches);
    const double cost = cost_of(cut, work, axes, limits) * (is_allowed ? 1 : 1e6);
    if (cost < least) {
      least = cost;
      best = cut;
    }
  };
  for (int64_t width = 8 * kLineBytes; true; width = width > kChunkBytes ? width / 2 : 0) {
    const RowTiling cut = cutter.cut(width, work.reduces);
    consider(cut);
    if (!work.reduces && cut.steps > 1 && cut.steps == cut.parts) {
      consider(cutter.cut(width, true));
    }
    if (cutter.narrowest(width)) {
      return best;
    }
  }
}

}  // namespace csl::detail

#pragma once

// Chooses the box of indices that one block moves, so that every operand meets it in long runs.

#include <array>
#include <cstddef>
#include <cstdint>

#include "csl/engine/core/geometry.hpp"

namespace csl::detail {

inline constexpr int kMaxTileAxes = 7;

/// The stretch of an operand's memory that a tile covers without a break.
struct TileRun {
  std::int64_t bytes = 0;
  unsigned axes = 0;   ///< A bit for each axis that it spans.
  int open_axis = -1;  ///< The axis along which a larger tile would lengthen it, if any.

  [[nodiscard]] bool spans(int axis) const { return (axes >> axis & 1U) != 0; }
};

template <std::size_t N>
class TileShape {
 public:
  /// A tile of about `max_elements`.
  CSL_OUTLINED TileShape(const Geometry<N>& geometry, std::int64_t max_elements)
      : geometry_(geometry), max_elements_(max_elements) {
    for (int a = 0; a < geometry.rank; ++a) {
      extents_[a] = 1;
      for (std::size_t o = 0; o < N; ++o) {
        if (geometry.stride(o, a) != 0) {
          orders_[o].add(a, std::abs(geometry.stride(o, a)));
        }
      }
    }
    find_runs();
    take_misaligned_rows_whole();
    grow();
    for (int a = 0; a < geometry.rank; ++a) {
      if (extents_[a] > 1 && cuts(a)) {
        resize(a, best_fit(a));
      }
    }
  }

  std::int64_t operator[](int axis) const { return extents_[axis]; }

  [[nodiscard]] bool cuts(int axis) const { return extents_[axis] < geometry_.axes[axis].extent; }

  [[nodiscard]] const TileRun& run(std::size_t o) const { return runs_[o]; }

  /// Whether a larger tile would lengthen a run that is shorter than `bytes`.
  [[nodiscard]] bool has_run_below(std::int64_t bytes) const {
    const std::size_t o = neediest_operand(0);
    return o < N && runs_[o].bytes < bytes;
  }

  /// Whether runs of the output may start inside sectors, if they span the axes below this one.
  [[nodiscard]] bool starts_anywhere(int axis) const {
    return alignment_of(geometry_.address[0], geometry_.stride_alignment(0, axis, kSectorBytes)) <
           kSectorBytes;
  }

 private:
  CSL_OUTLINED void find_runs() {
    for (std::size_t o = 0; o < N; ++o) {
      TileRun& run = runs_[o] = {geometry_.element_size[o]};
      for (const int a : orders_[o]) {
        const std::int64_t stride = std::abs(geometry_.stride(o, a));
        if (!(o == 0 ? continues_output(run, stride) : continues_input(run, stride))) {
          break;
        }
        run.bytes += (extents_[a] - 1) * stride;
        run.axes |= 1U << a;
        run.open_axis = run.open_axis < 0 && cuts(a) ? a : run.open_axis;
      }
    }
  }

  /// An output's run is exactly contiguous. It stops where it is long and ends on a sector, since
  /// several rows give threads more axes to walk along.
  [[nodiscard]] bool continues_output(const TileRun& run, std::int64_t stride) const {
    const bool ends_well = run.bytes >= tuning::kLongRowBytes &&
                           (geometry_.address[0] | run.bytes) % kSectorBytes == 0;
    return run.open_axis < 0 && stride == run.bytes && !ends_well;
  }

  /// An input's run takes in gaps that are too short to hold a chunk. A chunk with no element in it
  /// is never loaded, since it may not be mapped.
  static bool continues_input(const TileRun& run, std::int64_t stride) {
    return stride < run.bytes + (run.open_axis < 0 ? kChunkBytes : 1);
  }

  CSL_OUTLINED void resize(int axis, std::int64_t extent) {
    used_axes_ += extents_[axis] == 1 ? 1 : 0;
    elements_ = elements_ / extents_[axis] * extent;
    extents_[axis] = extent;
    find_runs();
  }

  /// Cutting rows that start anywhere makes partial sectors. Short ones are better taken whole, if
  /// the tile then has room for enough of them.
  void take_misaligned_rows_whole() {
    const std::int64_t extent = geometry_.axes[0].extent;
    const std::int64_t size = geometry_.element_size[0];
    const std::int64_t rows = kLineBytes / greater<std::int64_t>(size, 2);
    if (starts_anywhere(1) && extent * rows <= max_elements_ + max_elements_ / 4) {
      resize(0, extent);
    }
  }

  /// How long an operand's run is, for the purpose of finding the shortest.
  [[nodiscard]] std::int64_t weighed_bytes(std::size_t o) const {
    const TileRun& run = runs_[o];
    if (o > 0) {
      // Walks across misaligned rows step by a sector of the output, so they need many elements.
      const bool wider = geometry_.element_size[o] > geometry_.element_size[0];
      return wider && starts_anywhere(1)
                 ? run.bytes / geometry_.element_size[o] * geometry_.element_size[0]
                 : run.bytes;
    }
    // Tiles cannot cheaply share out the partial sectors of a run over several axes.
    const bool costly_ends = run.open_axis > 0 && run.bytes < tuning::kGoodRunBytes &&
                             starts_anywhere(run.open_axis + 1);
    return costly_ends ? run.bytes / 4 : run.bytes;
  }

  [[nodiscard]] bool can_grow(int axis, unsigned closed_axes) const {
    return axis >= 0 && cuts(axis) && (closed_axes >> axis & 1U) == 0;
  }

  /// The operand with the shortest run that can grow, or N. Inputs win ties.
  [[nodiscard]] CSL_OUTLINED std::size_t neediest_operand(unsigned closed_axes) const {
    std::size_t neediest = N;
    for (std::size_t o = 0; o < N; ++o) {
      const bool long_enough = runs_[o].bytes >= kSectorBytes && geometry_.is_broadcast(o);
      if (can_grow(runs_[o].open_axis, closed_axes) && !long_enough &&
          (neediest == N || weighed_bytes(o) <= weighed_bytes(neediest))) {
        neediest = o;
      }
    }
    return neediest;
  }

  /// Doubles the shortest run until the tile is full. With no run to lengthen, it adds rows.
  void grow() {
    for (unsigned closed_axes = 0;;) {
      const std::size_t o = neediest_operand(closed_axes);
      int axis = o < N ? runs_[o].open_axis : -1;
      for (int a = 0; axis < 0 && closed_axes == 0 && a < geometry_.rank; ++a) {
        axis = cuts(a) ? a : -1;
      }
      if (axis < 0) {
        return;
      }
      const std::int64_t grown = lesser(geometry_.axes[axis].extent, 2 * extents_[axis]);
      if (elements_ * grown > max_elements_ * extents_[axis] ||
          (extents_[axis] == 1 && used_axes_ == kMaxTileAxes)) {
        closed_axes |= 1U << axis;
      } else {
        resize(axis, grown);
      }
    }
  }

  /// The extent near the present one that wastes least. The last tile is moved back and repeats
  /// work, short runs and small tiles have overheads, and runs should end on cache lines.
  [[nodiscard]] CSL_OUTLINED std::int64_t best_fit(int axis) const {
    std::int64_t granule = 1;
    std::int64_t run_stride = kDefaultSharedBytes;
    for (std::size_t o = 0; o < N; ++o) {
      if (runs_[o].open_axis == axis) {
        const std::int64_t stride = std::abs(geometry_.stride(o, axis));
        granule = greater(granule, kLineBytes / alignment_of(stride, kLineBytes));
        run_stride = lesser(run_stride, stride);
      }
    }
    while (granule > extents_[axis]) {
      granule /= 2;
    }
    const std::int64_t extent = geometry_.axes[axis].extent;
    const std::int64_t others = elements_ / extents_[axis];
    const auto ratio = [](std::int64_t a, std::int64_t b) {
      return static_cast<float>(a) / static_cast<float>(b);
    };
    const auto cost = [&](std::int64_t length) {
      return ratio(round_up(extent, length), extent) *
             (1 + ratio(kSectorBytes, length * run_stride) +
              ratio(std::abs(max_elements_ - length * others), 16 * length * others));
    };

    const std::int64_t longest = (max_elements_ + max_elements_ / 4) / others;
    const std::int64_t fewest = ceil_div(extent, longest);
    std::int64_t best = extents_[axis];
    float best_cost = cost(best);
    for (std::int64_t tiles = fewest; tiles <= greater(2 * fewest, fewest + 4);
         tiles += ceil_div(fewest, 4)) {
      const std::int64_t length = lesser(extent, round_up(ceil_div(extent, tiles), granule));
      if (length <= longest && cost(length) < best_cost) {
        best = length;
        best_cost = cost(length);
      }
    }
    return best;
  }

  const Geometry<N>& geometry_;
  std::int64_t max_elements_;
  std::array<AxisOrder, N> orders_;  ///< Each operand's axes of non-zero stride, fastest first.

  std::int64_t extents_[kMaxRank];
  std::int64_t elements_ = 1;
  int used_axes_ = 0;
  std::array<TileRun, N> runs_;
};

}  // namespace csl::detail

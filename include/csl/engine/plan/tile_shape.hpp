#pragma once

// Chooses the box of indices that one block moves, so that every operand meets it in long runs.

#include <array>
#include <cstddef>
#include <cstdint>

#include "csl/engine/plan/geometry.hpp"

namespace csl::detail {

inline constexpr int kMaxTileAxes = 7;

/// The stretch of an operand's memory that a tile covers without a break.
struct TileRun {
  std::int64_t bytes;
  unsigned axes = 0;   ///< A bit for each axis that it spans.
  int open_axis = -1;  ///< The axis along which a larger tile would lengthen it, if any.

  [[nodiscard]] bool spans(int axis) const { return (axes >> axis & 1U) != 0; }
};

template <std::size_t N>
class TileShape {
 public:
  /// A tile of at most `max_elements`, grown by doubling whichever operand's run is shortest.
  TileShape(const Geometry<N>& geometry, std::int64_t max_elements) : geometry_(geometry) {
    for (int a = 0; a < geometry.rank; ++a) {
      extents_[a] = 1;
      for (std::size_t o = 0; o < N; ++o) {
        if (geometry.axes[a].stride[o] != 0) {
          orders_[o].add(a, std::abs(geometry.axes[a].stride[o]));
        }
      }
    }
    std::int64_t elements = 1;
    int used_axes = 0;
    unsigned closed = 0;
    for (int a = neediest_axis(closed); a >= 0; a = neediest_axis(closed)) {
      const std::int64_t others = elements / extents_[a];
      const std::int64_t grown = lesser(geometry.axes[a].extent, 2 * extents_[a]);
      const int new_axes = extents_[a] == 1 ? 1 : 0;
      if (others * grown > max_elements || used_axes + new_axes > kMaxTileAxes) {
        closed |= 1U << a;
      } else {
        used_axes += new_axes;
        extents_[a] = grown;
        elements = others * grown;
      }
    }
    even_out(max_elements);
  }

  std::int64_t operator[](int axis) const { return extents_[axis]; }

  [[nodiscard]] bool cuts(int axis) const { return extents_[axis] < geometry_.axes[axis].extent; }

  /// An output's run is exactly contiguous. An input's takes in gaps that share its sectors anyway.
  [[nodiscard]] TileRun run(std::size_t o) const {
    TileRun run{geometry_.element_size[o]};
    const std::int64_t widest_gap = o == 0 ? 0 : kSectorBytes - 1;
    for (const int a : orders_[o]) {
      const std::int64_t stride = std::abs(geometry_.axes[a].stride[o]);
      const bool follows_cut = run.open_axis >= 0;
      if (o == 0 ? stride != run.bytes || follows_cut
                 : stride > run.bytes + (follows_cut ? 0 : widest_gap)) {
        break;
      }
      run.bytes += (extents_[a] - 1) * stride;
      run.axes |= 1U << a;
      run.open_axis = !follows_cut && cuts(a) ? a : run.open_axis;
    }
    return run;
  }

  /// An operand's axes of non-zero stride, fastest first.
  [[nodiscard]] const AxisOrder& order(std::size_t o) const { return orders_[o]; }

 private:
  /// The axis to grow next, or -1: that of the shortest run that can grow, else the output's next.
  [[nodiscard]] int neediest_axis(unsigned closed) const {
    const auto can_grow = [&](int a) { return a >= 0 && cuts(a) && (closed >> a & 1U) == 0; };
    int axis = -1;
    std::int64_t shortest = 0;
    for (std::size_t o = 0; o < N; ++o) {
      const TileRun candidate = run(o);
      const std::int64_t length = candidate.bytes * (o == 0 ? 100 : tuning::kOutputRunPercent);
      if (can_grow(candidate.open_axis) && (axis < 0 || length < shortest) && !is_minor(o)) {
        axis = candidate.open_axis;
        shortest = length;
      }
    }
    for (int a = 0; axis < 0 && closed == 0 && a < geometry_.rank; ++a) {
      axis = can_grow(a) ? a : -1;
    }
    return axis;
  }

  /// Whether an operand is broadcast so widely that the length of its runs does not matter.
  [[nodiscard]] bool is_minor(std::size_t o) const {
    std::int64_t repeats = 1;
    for (int a = 0; a < geometry_.rank; ++a) {
      repeats *= geometry_.axes[a].stride[o] == 0 ? geometry_.axes[a].extent : 1;
    }
    return repeats >= kSectorBytes;
  }

  /// The last tile along an axis is moved back to fit, and repeats work. This picks, near each cut
  /// extent, the one that repeats least while tiles still start on sectors.
  void even_out(std::int64_t max_elements) {
    for (int a = 0; a < geometry_.rank; ++a) {
      if (extents_[a] == 1 || !cuts(a)) {
        continue;
      }
      std::int64_t others = 1;
      for (int b = 0; b < geometry_.rank; ++b) {
        others *= b == a ? 1 : extents_[b];
      }
      std::int64_t granule = 1;
      for (const std::int64_t stride : geometry_.axes[a].stride) {
        const bool in_run = std::abs(stride) * extents_[a] <= max_elements * kChunkBytes;
        granule = greater(granule, in_run ? kSectorBytes / alignment_of(stride, kSectorBytes) : 1);
      }
      granule = lesser(granule, extents_[a]);
      const std::int64_t extent = geometry_.axes[a].extent;
      const std::int64_t tiles = ceil_div(extent, extents_[a]);
      const auto even = [&](std::int64_t count) {
        return lesser(extent, round_up(ceil_div(extent, count), granule));
      };
      const std::int64_t smaller = even(tiles);
      const std::int64_t larger = even(tiles - 1);
      const bool larger_wins = others * larger <= max_elements + max_elements / 4 &&
                               round_up(extent, larger) <= round_up(extent, smaller) &&
                               extent % extents_[a] != 0;
      extents_[a] = larger_wins ? larger : smaller;
    }
  }

  const Geometry<N>& geometry_;
  std::array<AxisOrder, N> orders_;
  std::int64_t extents_[kMaxRank];
};

}  // namespace csl::detail

#pragma once

// Chooses the shape of a tile, the range of indices on each axis that one block works on. The aim
// is that every operand is read or written in long runs, although each may run along a different
// axis.
//
// A tile starts as one element. The operand with the shortest run then has that run doubled, again
// and again, until the tile is full. Last, each extent is adjusted so that it divides its axis with
// little waste.

#include <array>
#include <cstddef>
#include <cstdint>

#include "csl/engine/core/geometry.hpp"

namespace csl::detail {

/// The most axes on which a tile may have an extent above 1. It bounds the size of a TileMap.
inline constexpr int kMaxTileAxes = 7;

/// The stretch of an operand's memory that a tile covers in one piece. For the output it is
/// contiguous. For an input it may include gaps of less than a chunk, which are copied along with
/// it.
struct TileRun {
  std::int64_t bytes = 0;
  unsigned axes = 0;   ///< A bit for each axis that it spans.
  int open_axis = -1;  ///< The axis along which a larger tile would lengthen it, if any.

  [[nodiscard]] bool spans(int axis) const { return (axes >> axis & 1U) != 0; }
};

template <std::size_t N>
class TileShape {
 public:
  /// Chooses a tile of about `max_elements` elements. It may have a few more.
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
      if (extents_[a] > 1 && splits(a)) {
        resize(a, best_fit(a));
      }
    }
  }

  /// The tile's extent along an axis.
  std::int64_t operator[](int axis) const { return extents_[axis]; }

  /// Whether the tile is shorter than the axis, so that several tiles lie along it.
  [[nodiscard]] bool splits(int axis) const { return extents_[axis] < geometry_.axes[axis].extent; }

  [[nodiscard]] const TileRun& run(std::size_t o) const { return runs_[o]; }

  /// Whether a larger tile would lengthen a run that is shorter than `bytes`.
  [[nodiscard]] bool has_run_below(std::int64_t bytes) const {
    const std::size_t o = operand_to_lengthen(0);
    return o < N && runs_[o].bytes < bytes;
  }

  /// Whether the output's runs may start inside sectors, supposing that they span just the axes
  /// below `axis`.
  [[nodiscard]] bool starts_inside_sectors(int axis) const {
    return alignment_of(geometry_.address[0], geometry_.stride_alignment(0, axis, kSectorBytes)) <
           kSectorBytes;
  }

 private:
  /// Works out each operand's run for the present extents, by following its axes from the fastest.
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
        run.open_axis = run.open_axis < 0 && splits(a) ? a : run.open_axis;
      }
    }
  }

  /// Whether the output's run continues along an axis with this stride. It must be exactly
  /// contiguous. It also stops once it is long and ends on a sector boundary, since a tile with
  /// several rows gives threads more axes to walk along.
  [[nodiscard]] bool continues_output(const TileRun& run, std::int64_t stride) const {
    const bool ends_well = run.bytes >= tuning::kLongRowBytes &&
                           (geometry_.address[0] | run.bytes) % kSectorBytes == 0;
    return run.open_axis < 0 && stride == run.bytes && !ends_well;
  }

  /// The same for an input, whose run may include gaps that are too short to hold a chunk. A longer
  /// gap ends it: a chunk with no element in it must never be loaded, since it may not be mapped.
  /// Once the tile has split one of the run's axes, any gap ends it: what lies there belongs to
  /// other tiles.
  static bool continues_input(const TileRun& run, std::int64_t stride) {
    return stride < run.bytes + (run.open_axis < 0 ? kChunkBytes : 1);
  }

  CSL_OUTLINED void resize(int axis, std::int64_t extent) {
    used_axes_ += extents_[axis] == 1 ? 1 : 0;
    elements_ = elements_ / extents_[axis] * extent;
    extents_[axis] = extent;
    find_runs();
  }

  /// Splitting output rows that start inside sectors leaves more sectors that a block writes only
  /// in part. So the tile takes such rows whole, if they are short enough for it to hold many of
  /// them.
  void take_misaligned_rows_whole() {
    const std::int64_t extent = geometry_.axes[0].extent;
    const std::int64_t size = geometry_.element_size[0];
    const std::int64_t rows = kLineBytes / greater<std::int64_t>(size, 2);
    if (starts_inside_sectors(1) && extent * rows <= tuning::kTileOvershoot.of(max_elements_)) {
      resize(0, extent);
    }
  }

  /// The length of an operand's run, for the purpose of finding the shortest. A run counts as
  /// shorter than it is where lengthening it matters more.
  [[nodiscard]] std::int64_t weighted_bytes(std::size_t o) const {
    const TileRun& run = runs_[o];
    if (o > 0) {
      // A walk across misaligned rows steps by a sector of the output, so it needs many elements.
      // The run of an input with wider elements is therefore measured in the output's element size.
      const bool wider = geometry_.element_size[o] > geometry_.element_size[0];
      return wider && starts_inside_sectors(1)
                 ? run.bytes / geometry_.element_size[o] * geometry_.element_size[0]
                 : run.bytes;
    }
    // Tiles cannot cheaply share out the partial sectors at the ends of an output run that spans
    // several axes, so a short run of that kind counts as shorter still.
    const bool costly_ends = run.open_axis > 0 && run.bytes < tuning::kGoodRunBytes &&
                             starts_inside_sectors(run.open_axis + 1);
    return costly_ends ? tuning::kCostlyRunWeight.of(run.bytes) : run.bytes;
  }

  [[nodiscard]] bool can_grow(int axis, unsigned closed_axes) const {
    return axis >= 0 && splits(axis) && (closed_axes >> axis & 1U) == 0;
  }

  /// The operand with the shortest run that can still grow, or N if there is none. `closed_axes`
  /// has a bit for each axis that may grow no further. Inputs win ties with the output, and a
  /// sector is enough for a widely broadcast input.
  [[nodiscard]] CSL_OUTLINED std::size_t operand_to_lengthen(unsigned closed_axes) const {
    std::size_t shortest = N;
    for (std::size_t o = 0; o < N; ++o) {
      const bool long_enough = runs_[o].bytes >= kSectorBytes && geometry_.is_widely_broadcast(o);
      if (can_grow(runs_[o].open_axis, closed_axes) && !long_enough &&
          (shortest == N || weighted_bytes(o) <= weighted_bytes(shortest))) {
        shortest = o;
      }
    }
    return shortest;
  }

  /// Doubles the shortest run until the tile is full. If there is no run to lengthen and the tile
  /// is not yet full, it adds rows along the first axis that it splits.
  void grow() {
    for (unsigned closed_axes = 0;;) {
      const std::size_t o = operand_to_lengthen(closed_axes);
      int axis = o < N ? runs_[o].open_axis : -1;
      for (int a = 0; axis < 0 && closed_axes == 0 && a < geometry_.rank; ++a) {
        axis = splits(a) ? a : -1;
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

  /// The extent for `axis`, near the present one, that wastes least. The cost has three terms: the
  /// work that the last tile repeats because it is moved back to fit, the overhead of short runs,
  /// and that of a tile far from the wanted size. Candidates are multiples of `granule`, so that
  /// runs end on cache lines where they can.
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
              ratio(std::abs(max_elements_ - length * others),
                    tuning::kTileMisfitDivisor * length * others));
    };

    const std::int64_t longest = tuning::kTileOvershoot.of(max_elements_) / others;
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
  int used_axes_ = 0;  ///< The axes on which the extent is above 1.
  std::array<TileRun, N> runs_;
};

}  // namespace csl::detail

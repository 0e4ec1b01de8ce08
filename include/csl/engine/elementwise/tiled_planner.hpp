#pragma once

// Makes a TiledPlan. plan_tiles() chooses a size for the tiles, and TileShape a shape of that size.
// TilePlanner then works out the order of the blocks, the threads' walks over the output, and each
// input's shared tile. If that shape cannot serve, plan_tiles() tries a smaller size.

#include <cstddef>
#include <cstdint>

#include "csl/engine/elementwise/tiled_plan.hpp"
#include "csl/engine/tile/shared_layout.hpp"

namespace csl::detail {

/// Whether gathering from shared memory, at one load for each lane of each input, weighs much
/// against the traffic in global memory. Walks should then be long, to spread the cost of their
/// starts.
template <std::size_t N>
bool gathers_dominate(const Geometry<N>& geometry, int lanes) {
  std::int64_t traffic = 0;
  for (std::size_t o = 0; o < N; ++o) {
    traffic += lanes * geometry.element_size[o] / geometry.repeats(o);
  }
  return static_cast<std::int64_t>(N - 1) * lanes > tuning::kGatherLoadsPerByte.of(traffic);
}

/// Fills in a TiledPlan for one tile shape.
template <std::size_t N>
class TilePlanner {
 public:
  TilePlanner(const Geometry<N>& geometry, const TileShape<N>& shape, int lanes, TiledPlan<N>& plan)
      : geometry_(geometry),
        shape_(shape),
        out_run_(shape.run(0)),
        lanes_(lanes),
        pack_bytes_(lanes * geometry.element_size[0]),
        plan_(plan) {}

  /// Returns false if the shape cannot serve: its output rows are shorter than a pack, it would
  /// write an element twice in place, or it needs too much shared memory.
  CSL_OUTLINED bool build(std::int64_t most_shared_bytes) {
    order_output_rows();
    if (out_run_.bytes < pack_bytes_ || repeats_writes_in_place()) {
      return false;
    }
    choose_steps();
    plan_grid();
    const TileWalkChooser walk = plan_output();
    std::int64_t shared_bytes = 0;
    for (std::size_t o = 1; o < N; ++o) {
      plan_.inputs[o - 1].shared_begin = u32(shared_bytes);
      shared_bytes += plan_input(o, walk);
    }
    plan_.shared_bytes = u32(shared_bytes);
    return shared_bytes <= most_shared_bytes;
  }

 private:
  /// Orders the axes that count the output's rows by their strides in the inputs, smallest first.
  /// Axes that the tile splits go last, since a tile can skip rows only on the slowest.
  void order_output_rows() {
    constexpr std::int64_t kFar = std::int64_t{1} << 32;
    for (int a = 0; a < geometry_.rank; ++a) {
      if (shape_[a] > 1 && !out_run_.spans(a)) {
        out_rows_.add(a, nearest_input_stride(a, kFar - 1) + (shape_.splits(a) ? kFar : 0));
        rows_ *= shape_[a];
      }
    }
  }

  /// The smallest stride other than 0 that an input has along axis `a`, up to `cap`. Widely
  /// broadcast inputs do not count.
  [[nodiscard]] CSL_OUTLINED std::int64_t nearest_input_stride(int a, std::int64_t cap) const {
    for (std::size_t o = 1; o < N; ++o) {
      if (geometry_.stride(o, a) != 0 && !geometry_.is_widely_broadcast(o)) {
        cap = lesser(cap, std::abs(geometry_.stride(o, a)));
      }
    }
    return cap;
  }

  [[nodiscard]] bool is_slowest_row_axis(int a) const {
    return rows_ > 1 && a == *(out_rows_.end() - 1);
  }

  /// Whether some element would be written twice while the output is also an input. The last tile
  /// along an axis is moved back, and skips its neighbour's rows only on the slowest row axis. On
  /// any other it writes them again, which is harmless unless the call is in place.
  [[nodiscard]] bool repeats_writes_in_place() const {
    bool repeats = false;
    for (const int a : out_rows_) {
      repeats = repeats || (!is_slowest_row_axis(a) && geometry_.axes[a].extent % shape_[a] != 0);
    }
    bool in_place = false;
    for (std::size_t o = 1; o < N; ++o) {
      in_place = in_place || geometry_.address[o] == geometry_.address[0];
    }
    return repeats && in_place;
  }

  /// Chooses the distance between tiles on each axis, which is usually the tile's extent. It is
  /// less where tiles overlap; see sector_overlap().
  void choose_steps() {
    for (int a = 0; a < geometry_.rank; ++a) {
      steps_[a] = shape_[a];
    }
    plan_.boundary_mask = 0;
    const int a = out_run_.open_axis;
    if (a < 0 || !shape_.starts_inside_sectors(a + 1)) {
      return;
    }
    steps_[a] -= sector_overlap(shape_[a], geometry_.stride(0, a));
    plan_.boundary_mask = steps_[a] < shape_[a] ? kSectorBytes - 1 : 0;
  }

  /// The order in which block numbers run over the axes that have several tiles, fastest first.
  /// Blocks that run at the same time should cover whole DRAM pages. So axes on which tiles are
  /// close in the output come first, and then those on which they are close in an input. Before
  /// both comes any axis that splits_input_sectors().
  [[nodiscard]] AxisOrder grid_order() const {
    AxisOrder order;
    for (int a = 0; a < geometry_.rank; ++a) {
      if (shape_.splits(a)) {
        const bool near_writes = geometry_.stride(0, a) * shape_[a] < tuning::kNearWriteBytes;
        const std::int64_t reads = nearest_input_stride(a, tuning::kNearReadBytes) * shape_[a];
        const std::int64_t key = near_writes ? 0 : lesser(reads, tuning::kNearReadBytes);
        order.add(a, splits_input_sectors(a) ? -1 : key);
      }
    }
    return order;
  }

  /// Whether there are only a few tiles along an axis, and they split an input's short runs inside
  /// the 64-byte units in which DRAM is read. Unless such tiles run at the same time, each fetches
  /// the units that they share again.
  [[nodiscard]] bool splits_input_sectors(int a) const {
    bool splits = false;
    for (std::size_t o = 1; o < N; ++o) {
      const TileRun& run = shape_.run(o);
      splits =
          splits || (run.open_axis == a && run.bytes <= tuning::kUnalignedRunBytes &&
                     !geometry_.is_widely_broadcast(o) &&
                     alignment_of(geometry_.address[o], row_alignment(o, kDramBytes)) < kDramBytes);
    }
    return splits && geometry_.axes[a].extent <= tuning::kFewTiles * shape_[a];
  }

  void plan_grid() {
    plan_.blocks = 1;
    plan_.grid.clear();
    for (const int a : grid_order()) {
      const std::int64_t extent = geometry_.axes[a].extent;
      GridAxis<N>& axis = plan_.grid.add(count_tiles(extent, shape_[a], shape_[a] - steps_[a]));
      axis.step = u32(steps_[a]);
      axis.last_start = u32(extent - shape_[a]);
      axis.columns_per_index =
          a == out_run_.open_axis ? u32(geometry_.stride(0, a) / geometry_.element_size[0]) : 0;
      axis.rows_per_index = is_slowest_row_axis(a) ? u32(rows_ / shape_[a]) : 0;
      for (std::size_t o = 0; o < N; ++o) {
        axis.stride[o] = u32(geometry_.stride(o, a));
      }
      plan_.blocks *= axis.tiles.value();
    }
  }

  /// The greatest power of two, up to `cap`, that divides the distance in bytes between any two
  /// rows of operand `o`, in any tiles. A tile that is moved back reads from its own start, but
  /// writes from where its neighbour stops, so the last tile's start counts only for inputs.
  [[nodiscard]] CSL_OUTLINED std::int64_t row_alignment(std::size_t o, std::int64_t cap) const {
    for (int a = 0; a < geometry_.rank; ++a) {
      if (!shape_.run(o).spans(a)) {
        cap = alignment_of(geometry_.stride(o, a), cap);
      } else if (shape_.splits(a)) {
        const std::int64_t last_start = o == 0 ? 0 : geometry_.axes[a].extent - shape_[a];
        cap = alignment_of(geometry_.stride(o, a) * (steps_[a] | last_start), cap);
      }
    }
    return cap;
  }

  /// Fills in the output's fields, and chooses the block size and the walk over the output.
  TileWalkChooser plan_output() {
    const Region region = region_of(geometry_.bytes(0));
    plan_.out = region.base;
    plan_.origin[0] = region.begin;
    plan_.row_length = static_cast<std::int32_t>(out_run_.bytes / geometry_.element_size[0]);

    const std::int64_t alignment = alignment_of(region.begin, row_alignment(0, pack_bytes_));
    const std::int64_t worst_misalignment = plan_.boundary_mask != 0 ? 0 : pack_bytes_ - alignment;
    const std::int64_t row_packs = ceil_div(worst_misalignment + out_run_.bytes, pack_bytes_);
    const bool few_lanes = lanes_ <= tuning::kFewLanes;
    const std::int64_t steps = tuning::kTileSteps * (gathers_dominate(geometry_, lanes_) ? 2 : 1);
    const std::int64_t threads = clamped<std::int64_t>(
        round_up(rows_ * row_packs / steps, 2 * kWarpThreads), tuning::kLeastTileThreads,
        few_lanes ? tuning::kMaxBlockThreads : tuning::kBlockThreads);
    const std::int64_t group_packs =
        greater(tuning::kGroupPacks * (few_lanes ? 2 : 1), kLineBytes / pack_bytes_);

    TileWalkChooser chooser(rows_, row_packs, pack_bytes_, group_packs, threads);
    MapBuilder row_in_output(plan_.row_in_output);
    for (const int a : out_rows_) {
      row_in_output.add_axis(shape_[a], geometry_.stride(0, a));
      chooser.offer_across(a, shape_[a], geometry_.stride(0, a),
                           greater<std::int64_t>(pack_bytes_, plan_.boundary_mask + 1));
    }
    int slowest = 0;
    for (int a = 0; out_run_.spans(a); ++a) {
      slowest = shape_[a] > 1 ? a : slowest;
    }
    chooser.offer_along(slowest, geometry_.stride(0, slowest));
    plan_.walk = chooser.walk();

    const std::int64_t starts = plan_.walk.starts;
    const std::int64_t most =
        starts <= tuning::kMostExtraThreads.of(threads) ? tuning::kMaxBlockThreads : threads;
    plan_.threads = u32(round_up(clamped(starts, threads / 2, most), kWarpThreads));
    return chooser;
  }

  /// Fills in the TileInput of operand `o`, and returns the size of its shared tile in bytes.
  CSL_OUTLINED std::int64_t plan_input(std::size_t o, const TileWalkChooser& output_walk) {
    const SharedLayout<N> layout(geometry_, shape_, o, row_alignment(o, kChunkBytes));
    TileInput& input = plan_.inputs[o - 1];
    plan_.origin[o] = u32(layout.lowest());
    layout.plan_copy(input, plan_.threads);

    MapBuilder row(input.output_row_in_shared, layout.first_element());
    for (const int a : out_rows_) {
      row.add_axis(shape_[a], layout.stride(a));
    }
    MapBuilder column(input.output_column_in_shared);
    for (int a = 0; out_run_.spans(a); ++a) {
      column.add_axis(shape_[a], layout.stride(a));
    }
    input.gather_step = u32(output_walk.step() * layout.stride(output_walk.axis()));
    input.staggers = lanes_ == kChunkBytes && should_stagger(input, plan_.walk);
    input.swizzle_shift = choose_swizzle(input, plan_.walk, lanes_, plan_.row_length);
    return layout.size();
  }

  const Geometry<N>& geometry_;
  const TileShape<N>& shape_;
  const TileRun& out_run_;
  int lanes_;
  std::int64_t pack_bytes_;
  TiledPlan<N>& plan_;

  AxisOrder out_rows_;     ///< The axes that count the output's rows in a tile, fastest first.
  std::int64_t rows_ = 1;  ///< The output's rows in a tile.
  std::int64_t steps_[kMaxRank];  ///< From one tile to the next, in indices.
};

/// Chooses the size of the tiles, and fills in `plan`. Returns false if no tile serves. tuning.hpp
/// explains the sizes.
template <std::size_t N>
bool plan_tiles(const Geometry<N>& geometry, int lanes, const DeviceLimits& limits,
                TiledPlan<N>& plan) {
  std::int64_t element_bytes = 0;
  for (std::size_t o = 1; o < N; ++o) {
    element_bytes += geometry.is_widely_broadcast(o) ? 0 : geometry.element_size[o];
  }
  element_bytes = greater(element_bytes, geometry.element_size[0]);
  const std::int64_t total = geometry.count() * element_bytes;

  std::int64_t bytes = clamped(total / tuning::wanted_blocks(limits), tuning::kMinTileBytes,
                               tuning::kSmallTileBytes);
  if (total >= limits.sm_count * tuning::kLargeBytesPerSm) {
    const bool needs_more = gathers_dominate(geometry, lanes) ||
                            TileShape<N>(geometry, tuning::kTileBytes / element_bytes)
                                .has_run_below(tuning::kGoodRunBytes);
    bytes = needs_more ? tuning::kLargeTileBytes : tuning::kTileBytes;
  }
  return shrink_to_fit(bytes, tuning::kMinTileBytes, [&](std::int64_t tile_bytes) {
    const TileShape<N> shape(geometry, tile_bytes / element_bytes);
    return TilePlanner<N>(geometry, shape, lanes, plan).build(tuning::most_tile_bytes(limits));
  });
}

}  // namespace csl::detail

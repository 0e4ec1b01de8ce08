// Plans a window op. WindowTiling chooses the tile of outputs and the kind of column. PlanBuilder
// then makes the grid of tiles, divides a tile into columns and lays out the shared tiles. If those
// do not fit in shared memory, the planner tries again with a smaller tile.

#include "engine/windows/window_planner.hpp"

#include <algorithm>
#include <cstdlib>

#include "engine/windows/window_tiling.hpp"

namespace csl::detail {
namespace {

using std::int64_t;
using Axis = WindowWork::Axis;

/// Fills in the plan for a given shape of tile.
class PlanBuilder {
 public:
  PlanBuilder(const WindowWork& work, const WindowTiling& tiling) : work_(work), tiling_(tiling) {}

  void fill_in(WindowPlan& plan, const PerTileAxis& tile) const {
    plan.access = tiling_.access();
    plan.x = work_.x;
    plan.y = work_.y;
    place_tiles(plan, tile);
    share_columns(plan, tile);
    int64_t shared_bytes = 0;
    if (tiling_.access() != ColumnAccess::direct) {
      const GlobalTile input = tile_of(plan, kWindowInput, tiling_.sources(tile));
      plan.stages_all_x = input.is_whole[kX];
      plan.stages_all_y = input.is_whole[kY];
      shared_bytes = kTilesBegin + stage(input, plan.input, plan.input_shared_stride, plan.threads);
    }
    plan.output_shared_begin = u32(shared_bytes);
    if (tiling_.access() == ColumnAccess::spread) {
      shared_bytes += stage(tile_of(plan, kWindowOutput, tile), plan.output,
                            plan.output_shared_stride, plan.threads);
    }
    plan.shared_bytes = u32(shared_bytes);
  }

 private:
  void place_tiles(WindowPlan& plan, const PerTileAxis& tile) const {
    plan.grid.start(work_.others, tile);
    int64_t blocks = 1;
    // The tile's own axes come first, in the output's order, so that tiles that share a halo or a
    // sector have nearby block numbers and run at about the same time.
    for (const int axis : tiling_.unbounded(kWindowOutput).order()) {
      Axis of_outputs = tiling_.axis(axis);
      // The kernel finds a tile's inputs along x and y from the output's coordinates.
      of_outputs.stride[kWindowInput] *= axis == kX || axis == kY ? 0 : 1;
      blocks *= plan.grid.add(of_outputs, axis);
    }
    for (int axis = 2; axis < work_.others.rank; ++axis) {
      blocks *= plan.grid.add(work_.others.axes[axis], -1);
    }
    plan.blocks = require_countable(work_.op, blocks);
    for (int o = 0; o < kWindowOperands; ++o) {
      for (int axis = 0; axis < kTileAxes; ++axis) {
        plan.stride[o][axis] = tiling_.axis(axis).stride[o];
      }
    }
  }

  /// Divides a tile into columns, and chooses the number of threads.
  void share_columns(WindowPlan& plan, const PerTileAxis& tile) const {
    PerTileAxis columns_along = tile;
    columns_along[axis_of_lanes(tiling_.access())] =
        ceil_div(tile[axis_of_lanes(tiling_.access())], tiling_.lanes());
    // Split y into enough stretches to give about one column to each of the wanted threads.
    const int64_t across = columns_along[kLaneAxis] * columns_along[kX] * columns_along[kOuterAxis];
    const int64_t stretches = (tiling_.wanted_threads(tile) + 3 * across / 4) / across;
    const int64_t rows = ceil_div(tile[kY], std::max<int64_t>(stretches, 1));
    columns_along[kY] = ceil_div(tile[kY], rows);
    plan.column_rows = u32(rows);

    // Columns are numbered in the input's order, so that neighbouring threads read nearby inputs.
    int64_t columns = 1;
    AxisOrder order;
    for (int axis = 0; axis < kTileAxes; ++axis) {
      order.add(axis, std::abs(tiling_.axis(axis).stride[kWindowInput]));
    }
    for (const int axis : order) {
      plan.period[axis] = FastDivisor(u32(columns));
      plan.columns_along[axis] = FastDivisor(u32(columns_along[axis]));
      columns *= columns_along[axis];
    }
    plan.columns = u32(columns);
    // The fewest whole warps that take all columns in as few rounds as the largest block would.
    plan.threads =
        u32(round_up(ceil_div(columns, ceil_div(columns, kMaxWindowThreads)), kWarpThreads));
  }

  /// Describes an operand's tiles of these extents. The staged inputs may start at any x or y,
  /// unless that axis is staged whole, so its stride limits their alignment.
  [[nodiscard]] GlobalTile tile_of(const WindowPlan& plan, WindowOperand o,
                                   const PerTileAxis& extent) const {
    GlobalTile tile = tiling_.unbounded(o);
    tile.alignment = plan.grid.alignment(o);
    for (int axis = 0; axis < kTileAxes; ++axis) {
      tile.is_whole[axis] = extent[axis] == tile.extent[axis];
      if (o == kWindowInput && (axis == kX || axis == kY) && !tile.is_whole[axis]) {
        tile.alignment = alignment_of(tile.stride[axis], tile.alignment);
      }
    }
    tile.extent = extent;
    return tile;
  }

  /// Lays out the shared tile for `tile`, writes its `strides` and plans its `copy`. Returns its
  /// size in bytes. The input's range of bytes serves for the output too, since only loads consult
  /// it.
  int64_t stage(const GlobalTile& tile, TileCopy& copy, std::uint32_t* strides,
                int64_t threads) const {
    const SharedTile shared(tile);
    std::ranges::copy(shared.stride, strides);
    copy.assign(tile, work_.input_bytes, tile, shared, threads);
    return shared.bytes;
  }

  const WindowWork& work_;
  const WindowTiling& tiling_;
};

}  // namespace

WindowPlan plan_windows(const WindowWork& work, const DeviceLimits& limits, bool may_pack,
                        bool may_use_wide) {
  WindowTiling tiling(work, limits, may_pack, may_use_wide);
  WindowPlan plan{};
  shrink_to_fit(std::min(limits.shared_bytes, tuning::kMostWindowTileBytes), 1, [&](int64_t most) {
    PlanBuilder(work, tiling).fill_in(plan, tiling.choose(most));
    return plan.shared_bytes <= limits.shared_bytes;
  });
  return plan;
}

std::string WindowPlan::describe() const {
  constexpr const char* kAccesses[] = {"packed", "spread", "wide", "direct"};
  const TileCounts tile = grid.first<1>().counts;
  return text(tile[kOuterAxis], " x ", tile[kY], " x ", tile[kX], " outputs by ", tile[kLaneAxis],
              " ", kAccesses[static_cast<int>(access)], " lanes, ", shared_bytes, " B, ", columns,
              " columns of ", column_rows,
              access == ColumnAccess::direct ? "" : "; input " + input.describe());
}

}  // namespace csl::detail

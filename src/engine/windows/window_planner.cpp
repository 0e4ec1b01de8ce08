#include "engine/windows/window_planner.hpp"

#include <algorithm>
#include <cstdlib>

#include "engine/windows/window_tiling.hpp"

namespace csl::detail {
namespace {

using std::int64_t;
using Axis = WindowWork::Axis;

/// Fills in the plan for one tile.
class PlanBuilder {
 public:
  PlanBuilder(const WindowWork& work, const WindowTiling& tiles) : work_(work), tiles_(tiles) {}

  void fill_in(WindowPlan& plan, const PerTileAxis& tile) const {
    plan.access = tiles_.access();
    plan.x = work_.x;
    plan.y = work_.y;
    place_tiles(plan, tile);
    share_columns(plan, tile);
    int64_t shared_bytes = 0;
    if (tiles_.access() != ColumnAccess::direct) {
      const GlobalTile input = tile_of(plan, kWindowInput, tiles_.sources(tile));
      plan.stages_all_x = input.is_whole[kX];
      plan.stages_all_y = input.is_whole[kY];
      shared_bytes = kTilesBegin + stage(input, plan.input, plan.input_shared_stride, plan.threads);
    }
    plan.output_shared_begin = u32(shared_bytes);
    if (tiles_.access() == ColumnAccess::spread) {
      shared_bytes += stage(tile_of(plan, kWindowOutput, tile), plan.output,
                            plan.output_shared_stride, plan.threads);
    }
    plan.shared_bytes = u32(shared_bytes);
  }

 private:
  void place_tiles(WindowPlan& plan, const PerTileAxis& tile) const {
    plan.grid.start(work_.others, tile);
    int64_t blocks = 1;
    // Boxes that share a halo or a sector run together.
    for (const int axis : tiles_.unbounded(kWindowOutput).order()) {
      Axis of_outputs = tiles_.axis(axis);
      of_outputs.stride[kWindowInput] *= axis == kX || axis == kY ? 0 : 1;
      blocks *= plan.grid.add(of_outputs, axis);
    }
    for (int axis = 2; axis < work_.others.rank; ++axis) {
      blocks *= plan.grid.add(work_.others.axes[axis], -1);
    }
    plan.blocks = require_countable(work_.op, blocks);
    for (int o = 0; o < kWindowOperands; ++o) {
      for (int axis = 0; axis < kTileAxes; ++axis) {
        plan.stride[o][axis] = tiles_.axis(axis).stride[o];
      }
    }
  }

  void share_columns(WindowPlan& plan, const PerTileAxis& tile) const {
    PerTileAxis spread = tile;
    spread[axis_of_lanes(tiles_.access())] =
        ceil_div(tile[axis_of_lanes(tiles_.access())], tiles_.lanes());
    const int64_t across = spread[kLaneAxis] * spread[kX] * spread[kOuterAxis];
    const int64_t stretches = (tiles_.wanted_threads(tile) + 3 * across / 4) / across;
    const int64_t rows = ceil_div(tile[kY], std::max<int64_t>(stretches, 1));
    spread[kY] = ceil_div(tile[kY], rows);
    plan.column_rows = u32(rows);

    int64_t columns = 1;
    AxisOrder order;
    for (int axis = 0; axis < kTileAxes; ++axis) {
      order.add(axis, std::abs(tiles_.axis(axis).stride[kWindowInput]));
    }
    for (const int axis : order) {
      plan.period[axis] = FastDivisor(u32(columns));
      plan.spread[axis] = FastDivisor(u32(spread[axis]));
      columns *= spread[axis];
    }
    plan.columns = u32(columns);
    plan.threads =
        u32(round_up(ceil_div(columns, ceil_div(columns, kMaxWindowThreads)), kWarpThreads));
  }

  [[nodiscard]] GlobalTile tile_of(const WindowPlan& plan, WindowOperand o,
                                   const PerTileAxis& extent) const {
    GlobalTile tile = tiles_.unbounded(o);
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

  /// Returns the image's bytes.
  int64_t stage(const GlobalTile& tile, TileCopy& copy, std::uint32_t* strides,
                int64_t threads) const {
    const SharedTile image(tile);
    std::copy(image.stride.begin(), image.stride.end(), strides);
    copy.assign(tile, work_.input_bytes, tile, image, threads);
    return image.bytes;
  }

  const WindowWork& work_;
  const WindowTiling& tiles_;
};

}  // namespace

WindowPlan plan_windows(const WindowWork& work, const DeviceLimits& limits, bool may_pack,
                        bool may_widen) {
  WindowTiling tiles(work, limits, may_pack, may_widen);
  WindowPlan plan{};
  // An image is larger than its tile, by an amount that is known only once it is laid out.
  int64_t most = std::min(limits.shared_bytes, 3 * tuning::kWindowTileBytes);
  do {
    PlanBuilder(work, tiles).fill_in(plan, tiles.choose(most));
    most = most * 3 / 4;
  } while (plan.shared_bytes > limits.shared_bytes);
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

#include "engine/rows/row_planner.hpp"

#include <algorithm>

#include "engine/rows/row_tiling.hpp"

namespace csl::detail {
namespace {

using std::int64_t;

/// Fills in the plan for one cut.
class PlanBuilder {
 public:
  PlanBuilder(RowPlanBody& plan, const RowWork& work, const RowAxes& axes, const RowTiling& cut)
      : plan_(plan),
        work_(work),
        cut_(cut),
        axes_{&axes.depth, &axes.inner, &axes.near, &axes.far},
        extent_{cut.depth, cut.inner, cut.near, cut.far} {
    if (cut.has_inner_lines()) {
      std::swap(axes_[kAlongSegment], axes_[kAcrossSegments]);
      std::swap(extent_[kAlongSegment], extent_[kAcrossSegments]);
    }
    place_tiles(axes);
    seat_threads();
    place_shared_tiles();
  }

 private:
  void place_tiles(const RowAxes& axes) {
    TileGrid<kRowOperands>& grid = plan_.grid;
    grid.start(work_.geometry, extent_);
    const auto add_axes = [&](RowAxis first, RowAxis second, bool reduced) {
      int64_t tiles = grid.add(*axes_[first], first, reduced ? 0 : cut_.overlap);
      tiles *= grid.add(*axes_[second], second);
      for (int a = 0; a < axes.others; ++a) {
        tiles *= RowAxes::is_reduced(axes.other[a]) == reduced ? grid.add(axes.other[a], -1) : 1;
      }
      return tiles;
    };
    plan_.blocks = require_countable(work_.op, add_axes(kNearRows, kFarRows, false) * cut_.parts);
    plan_.kept_rank = grid.rank();
    plan_.steps = require_countable(work_.op, add_axes(kAlongSegment, kAcrossSegments, true));
    plan_.parts = FastDivisor(u32(cut_.parts));
    for (int o = 0; o < kRowOperands; ++o) {
      for (int axis = 0; axis < kTileAxes; ++axis) {
        plan_.stride[o][axis] = axes_[axis]->stride[o];
      }
    }
  }

  void seat_threads() {
    const int64_t rows = cut_.rows();
    plan_.has_short_rows = cut_.threads_for_short_rows > 0;
    if (plan_.has_short_rows) {
      plan_.team = ThreadGroupShape(1, std::min(cut_.threads_for_short_rows, rows), 1, 1);
      plan_.per_line = FastDivisor(1);
      return;
    }
    const int64_t team = std::min<int64_t>(cut_.team, kMaxRowThreads / rows);
    // Neighbouring threads take neighbouring elements: of a line, or else of several rows.
    const int64_t rows_in_warp = cut_.has_inner_lines() && !work_.is_in_stretches ? 1 : rows;
    int64_t lanes = std::min(power_of_two_from(team),
                             power_of_two_from(ceil_div<int64_t>(kWarpThreads, rows_in_warp)));
    while (rows * round_up(cut_.lines(), lanes) > kMaxRowThreads) {
      lanes /= 2;
    }
    const int64_t groups = std::min(ceil_div(team, lanes), kMaxRowThreads / (rows * lanes));
    plan_.team = ThreadGroupShape(lanes, rows, groups, cut_.uses_scratch ? 1 : cut_.parts);
    plan_.per_line = FastDivisor(u32(lanes * groups / cut_.lines()));
  }

  [[nodiscard]] GlobalTile tile_of(RowOperand o) const {
    GlobalTile tile{extent_, {}, {}, work_.element_size(), plan_.grid.alignment(o)};
    for (int axis = 0; axis < kTileAxes; ++axis) {
      tile.is_whole[axis] = extent_[axis] == axes_[axis]->extent;
      tile.stride[axis] = axes_[axis]->stride[o];
    }
    return tile;
  }

  /// They are constant along a line, or else contiguous.
  [[nodiscard]] bool weights_suit_packs() const {
    const auto stride_is = [&](RowOperand o, int64_t stride) {
      return work_.geometry.address[o] == 0 || axes_[kAlongSegment]->stride[o] == stride;
    };
    const int64_t size = work_.element_size();
    return work_.reduces || (stride_is(kWeight, 0) && stride_is(kBias, 0)) ||
           (stride_is(kWeight, size) && stride_is(kBias, size));
  }

  [[nodiscard]] bool lines_have_packs(const GlobalTile& input) const {
    const int64_t line_bytes = extent_[kAlongSegment] * input.element_size;
    int64_t alignment = alignment_of(line_bytes, input.alignment);
    for (int axis = kAcrossSegments; axis < kTileAxes; ++axis) {
      alignment = extent_[axis] > 1 ? alignment_of(input.stride[axis], alignment) : alignment;
    }
    const AxisOrder order = input.order();
    return weights_suit_packs() && input.stride[kAlongSegment] == input.element_size &&
           order.begin() != order.end() && *order.begin() == kAlongSegment &&
           (alignment == kChunkBytes || line_bytes >= tuning::kPackedSegmentPacks * kChunkBytes);
  }

  /// Neighbouring threads cover a span of the image, and then jump along one axis.
  [[nodiscard]] Padding avoid_bank_conflicts(const GlobalTile& input) const {
    int axis = kFarRows;
    int64_t span = cut_.inner * cut_.near * input.element_size * plan_.team.lanes();
    if (cut_.has_inner_lines()) {
      axis = extent_[kAcrossSegments] > 1 ? kAcrossSegments : kNearRows;
      span = (work_.is_in_stretches ? 1 : plan_.per_line.value()) *
             (plan_.has_packs ? kChunkBytes : input.element_size);
    }
    span = std::max<int64_t>(power_of_two_from(span), kChunkBytes);
    // Packs that conflict in pairs cost less than a copy in short runs.
    const int64_t period = std::min<int64_t>(kLineBytes, span * (plan_.has_packs ? 4 : 2));
    return span < kLineBytes && input.stride[axis] % period == 0 ? Padding{axis, span} : Padding{};
  }

  void place_shared_tiles() {
    const GlobalTile input = tile_of(kRowInput);
    plan_.near_rows = FastDivisor(u32(cut_.near));
    plan_.line_length = u32(extent_[kAlongSegment]);
    plan_.has_packs = lines_have_packs(input);
    const SharedTile image(input, avoid_bank_conflicts(input));
    for (int axis = 0; axis < kTileAxes; ++axis) {
      plan_.shared_stride[axis] = u32(image.stride[axis]);
    }
    plan_.tile_bytes = u32(image.bytes);
    plan_.team.states_begin = u32(kTilesBegin + image.bytes * work_.images());
    plan_.shared_bytes = plan_.team.shared_bytes(work_.state_bytes);

    const auto plan_copy = [&](TileCopy& copy, RowOperand o) {
      if (work_.geometry.address[o] != 0 && (o == kRowInput || !work_.reduces)) {
        copy.assign(tile_of(o), work_.geometry.bytes(o), input, image, plan_.team.threads);
      }
    };
    plan_copy(plan_.input, kRowInput);
    plan_copy(plan_.output, kRowOutput);
    plan_copy(plan_.residual, kResidual);
    plan_copy(plan_.residual_sum, kResidualSum);
  }

  RowPlanBody& plan_;
  const RowWork& work_;
  const RowTiling& cut_;
  std::array<const RowAxes::Axis*, kTileAxes> axes_;
  PerTileAxis extent_;
};

/// The launch that merges the states which `parts` blocks left for each row.
void plan_merge(RowPlanBody& plan, const RowWork& work, const RowAxes& axes, int64_t parts) {
  RowAxes rows = axes;
  rows.inner.extent = rows.depth.extent = 1;
  for (int a = 0; a < rows.others; ++a) {
    rows.other[a].extent = RowAxes::is_reduced(rows.other[a]) ? 1 : rows.other[a].extent;
  }
  RowTiling cut;
  cut.team = std::min<int64_t>(power_of_two_from(parts / 2), tuning::kBlockThreads);
  const PlanBuilder builder(plan, work, rows, cut);
  plan.states_to_read = u32(parts);
  plan.writes_state = !work.reduces;
}

}  // namespace

void plan_rows(const RowWork& work, const DeviceLimits& limits, const RowLauncher& launch) {
  const RowAxes axes(work.geometry);
  RowPlanBody plan{};
  RowTiling cut;
  // An image is larger than its tile, by an amount that is known only once it is laid out.
  int64_t most_bytes = limits.shared_bytes;
  do {
    cut = choose_tiling(work, axes, limits, most_bytes);
    const PlanBuilder builder(plan, work, axes, cut);
    most_bytes = most_bytes * 3 / 4;
  } while (plan.shared_bytes > limits.shared_bytes);
  if (!cut.uses_scratch) {
    launch(plan);
    return;
  }

  plan.scratch = pointer_to(work.scratch.begin);
  plan.states_per_row = u32(cut.parts);
  plan.writes_state = true;
  RowPlanBody merge = plan;
  plan_merge(merge, work, axes, cut.parts);
  launch(plan);
  launch(merge);
  if (!work.reduces) {
    plan.writes_state = false;
    plan.states_to_read = 1;
    launch(plan);
  }
}

std::string RowPlanBody::describe() const {
  const TileCounts tile = grid.first<1>().counts;
  const std::uint32_t rows = tile[kNearRows] * tile[kFarRows];
  if (states_to_read > 1) {
    return text("merges ", states_to_read, " states a row");
  }
  return text(rows, " rows of ", tile[kAcrossSegments], " x ", tile[kAlongSegment],
              has_packs ? " in packs, " : " by elements, ", shared_bytes, " B, ", team.threads,
              " threads, ", team.members(), " a row",
              parts.value() > 1 ? text("; ", parts.value(), " blocks a row") : "",
              steps > parts.value() ? text("; ", steps, " steps") : "", "; input ",
              input.describe());
}

}  // namespace csl::detail

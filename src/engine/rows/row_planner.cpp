// Turns a tiling (row_tiling.hpp) into a RowPlan. It lays out the grid of tiles, arranges a block's
// threads into thread groups, and lays out the shared tiles and the copies to and from them.

#include "engine/rows/row_planner.hpp"

#include <algorithm>

#include "engine/rows/row_tiling.hpp"

namespace csl::detail {
namespace {

using std::int64_t;

/// Its constructor fills in the plan for one tiling.
class PlanBuilder {
 public:
  PlanBuilder(RowPlanBody& plan, const RowWork& work, const RowAxes& axes, const RowTiling& tiling)
      : plan_(plan),
        work_(work),
        tiling_(tiling),
        axes_{&axes.depth, &axes.inner, &axes.near, &axes.far},
        extent_{tiling.depth, tiling.inner, tiling.near, tiling.far} {
    if (tiling.has_inner_segments()) {
      std::swap(axes_[kAlongSegment], axes_[kAcrossSegments]);
      std::swap(extent_[kAlongSegment], extent_[kAcrossSegments]);
    }
    place_tiles(axes);
    place_threads();
    place_shared_tiles();
  }

 private:
  void place_tiles(const RowAxes& axes) {
    TileGrid<kRowOperands>& grid = plan_.grid;
    grid.start(work_.geometry, extent_);
    const auto add_axes = [&](RowAxis first, RowAxis second, bool reduced) {
      int64_t tiles = grid.add(*axes_[first], first, reduced ? 0 : tiling_.overlap);
      tiles *= grid.add(*axes_[second], second);
      for (int a = 0; a < axes.others; ++a) {
        tiles *= RowAxes::is_reduced(axes.other[a]) == reduced ? grid.add(axes.other[a], -1) : 1;
      }
      return tiles;
    };
    plan_.blocks =
        require_countable(work_.op, add_axes(kNearRows, kFarRows, false) * tiling_.splits);
    plan_.kept_rank = grid.rank();
    plan_.steps = require_countable(work_.op, add_axes(kAlongSegment, kAcrossSegments, true));
    plan_.splits = FastDivisor(u32(tiling_.splits));
    for (int o = 0; o < kRowOperands; ++o) {
      for (int axis = 0; axis < kTileAxes; ++axis) {
        plan_.stride[o][axis] = axes_[axis]->stride[o];
      }
    }
  }

  void place_threads() {
    const int64_t rows = tiling_.rows();
    plan_.has_short_rows = tiling_.threads_for_short_rows > 0;
    if (plan_.has_short_rows) {
      plan_.group = ThreadGroupShape(1, std::min(tiling_.threads_for_short_rows, rows), 1, 1);
      plan_.threads_per_segment = FastDivisor(1);
      return;
    }
    const int64_t group_threads = std::min<int64_t>(tiling_.group_threads, kMaxRowThreads / rows);
    // Neighbouring threads should take neighbouring elements. Those lie in one segment if it runs
    // along the inner axis, and otherwise in different rows, which then share a warp. LRN always
    // puts different rows in a warp.
    const int64_t rows_in_warp = tiling_.has_inner_segments() && !work_.is_in_stretches ? 1 : rows;
    int64_t subwarp_threads =
        std::min(power_of_two_from(group_threads),
                 power_of_two_from(ceil_div<int64_t>(kWarpThreads, rows_in_warp)));
    while (rows * round_up(tiling_.segments(), subwarp_threads) > kMaxRowThreads) {
      subwarp_threads /= 2;
    }
    const int64_t subwarps = std::min(ceil_div(group_threads, subwarp_threads),
                                      kMaxRowThreads / (rows * subwarp_threads));
    plan_.group = ThreadGroupShape(subwarp_threads, rows, subwarps,
                                   tiling_.uses_scratch ? 1 : tiling_.splits);
    plan_.threads_per_segment = FastDivisor(u32(subwarp_threads * subwarps / tiling_.segments()));
  }

  [[nodiscard]] GlobalTile tile_of(RowOperand o) const {
    GlobalTile tile{extent_, {}, {}, work_.element_size(), plan_.grid.alignment(o)};
    for (int axis = 0; axis < kTileAxes; ++axis) {
      tile.is_whole[axis] = extent_[axis] == axes_[axis]->extent;
      tile.stride[axis] = axes_[axis]->stride[o];
    }
    return tile;
  }

  /// Whether the weight and the bias are both constant along a segment, or both contiguous.
  [[nodiscard]] bool weights_suit_packs() const {
    const auto stride_is = [&](RowOperand o, int64_t stride) {
      return work_.geometry.address[o] == 0 || axes_[kAlongSegment]->stride[o] == stride;
    };
    const int64_t size = work_.element_size();
    return work_.reduces || (stride_is(kWeight, 0) && stride_is(kBias, 0)) ||
           (stride_is(kWeight, size) && stride_is(kBias, size));
  }

  /// Whether each element of operand `o` lies as far into a chunk as the input's does, or else the
  /// operand is absent.
  [[nodiscard]] bool is_aligned_with_input(RowOperand o) const {
    const Geometry<kRowOperands>& geometry = work_.geometry;
    std::uintptr_t differences = geometry.address[o] - geometry.address[kRowInput];
    for (int a = 0; a < geometry.rank; ++a) {
      differences |= geometry.stride(o, a) - geometry.stride(kRowInput, a);
    }
    return geometry.address[o] == 0 || differences % kChunkBytes == 0;
  }

  /// Whether to read segments in packs. They must be contiguous, and either aligned or long.
  [[nodiscard]] bool segments_have_packs(const GlobalTile& input) const {
    const int64_t segment_bytes = extent_[kAlongSegment] * input.element_size;
    int64_t alignment = alignment_of(segment_bytes, input.alignment);
    for (int axis = kAcrossSegments; axis < kTileAxes; ++axis) {
      alignment = extent_[axis] > 1 ? alignment_of(input.stride[axis], alignment) : alignment;
    }
    const AxisOrder order = input.order();
    return weights_suit_packs() && input.stride[kAlongSegment] == input.element_size &&
           order.begin() != order.end() && *order.begin() == kAlongSegment &&
           (alignment == kChunkBytes || segment_bytes >= tuning::kPackedSegmentPacks * kChunkBytes);
  }

  /// Neighbouring threads cover `span` bytes of the shared tile, and the next ones are a stride
  /// along `axis` further on. This pads that stride if it would put them on the same banks.
  [[nodiscard]] Padding avoid_bank_conflicts(const GlobalTile& input) const {
    int axis = kFarRows;
    int64_t span =
        tiling_.inner * tiling_.near * input.element_size * plan_.group.subwarp_threads();
    if (tiling_.has_inner_segments()) {
      axis = extent_[kAcrossSegments] > 1 ? kAcrossSegments : kNearRows;
      span = (work_.is_in_stretches ? 1 : plan_.threads_per_segment.value()) *
             (plan_.has_packs ? kChunkBytes : input.element_size);
    }
    span = std::max<int64_t>(power_of_two_from(span), kChunkBytes);
    // Padding shortens the runs of the copy, which costs more than two-way conflicts between packs.
    const int64_t period = std::min<int64_t>(kLineBytes, span * (plan_.has_packs ? 4 : 2));
    return span < kLineBytes && input.stride[axis] % period == 0 ? Padding{axis, span} : Padding{};
  }

  void place_shared_tiles() {
    const GlobalTile input = tile_of(kRowInput);
    plan_.near_rows = FastDivisor(u32(tiling_.near));
    plan_.segment_length = u32(extent_[kAlongSegment]);
    plan_.has_packs = segments_have_packs(input);
    plan_.reads_weights_by_lanes =
        plan_.group.subwarp_threads() < kWarpThreads && tiling_.rows() > 1 &&
        !(is_aligned_with_input(kWeight) && is_aligned_with_input(kBias));
    const SharedTile shared(input, avoid_bank_conflicts(input));
    for (int axis = 0; axis < kTileAxes; ++axis) {
      plan_.shared_stride[axis] = u32(shared.stride[axis]);
    }
    plan_.tile_bytes = u32(shared.bytes);
    plan_.group.states_begin = u32(kTilesBegin + shared.bytes * work_.shared_tiles());
    plan_.shared_bytes = plan_.group.shared_bytes(work_.state_bytes);

    const auto plan_copy = [&](TileCopy& copy, RowOperand o) {
      if (work_.geometry.address[o] != 0 && (o == kRowInput || !work_.reduces)) {
        copy.assign(tile_of(o), work_.geometry.bytes(o), input, shared, plan_.group.threads);
      }
    };
    plan_copy(plan_.input, kRowInput);
    plan_copy(plan_.output, kRowOutput);
    plan_copy(plan_.residual, kResidual);
    plan_copy(plan_.residual_sum, kResidualSum);
  }

  RowPlanBody& plan_;
  const RowWork& work_;
  const RowTiling& tiling_;
  std::array<const RowAxes::Axis*, kTileAxes> axes_;
  PerTileAxis extent_;
};

/// Plans the launch that combines the states which `splits` blocks left for each row. It reads no
/// input, so it is planned as if each row had one element.
void plan_combine(RowPlanBody& plan, const RowWork& work, const RowAxes& axes, int64_t splits) {
  RowAxes rows = axes;
  rows.inner.extent = rows.depth.extent = 1;
  for (int a = 0; a < rows.others; ++a) {
    rows.other[a].extent = RowAxes::is_reduced(rows.other[a]) ? 1 : rows.other[a].extent;
  }
  RowTiling tiling;
  tiling.group_threads = std::min<int64_t>(power_of_two_from(splits / 2), tuning::kBlockThreads);
  const PlanBuilder builder(plan, work, rows, tiling);
  plan.states_to_read = u32(splits);
  plan.writes_state = !work.reduces;
}

}  // namespace

void plan_rows(const RowWork& work, const DeviceLimits& limits, const RowLauncher& launch) {
  const RowAxes axes(work.geometry);
  RowPlanBody plan{};
  RowTiling tiling;
  shrink_to_fit(limits.shared_bytes, 1, [&](int64_t most_bytes) {
    tiling = choose_tiling(work, axes, limits, most_bytes);
    const PlanBuilder builder(plan, work, axes, tiling);
    return plan.shared_bytes <= limits.shared_bytes;
  });
  if (!tiling.uses_scratch) {
    launch(plan);
    return;
  }

  plan.scratch = pointer_to(work.scratch.begin);
  plan.states_per_row = u32(tiling.splits);
  plan.writes_state = true;
  RowPlanBody combining = plan;
  plan_combine(combining, work, axes, tiling.splits);
  launch(plan);
  launch(combining);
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
    return text("combines ", states_to_read, " states a row");
  }
  return text(rows, " rows of ", tile[kAcrossSegments], " x ", tile[kAlongSegment],
              has_packs ? " in packs, " : " by elements, ", shared_bytes, " B, ", group.threads,
              " threads, ", group.group_threads(), " a row",
              splits.value() > 1 ? text("; ", splits.value(), " blocks a row") : "",
              steps > splits.value() ? text("; ", steps, " steps") : "", "; input ",
              input.describe());
}

}  // namespace csl::detail

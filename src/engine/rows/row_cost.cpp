#include <algorithm>

#include "engine/rows/row_tiling.hpp"

namespace csl::detail {
namespace {

using std::int64_t;

double ratio(int64_t a, int64_t b) { return static_cast<double>(a) / static_cast<double>(b); }

/// What the ends of an operand's runs add.
double run_cost(const RowTiling& cut, const RowAxes& axes, int64_t size, RowOperand o) {
  const GlobalTile tile{
      {cut.inner, cut.near, cut.depth, cut.far},
      {},
      {axes.inner.stride[o], axes.near.stride[o], axes.depth.stride[o], axes.far.stride[o]},
      size,
      0};
  const int64_t run = tile.run_bytes();
  if ((axes.depth.stride[o] | run) % kSectorBytes == 0) {
    return ratio(tuning::kRunCost, run);
  }
  const bool splits_stores = o == kRowOutput && cut.overlap == 0;
  return ratio(splits_stores ? tuning::kSplitWriteCost : tuning::kSplitReadCost, run);
}

}  // namespace

double cost_of(const RowTiling& cut, const RowWork& work, const RowAxes& axes,
               const DeviceLimits& limits) {
  const int64_t size = work.element_size();
  const bool reads_twice = !work.reduces && (cut.steps > cut.parts || cut.uses_scratch);
  double time = (reads_twice ? 1.5 : 1) * ratio(cut.near, cut.near - cut.overlap);
  time *= 1 + (run_cost(cut, axes, size, kRowInput) +
               run_cost(cut, axes, size, work.reduces ? kRowInput : kRowOutput)) /
                  2;
  if (cut.parts > 1 && !cut.uses_scratch) {
    time *= 1 + ratio(tuning::kClusterPercent, 100) +
            ratio(cut.parts * cut.rows(), tuning::kCostlyStates);
  }

  // A thread's set-up is the same however little it does.
  const int64_t threads =
      cut.threads_for_short_rows > 0 ? cut.threads_for_short_rows : cut.team * cut.rows();
  time *= 1 + ratio(tuning::kThreadCost * threads, cut.bytes(work));

  // A processor needs several blocks, to load for some while it computes for others.
  const int64_t with_slack = cut.bytes(work) + cut.bytes(work) / 16;
  const int64_t together = std::max<int64_t>(limits.shared_bytes / with_slack, 1);
  time *= 1 + ratio(1, together * together);
  time *= std::max(1.0, ratio(limits.sm_count, cut.row_tiles(axes) * cut.parts));
  return time + ratio(cut.uses_scratch ? limits.sm_count * tuning::kScratchCostPerSm : 0,
                      work.geometry.count() * size);
}

}  // namespace csl::detail

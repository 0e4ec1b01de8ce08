// The cost model by which choose_tiling() compares tilings. It starts from the time of a plain
// copy, and multiplies it by a factor for each kind of overhead. The constants are in tuning.hpp.

#include <algorithm>

#include "engine/rows/row_tiling.hpp"

namespace csl::detail {
namespace {

using std::int64_t;

double ratio(int64_t a, int64_t b) { return static_cast<double>(a) / static_cast<double>(b); }

/// The overhead at the ends of an operand's contiguous runs, as a fraction of the time to copy
/// them. It is larger if runs split sectors, and largest if stores do.
double run_cost(const RowTiling& tiling, const RowAxes& axes, int64_t size, RowOperand o) {
  const GlobalTile tile{
      {tiling.inner, tiling.near, tiling.depth, tiling.far},
      {},
      {axes.inner.stride[o], axes.near.stride[o], axes.depth.stride[o], axes.far.stride[o]},
      size,
      0};
  const int64_t run = tile.run_bytes();
  if ((axes.depth.stride[o] | run) % kSectorBytes == 0) {
    return ratio(tuning::kRunCost, run);
  }
  const bool splits_stores = o == kRowOutput && tiling.overlap == 0;
  return ratio(splits_stores ? tuning::kUnalignedWriteCost : tuning::kUnalignedReadCost, run);
}

}  // namespace

double cost_of(const RowTiling& tiling, const RowWork& work, const RowAxes& axes,
               const DeviceLimits& limits) {
  const int64_t size = work.element_size();
  const bool reads_twice = !work.reduces && (tiling.steps > tiling.splits || tiling.uses_scratch);
  double time = (reads_twice ? 1.5 : 1) * ratio(tiling.near, tiling.near - tiling.overlap);
  time *= 1 + (run_cost(tiling, axes, size, kRowInput) +
               run_cost(tiling, axes, size, work.reduces ? kRowInput : kRowOutput)) /
                  2;
  if (tiling.splits > 1 && !tiling.uses_scratch) {
    time *= 1 + ratio(tuning::kClusterPercent, 100) +
            ratio(tiling.splits * tiling.rows(), tuning::kCostlyStates);
  }

  // A thread's set-up costs the same however few bytes it then handles.
  const int64_t threads = tiling.threads_for_short_rows > 0 ? tiling.threads_for_short_rows
                                                            : tiling.group_threads * tiling.rows();
  time *= 1 + ratio(tuning::kThreadCost * threads, tiling.bytes(work));

  // An SM needs several resident blocks, so that some load while others compute.
  const int64_t with_slack = tiling.bytes(work) + tiling.bytes(work) / 16;
  const int64_t together = std::max<int64_t>(limits.shared_bytes / with_slack, 1);
  time *= 1 + ratio(1, together * together);
  // With fewer blocks than SMs, part of the GPU is idle.
  time *= std::max(1.0, ratio(limits.sm_count, tiling.row_tiles(axes) * tiling.splits));
  return time + ratio(tiling.uses_scratch ? limits.sm_count * tuning::kScratchCostPerSm : 0,
                      work.geometry.count() * size);
}

}  // namespace csl::detail

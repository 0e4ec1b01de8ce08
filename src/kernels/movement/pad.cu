// Dispatch for pad. Negative amounts crop the input first. The rest is a copy if nothing is added,
// a fill if nothing of the input is left, and otherwise a PadPlan for the runs or the walk kernel.

#include "csl/ops/pad.hpp"

#include "csl/engine/core/argument_list.hpp"
#include "engine/core/build.cuh"
#include "engine/movement/pad_planner.hpp"
#include "engine/movement/runs.cuh"
#include "engine/movement/walk.cuh"
#include "kernels/movement/copy.hpp"
#include "kernels/movement/fill.hpp"

namespace csl::detail {
namespace {

constexpr const char* kOp = "pad";

/// Checks the amounts of padding against the shapes, and returns the view of `x` that is left after
/// the negative amounts have cropped it.
AnyView crop(const AnySpan& out, const AnyView& x, const Dims& before, const Dims& after) {
  require_one_per_axis(kOp, "before", before, x.shape());
  require_one_per_axis(kOp, "after", after, x.shape());
  Dims offsets = x.shape();
  Dims kept = x.shape();
  Dims padded = x.shape();
  for (int axis = 0; axis < x.rank(); ++axis) {
    const std::int64_t extent = x.shape()[axis];
    offsets[axis] = -clamped<std::int64_t>(before[axis], -extent, 0);
    kept[axis] = greater<std::int64_t>(
        extent + clamped<std::int64_t>(after[axis], -extent, 0) - offsets[axis], 0);
    if (__builtin_add_overflow(before[axis], after[axis], &padded[axis]) ||
        __builtin_add_overflow(padded[axis], extent, &padded[axis])) {
      fail(ErrorCode::invalid_argument, kOp, "before ", before, " and after ", after,
           " add up to more than an extent can hold");
    }
    if (padded[axis] < 0) {
      fail(ErrorCode::invalid_argument, kOp, "before ", before, " and after ", after,
           " crop more than shape ", x.shape(), " holds");
    }
  }
  require_output_shape(kOp, out.shape(), padded);
  return x.window(offsets, kept);
}

template <class Index>
void launch_pad(Executor executor, const PadPlanner<Index>& planner) {
  const Target target = find_target<kBuiltBackends>(kOp, executor);
  planner.for_each_plan(target.limits, [&](const PadPlan<Index>& plan) {
    if (const int axis = planner.axis_of_runs(); axis >= 0) {
      dispatch_size<2>(planner.element_size(), [&](auto size) {
        RunKernel<size(), PadPlan<Index>> body;
        body.plan.locator = plan;
        body.plan.follow(axis, plan.axes[axis].output_stride);
        launch<kBuiltBackends>(target, body);
      });
    } else {
      dispatch_size<kChunkBytes>(planner.element_size(), [&](auto size) {
        launch<kBuiltBackends>(target, WalkKernel<size(), PadPlan<Index>>{plan});
      });
    }
  });
}

/// Pads an `x` that is already cropped, so negative entries of `before` count as 0.
void run_pad(Executor executor, const AnySpan& out, const AnyView& x, Dims before, PadMode mode,
             Scalar value) {
  ArgumentList arguments(kOp, executor);
  arguments.write({"output"}, operand_of(out));
  arguments.read({"input"}, operand_of(x));
  for (int axis = 0; axis < x.rank(); ++axis) {
    before[axis] = greater<std::int64_t>(before[axis], 0);
  }
  const bool small = fits_small_index(operand_of(out)) && fits_small_index(operand_of(x));
  const std::uint64_t constant = bit_pattern(out.dtype(), value);
  if (small) {
    launch_pad<std::int32_t>(executor, {operand_of(out), operand_of(x), before, mode, constant});
  } else {
    launch_pad<std::int64_t>(executor, {operand_of(out), operand_of(x), before, mode, constant});
  }
}

}  // namespace
}  // namespace csl::detail

void csl::pad(Executor executor, const AnySpan& out, const AnyView& x, const Dims& before,
              const Dims& after, PadMode mode, Scalar value) {
  using detail::kOp;
  if (mode > PadMode::wrap) {
    detail::fail(ErrorCode::invalid_argument, kOp, "no such mode: ", static_cast<int>(mode));
  }
  detail::require_dtype(kOp, {"input"}, x.dtype(), {"output"}, out.dtype());
  const AnyView kept = detail::crop(out, x, before, after);
  if (kept.shape() == out.shape()) {
    detail::copy_as(kOp, executor, out, kept);
  } else if (!kept.empty()) {
    detail::run_pad(executor, out, kept, before, mode, value);
  } else if (mode == PadMode::constant || out.empty()) {
    detail::fill_as(kOp, executor, out, value);
  } else {
    detail::fail(ErrorCode::invalid_argument, kOp, "the input, of shape ", kept.shape(),
                 ", has no element to pad with");
  }
}

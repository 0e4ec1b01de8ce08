#include "csl/engine/core/validate.hpp"
#include "csl/ops/norm.hpp"
#include "engine/core/arguments.hpp"
#include "engine/rows/lrn_kernel.cuh"
#include "engine/rows/row_call.hpp"
#include "engine/rows/row_planner.hpp"
#include "engine/windows/lrn_op.cuh"
#include "engine/windows/window_kernel.cuh"

namespace csl::detail {
namespace {

/// Runs LRN on LrnKernel. Returns false, and launches nothing, if the size, the formula or the
/// number of channels does not suit that kernel.
template <class T>
bool run_in_rows(const WindowCall& call, const LrnFormula<T>& formula) {
  const int reach = call.y.taps / 2;
  if (call.y.taps % 2 == 0 || reach < 1 || reach > kMaxLrnReach ||
      !(kNeedsScaling<T> || formula.always_holds_for_f16(call.y.taps))) {
    return false;
  }
  const AnySpan no_scratch;
  RowCall rows{call.op,   call.executor, RowCall::Result::elements,
               call.out,  call.in,       AxisSet().set(call.y_axis),
               no_scratch};
  // The window kernel cannot work in place, and what lrn accepts must not depend on the kernel.
  rows.allows_in_place = false;
  std::optional<RowWork> work = rows.validate(1);
  bool fits = false;
  if (work) {
    work->is_in_stretches = true;
    Target target = find_target<kBuiltBackends>(call.op, call.executor);
    target.limits.cluster_blocks = 1;
    plan_rows(*work, target.limits, [&](const RowPlanBody& plan) {
      fits = plan.steps == 1;
      if (fits) {
        launch<kBuiltBackends>(target, LrnKernel<T>{{{plan}, {formula, reach}}});
      }
    });
  }
  return fits;
}

}  // namespace
}  // namespace csl::detail

void csl::lrn(Executor executor, const AnySpan& out, const AnyView& x, std::int64_t size,
              double alpha, double beta, double bias) {
  const char* const op = "lrn";
  detail::WindowAxis channels;
  channels.extent = detail::require_coordinate(op, "the number of channels",
                                               x.shape()[detail::resolve_axis(op, 1, x.rank())], 0);
  channels.taps = detail::require_coordinate(op, "the size", size, 1);
  channels.origin.whole = -((channels.taps - 1) / 2);
  detail::require_not_negative(op, "alpha", alpha);
  detail::require_not_negative(op, "the bias", bias);
  detail::require_dtype(op, {"input"}, x.dtype(), {"output"}, out.dtype());
  detail::require_output_shape(op, out.shape(), x.shape());
  const detail::WindowCall call{op, executor, out, x, 1, -1, channels, {}};
  detail::dispatch_built(op, FloatTypes{}, x.dtype(), [&](auto tag) {
    using T = typename decltype(tag)::type;
    const detail::LrnFormula<T> formula(alpha / channels.taps, -beta, bias);
    if (!detail::run_in_rows(call, formula)) {
      run_windows(call, detail::LrnOp<T>{formula});
    }
  });
}

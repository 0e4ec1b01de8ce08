#include "csl/engine/core/validate.hpp"
#include "csl/ops/norm.hpp"
#include "engine/core/arguments.hpp"
#include "engine/rows/norm_ops.cuh"
#include "engine/rows/run_rows.cuh"
#include "kernels/rows/as_chain.hpp"

namespace csl {
namespace {

using detail::RowCall;
constexpr auto kElements = RowCall::Result::elements;

template <bool kAddsResidual = false>
void run(const RowCall& call, double epsilon, bool adds_after_root = false) {
  detail::require_not_negative(call.op, "epsilon", epsilon);
  if (!adds_after_root && !call.has_one_float_dtype()) {
    run_as_chain(call, [&](Chain& chain) { chain.layer_norm(epsilon, first_axis(call)); });
    return;
  }
  detail::dispatch_built(call.op, FloatTypes{}, call.x.dtype(), [&](auto tag) {
    using T = typename decltype(tag)::type;
    run_rows(call,
             detail::StandardiseOp<T, kAddsResidual>{
                 detail::scaled_epsilon<T>(epsilon, adds_after_root ? 1 : 2), adds_after_root});
  });
}

/// Splits the channel axis into [groups, channels in a group], so that each group of each sample is
/// a row.
void run_groups(const char* op, Executor executor, const AnySpan& out, const AnyView& x,
                std::int64_t groups, const AnyView& weight, const AnyView& bias, double epsilon,
                const AnySpan& scratch) {
  const std::int64_t channels = x.shape()[detail::resolve_axis(op, 1, x.rank())];
  if (groups < 1 || channels % groups != 0) {
    detail::fail(ErrorCode::invalid_argument, op, "the channels of shape ", x.shape(),
                 " do not divide into ", groups, " groups");
  }
  detail::require_output_shape(op, out.shape(), x.shape());
  detail::require_spare_axis(op, x.shape());
  const auto grouped = [&](const auto& view, int axis) {
    Dims shape = view.shape();
    shape[axis] = groups;
    shape.insert(axis + 1, channels / groups);
    return view.reshaped(shape);
  };
  const auto per_channel = [&](const char* name, const AnyView& values) {
    if (detail::is_absent(values)) {
      return values;
    }
    const AnyView along = detail::along_axis(op, name, values, x, 1);
    return along.rank() == 0 ? along : grouped(along, 0);
  };
  const AnyView weights = per_channel("weight", weight);
  const AnyView biases = per_channel("bias", bias);
  run({op, executor, kElements, grouped(out, 1), grouped(x, 1),
       detail::trailing_axes(op, 2, x.rank() + 1), scratch, &weights, &biases},
      epsilon);
}

}  // namespace

void layer_norm(Executor executor, const AnySpan& out, const AnyView& x, const AnyView& weight,
                const AnyView& bias, double epsilon, Axis axis, const AnySpan& scratch) {
  const char* const op = "layer_norm";
  run({op, executor, kElements, out, x, detail::trailing_axes(op, axis, x.rank()), scratch, &weight,
       &bias},
      epsilon);
}

void add_layer_norm(Executor executor, const AnySpan& out, const AnySpan& sum, const AnyView& x,
                    const AnyView& residual, const AnyView& weight, const AnyView& bias,
                    double epsilon, Axis axis, const AnySpan& scratch) {
  const char* const op = "add_layer_norm";
  run<true>({op, executor, kElements, out, x, detail::trailing_axes(op, axis, x.rank()), scratch,
             &weight, &bias, &residual, &sum},
            epsilon);
}

void group_norm(Executor executor, const AnySpan& out, const AnyView& x, std::int64_t groups,
                const AnyView& weight, const AnyView& bias, double epsilon,
                const AnySpan& scratch) {
  run_groups("group_norm", executor, out, x, groups, weight, bias, epsilon, scratch);
}

void instance_norm(Executor executor, const AnySpan& out, const AnyView& x, const AnyView& weight,
                   const AnyView& bias, double epsilon, const AnySpan& scratch) {
  const std::int64_t groups = x.rank() > 1 ? detail::greater<std::int64_t>(x.shape()[1], 1) : 1;
  run_groups("instance_norm", executor, out, x, groups, weight, bias, epsilon, scratch);
}

void mean_variance_norm(Executor executor, const AnySpan& out, const AnyView& x, const Dims& axes,
                        double epsilon, const AnySpan& scratch) {
  const char* const op = "mean_variance_norm";
  run({op, executor, kElements, out, x, detail::resolve_axes(op, axes, x.rank()), scratch}, epsilon,
      /*adds_after_root=*/true);
}

}  // namespace csl

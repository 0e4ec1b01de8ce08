#include "csl/ops/reduce.hpp"

#include "engine/rows/reduce_ops.cuh"
#include "engine/rows/run_rows.cuh"
#include "kernels/movement/fill.hpp"
#include "kernels/rows/as_chain.hpp"

namespace csl {
namespace {

using detail::RowCall;
constexpr auto kValue = RowCall::Result::value;
constexpr auto kPosition = RowCall::Result::position;

using Step = Chain& (Chain::*)(const Dims&);

/// If the input has no elements, the output is filled with `of_nothing`.
void reduce_as_chain(const RowCall& call, Step step, double of_nothing) {
  Dims axes;
  for (int axis = 0; axis < call.x.rank(); ++axis) {
    if (call.axes[axis]) {
      axes.push_back(axis);
    }
  }
  if (!run_as_chain(call, [&](Chain& chain) { (chain.*step)(axes); })) {
    // As a bool, -inf would be true.
    const bool is_false = call.out.dtype() == DType::boolean && !(of_nothing > 0);
    detail::fill_as(call.op, call.executor, call.out, is_false ? 0 : of_nothing);
  }
}

/// The same with `Op<T>(parameter)`, if that takes the call's dtypes.
template <template <class> class Op>
void reduce(const RowCall& call, Step step, double parameter, double of_nothing) {
  if (!call.has_one_float_dtype() || call.x.empty()) {
    reduce_as_chain(call, step, of_nothing);
    return;
  }
  detail::dispatch_built(call.op, FloatTypes{}, call.x.dtype(), [&](auto tag) {
    run_rows(call, Op<typename decltype(tag)::type>(parameter));
  });
}

void average(const RowCall& call) {
  reduce<detail::SumOp>(call, &Chain::reduce_mean, static_cast<double>(call.row_length()), NAN);
}

void find_extreme(const RowCall& call, double sign) {
  reduce<detail::ExtremeOp>(call, sign > 0 ? &Chain::reduce_max : &Chain::reduce_min, sign,
                            -sign * INFINITY);
}

void find_position(const RowCall& call, double sign) {
  detail::dispatch_built(call.op, FloatTypes{}, call.x.dtype(), [&](auto tag) {
    using T = typename decltype(tag)::type;
    run_rows(call, detail::ExtremePositionOp<T>{static_cast<Wide<T>>(sign),
                                                call.out.dtype() == DType::i64});
  });
}

RowCall over(const char* op, Executor executor, RowCall::Result result, const AnySpan& out,
             const AnyView& x, const Dims& axes, const AnySpan& scratch) {
  return {op, executor, result, out, x, detail::resolve_axes(op, axes, x.rank()), scratch};
}

RowCall over_planes(const char* op, Executor executor, const AnySpan& out, const AnyView& x,
                    const AnySpan& scratch) {
  return {op, executor, kValue, out, x, detail::trailing_axes(op, 2, x.rank()), scratch};
}

}  // namespace

void reduce_sum(Executor executor, const AnySpan& out, const AnyView& x, const Dims& axes,
                const AnySpan& scratch) {
  reduce<detail::SumOp>(over("reduce_sum", executor, kValue, out, x, axes, scratch),
                        &Chain::reduce_sum, 1, 0);
}

void reduce_mean(Executor executor, const AnySpan& out, const AnyView& x, const Dims& axes,
                 const AnySpan& scratch) {
  average(over("reduce_mean", executor, kValue, out, x, axes, scratch));
}

void reduce_max(Executor executor, const AnySpan& out, const AnyView& x, const Dims& axes,
                const AnySpan& scratch) {
  find_extreme(over("reduce_max", executor, kValue, out, x, axes, scratch), 1);
}

void reduce_min(Executor executor, const AnySpan& out, const AnyView& x, const Dims& axes,
                const AnySpan& scratch) {
  find_extreme(over("reduce_min", executor, kValue, out, x, axes, scratch), -1);
}

void reduce_prod(Executor executor, const AnySpan& out, const AnyView& x, const Dims& axes,
                 const AnySpan& scratch) {
  reduce_as_chain(over("reduce_prod", executor, kValue, out, x, axes, scratch), &Chain::reduce_prod,
                  1);
}

void reduce_sum_square(Executor executor, const AnySpan& out, const AnyView& x, const Dims& axes,
                       const AnySpan& scratch) {
  reduce_as_chain(over("reduce_sum_square", executor, kValue, out, x, axes, scratch),
                  &Chain::reduce_sum_square, 0);
}

void reduce_log_sum_exp(Executor executor, const AnySpan& out, const AnyView& x, const Dims& axes,
                        const AnySpan& scratch) {
  reduce_as_chain(over("reduce_log_sum_exp", executor, kValue, out, x, axes, scratch),
                  &Chain::reduce_log_sum_exp, -INFINITY);
}

void argmax(Executor executor, const AnySpan& out, const AnyView& x, const Dims& axes,
            const AnySpan& scratch) {
  find_position(over("argmax", executor, kPosition, out, x, axes, scratch), 1);
}

void argmin(Executor executor, const AnySpan& out, const AnyView& x, const Dims& axes,
            const AnySpan& scratch) {
  find_position(over("argmin", executor, kPosition, out, x, axes, scratch), -1);
}

void global_avg_pool(Executor executor, const AnySpan& out, const AnyView& x,
                     const AnySpan& scratch) {
  average(over_planes("global_avg_pool", executor, out, x, scratch));
}

void global_max_pool(Executor executor, const AnySpan& out, const AnyView& x,
                     const AnySpan& scratch) {
  find_extreme(over_planes("global_max_pool", executor, out, x, scratch), 1);
}

}  // namespace csl

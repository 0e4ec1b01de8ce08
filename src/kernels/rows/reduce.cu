#include "csl/ops/reduce.hpp"

#include "engine/rows/reduce_ops.cuh"
#include "engine/rows/run_rows.cuh"
#include "kernels/movement/fill.hpp"

namespace csl {
namespace {

using detail::RowCall;
constexpr auto kValue = RowCall::Result::value;
constexpr auto kPosition = RowCall::Result::position;

/// Runs `Op<T>(parameter)`. If the input has no elements, the output is filled with `of_nothing`.
template <template <class> class Op>
void reduce(const RowCall& call, double parameter, double of_nothing) {
  detail::dispatch_built(call.op, FloatTypes{}, call.x.dtype(), [&](auto tag) {
    using T = typename decltype(tag)::type;
    if (!run_rows(call, Op<T>(parameter))) {
      detail::fill_as(call.op, call.executor, call.out, of_nothing);
    }
  });
}

void average(const RowCall& call) {
  reduce<detail::SumOp>(call, static_cast<double>(call.row_length()), NAN);
}

void find_extreme(const RowCall& call, double sign) {
  reduce<detail::ExtremeOp>(call, sign, -sign * INFINITY);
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
  reduce<detail::SumOp>(over("reduce_sum", executor, kValue, out, x, axes, scratch), 1, 0);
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

#include "csl/ops/norm.hpp"
#include "engine/core/arguments.hpp"
#include "engine/rows/norm_ops.cuh"
#include "engine/rows/run_rows.cuh"
#include "kernels/rows/as_chain.hpp"

namespace csl {
namespace {

using detail::Magnitude;
using detail::RowCall;
constexpr auto kElements = RowCall::Result::elements;

template <bool kAddsResidual = false>
void run(const RowCall& call, Magnitude magnitude, double epsilon) {
  detail::require_not_negative(call.op, "epsilon", epsilon);
  if (magnitude == Magnitude::root_mean_square && !call.has_one_float_dtype()) {
    run_as_chain(call, [&](Chain& chain) { chain.rms_norm(epsilon, first_axis(call)); });
    return;
  }
  detail::dispatch_built(call.op, FloatTypes{}, call.x.dtype(), [&](auto tag) {
    using T = typename decltype(tag)::type;
    run_rows(call, detail::RescaleOp<T, kAddsResidual>{
                       magnitude,
                       detail::scaled_epsilon<T>(epsilon,
                                                 magnitude == Magnitude::root_mean_square ? 2 : 1),
                       1 / static_cast<Wide<T>>(call.row_length())});
  });
}

void normalize(const char* op, Executor executor, const AnySpan& out, const AnyView& x, Axis axis,
               const AnySpan& scratch, Magnitude magnitude, double epsilon) {
  run({op, executor, kElements, out, x, detail::resolve_axes(op, {std::int64_t{axis}}, x.rank()),
       scratch},
      magnitude, epsilon);
}

}  // namespace

void rms_norm(Executor executor, const AnySpan& out, const AnyView& x, const AnyView& weight,
              double epsilon, Axis axis, const AnySpan& scratch) {
  const char* const op = "rms_norm";
  run({op, executor, kElements, out, x, detail::trailing_axes(op, axis, x.rank()), scratch,
       &weight},
      Magnitude::root_mean_square, epsilon);
}

void add_rms_norm(Executor executor, const AnySpan& out, const AnySpan& sum, const AnyView& x,
                  const AnyView& residual, const AnyView& weight, double epsilon, Axis axis,
                  const AnySpan& scratch) {
  const char* const op = "add_rms_norm";
  run<true>({op, executor, kElements, out, x, detail::trailing_axes(op, axis, x.rank()), scratch,
             &weight, nullptr, &residual, &sum},
            Magnitude::root_mean_square, epsilon);
}

void l1_normalize(Executor executor, const AnySpan& out, const AnyView& x, Axis axis,
                  double epsilon, const AnySpan& scratch) {
  normalize("l1_normalize", executor, out, x, axis, scratch, Magnitude::l1, epsilon);
}

void l2_normalize(Executor executor, const AnySpan& out, const AnyView& x, Axis axis,
                  double epsilon, const AnySpan& scratch) {
  normalize("l2_normalize", executor, out, x, axis, scratch, Magnitude::l2, epsilon);
}

}  // namespace csl

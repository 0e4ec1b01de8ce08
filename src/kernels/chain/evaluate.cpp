#include "kernels/chain/evaluate.hpp"

void csl::evaluate(Executor executor, const AnySpan& out, const Chain& chain) {
  using detail::Arithmetic;
  if (!detail::suits_elementwise_engine(chain)) {
    detail::evaluate_rows(detail::kEvaluate, executor, out, chain);
    return;
  }
  const Arithmetic arithmetic = detail::choose_arithmetic(out.dtype(), chain);
  if (arithmetic == Arithmetic::f32) {
    detail::evaluate_in_f32(executor, out, chain);
  } else if (arithmetic == Arithmetic::f64) {
    detail::evaluate_in_f64(executor, out, chain);
  } else {
    detail::evaluate_exactly(arithmetic, executor, out, chain);
  }
}

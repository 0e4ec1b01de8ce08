#include "float_op.cuh"

void csl::mul(Executor executor, const AnySpan& out, const AnyView& a, const AnyView& b) {
  detail::FloatOp("mul", executor, out, a, b).run<fn::Mul>();
}

#include "float_op.cuh"

void csl::abs(Executor executor, const AnySpan& out, const AnyView& x) {
  detail::FloatOp("abs", executor, out, x).run<fn::Abs>();
}

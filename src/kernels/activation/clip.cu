#include "float_op.cuh"

void csl::clip(Executor executor, const AnySpan& out, const AnyView& x, double lo, double hi) {
  detail::FloatOp("clip", executor, out, x).run<fn::Clip>(lo, hi);
}

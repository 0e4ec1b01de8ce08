#include "float_op.cuh"

void csl::min(Executor executor, const AnySpan& out, const AnyView& a, const AnyView& b) {
  detail::FloatOp("min", executor, out, a, b).run<fn::Min>();
}

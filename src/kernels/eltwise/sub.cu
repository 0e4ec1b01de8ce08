#include "float_op.cuh"

void csl::sub(Executor executor, const AnySpan& out, const AnyView& a, const AnyView& b) {
  detail::FloatOp("sub", executor, out, a, b).run<fn::Sub>();
}

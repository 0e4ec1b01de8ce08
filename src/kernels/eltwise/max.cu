#include "float_op.cuh"

void csl::max(Executor executor, const AnySpan& out, const AnyView& a, const AnyView& b) {
  detail::FloatOp("max", executor, out, a, b).run<fn::Max>();
}

#include "float_op.cuh"

void csl::add(Executor executor, const AnySpan& out, const AnyView& a, const AnyView& b) {
  detail::FloatOp("add", executor, out, a, b).run<fn::Add>();
}

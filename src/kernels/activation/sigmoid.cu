#include "float_op.cuh"

void csl::sigmoid(Executor executor, const AnySpan& out, const AnyView& x) {
  detail::FloatOp("sigmoid", executor, out, x).run<fn::Sigmoid>();
}

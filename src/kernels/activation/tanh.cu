#include "float_op.cuh"

void csl::tanh(Executor executor, const AnySpan& out, const AnyView& x) {
  detail::FloatOp("tanh", executor, out, x).run<fn::Tanh>();
}

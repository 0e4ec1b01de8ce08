#include "float_op.cuh"

void csl::relu(Executor executor, const AnySpan& out, const AnyView& x) {
  detail::FloatOp("relu", executor, out, x).run<fn::Relu>();
}

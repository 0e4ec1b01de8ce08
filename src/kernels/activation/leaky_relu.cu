#include "float_op.cuh"

void csl::leaky_relu(Executor executor, const AnySpan& out, const AnyView& x, double slope) {
  detail::FloatOp("leaky_relu", executor, out, x).run<fn::LeakyRelu>(slope);
}

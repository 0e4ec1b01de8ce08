#include "float_op.cuh"

void csl::elu(Executor executor, const AnySpan& out, const AnyView& x, double alpha) {
  detail::FloatOp("elu", executor, out, x).run<fn::Elu>(alpha);
}

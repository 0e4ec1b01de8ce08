#include "float_op.cuh"

void csl::softplus(Executor executor, const AnySpan& out, const AnyView& x) {
  detail::FloatOp("softplus", executor, out, x).run<fn::Softplus>();
}

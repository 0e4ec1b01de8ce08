#include "float_op.cuh"

void csl::axpby(Executor executor, const AnySpan& out, const AnyView& x, const AnyView& y, double a,
                double b) {
  detail::FloatOp("axpby", executor, out, x, y).run<fn::Axpby>(a, b);
}

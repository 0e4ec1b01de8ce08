#include "float_op.cuh"

void csl::power(Executor executor, const AnySpan& out, const AnyView& x, double exponent,
                double scale, double shift) {
  detail::FloatOp("power", executor, out, x).run<fn::Power>(exponent, scale, shift);
}

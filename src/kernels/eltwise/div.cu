#include "float_op.cuh"

void csl::div(Executor executor, const AnySpan& out, const AnyView& a, const AnyView& b) {
  detail::FloatOp("div", executor, out, a, b).run<fn::Div>();
}

#include "float_op.cuh"

void csl::prelu(Executor executor, const AnySpan& out, const AnyView& x, const AnyView& slope) {
  detail::FloatOp("prelu", executor, out, x, slope).run<fn::Prelu>();
}

void csl::prelu(Executor executor, const AnySpan& out, const AnyView& x, const AnyView& slope,
                int axis) {
  axis = detail::resolve_axis("prelu", axis, x.rank());
  if (slope.shape() != Dims{x.shape()[axis]} && slope.shape() != Dims{1}) {
    detail::fail(ErrorCode::shape_mismatch, "prelu", "the slope has shape ", slope.shape(),
                 ", not one value per index of axis ", axis, " of ", x.shape());
  }
  Dims shape = Dims::filled(x.rank() - axis, 1);
  shape[0] = slope.size();
  prelu(executor, out, x, slope.reshaped(shape));
}

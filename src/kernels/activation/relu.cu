#include "engine/elementwise/family.cuh"

namespace csl {
namespace {

struct Ops : detail::Family<Ops, detail::Unary<NumberTypes, fn::Relu, fn::Clip>,
                            detail::Unary<FloatTypes, fn::LeakyRelu>> {};

}  // namespace

void relu(Executor executor, const AnySpan& out, const AnyView& x) {
  Ops::run<fn::Relu>("relu", executor, out, x);
}

void leaky_relu(Executor executor, const AnySpan& out, const AnyView& x, double slope) {
  Ops::run<fn::LeakyRelu>("leaky_relu", executor, out, x, slope);
}

void clip(Executor executor, const AnySpan& out, const AnyView& x, Scalar lo, Scalar hi) {
  if (detail::is_integer(x.dtype())) {
    detail::require_whole("clip", "lo", x.dtype(), lo);
    detail::require_whole("clip", "hi", x.dtype(), hi);
  }
  Ops::run<fn::Clip>("clip", executor, out, x, lo, hi);
}

}  // namespace csl

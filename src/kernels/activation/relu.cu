#include "engine/elementwise/family.cuh"

namespace csl {
namespace {

struct ReluOps : detail::Family<ReluOps, detail::Unary<NumberTypes, fn::Relu, fn::Clip>,
                                detail::Unary<FloatTypes, fn::LeakyRelu>> {};

}  // namespace

void relu(Executor executor, const AnySpan& out, const AnyView& x) {
  ReluOps::run<fn::Relu>("relu", executor, out, x);
}

void leaky_relu(Executor executor, const AnySpan& out, const AnyView& x, double slope) {
  ReluOps::run<fn::LeakyRelu>("leaky_relu", executor, out, x, slope);
}

void clip(Executor executor, const AnySpan& out, const AnyView& x, Scalar lo, Scalar hi) {
  if (detail::is_integer(x.dtype())) {
    detail::require_whole("clip", "lo", x.dtype(), lo);
    detail::require_whole("clip", "hi", x.dtype(), hi);
  }
  ReluOps::run<fn::Clip>("clip", executor, out, x, lo, hi);
}

}  // namespace csl

#include "engine/elementwise/family.cuh"

namespace csl {
namespace {

struct Ops : detail::Family<Ops, detail::Unary<FloatTypes, fn::Hardswish, fn::Hardsigmoid,
                                               fn::ThresholdedRelu, fn::Shrink>> {};

}  // namespace

void hardswish(Executor executor, const AnySpan& out, const AnyView& x) {
  Ops::run<fn::Hardswish>("hardswish", executor, out, x);
}

void hardsigmoid(Executor executor, const AnySpan& out, const AnyView& x, double alpha,
                 double beta) {
  Ops::run<fn::Hardsigmoid>("hardsigmoid", executor, out, x, alpha, beta);
}

void thresholded_relu(Executor executor, const AnySpan& out, const AnyView& x, double alpha) {
  Ops::run<fn::ThresholdedRelu>("thresholded_relu", executor, out, x, alpha);
}

void shrink(Executor executor, const AnySpan& out, const AnyView& x, double lambda, double bias) {
  Ops::run<fn::Shrink>("shrink", executor, out, x, lambda, bias);
}

}  // namespace csl

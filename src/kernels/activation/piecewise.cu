#include "engine/elementwise/family.cuh"

namespace csl {
namespace {

struct PiecewiseOps
    : detail::Family<PiecewiseOps, detail::Unary<FloatTypes, fn::Hardswish, fn::Hardsigmoid,
                                                 fn::ThresholdedRelu, fn::Shrink>> {};

}  // namespace

void hardswish(Executor executor, const AnySpan& out, const AnyView& x) {
  PiecewiseOps::run<fn::Hardswish>("hardswish", executor, out, x);
}

void hardsigmoid(Executor executor, const AnySpan& out, const AnyView& x, double alpha,
                 double beta) {
  PiecewiseOps::run<fn::Hardsigmoid>("hardsigmoid", executor, out, x, alpha, beta);
}

void thresholded_relu(Executor executor, const AnySpan& out, const AnyView& x, double alpha) {
  PiecewiseOps::run<fn::ThresholdedRelu>("thresholded_relu", executor, out, x, alpha);
}

void shrink(Executor executor, const AnySpan& out, const AnyView& x, double lambda, double bias) {
  PiecewiseOps::run<fn::Shrink>("shrink", executor, out, x, lambda, bias);
}

}  // namespace csl

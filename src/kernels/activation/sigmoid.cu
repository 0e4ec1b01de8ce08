#include "engine/elementwise/family.cuh"

namespace csl {
namespace {

struct SigmoidOps
    : detail::Family<SigmoidOps,
                     detail::Unary<FloatTypes, fn::Sigmoid, fn::Tanh, fn::Silu, fn::Softsign>> {};

}  // namespace

void sigmoid(Executor executor, const AnySpan& out, const AnyView& x) {
  SigmoidOps::run<fn::Sigmoid>("sigmoid", executor, out, x);
}

void tanh(Executor executor, const AnySpan& out, const AnyView& x) {
  SigmoidOps::run<fn::Tanh>("tanh", executor, out, x);
}

void silu(Executor executor, const AnySpan& out, const AnyView& x) {
  SigmoidOps::run<fn::Silu>("silu", executor, out, x);
}

void softsign(Executor executor, const AnySpan& out, const AnyView& x) {
  SigmoidOps::run<fn::Softsign>("softsign", executor, out, x);
}

}  // namespace csl

#include "engine/elementwise/family.cuh"

namespace csl {
namespace {

struct Ops
    : detail::Family<Ops,
                     detail::Unary<FloatTypes, fn::Sigmoid, fn::Tanh, fn::Silu, fn::Softsign>> {};

}  // namespace

void sigmoid(Executor executor, const AnySpan& out, const AnyView& x) {
  Ops::run<fn::Sigmoid>("sigmoid", executor, out, x);
}

void tanh(Executor executor, const AnySpan& out, const AnyView& x) {
  Ops::run<fn::Tanh>("tanh", executor, out, x);
}

void silu(Executor executor, const AnySpan& out, const AnyView& x) {
  Ops::run<fn::Silu>("silu", executor, out, x);
}

void softsign(Executor executor, const AnySpan& out, const AnyView& x) {
  Ops::run<fn::Softsign>("softsign", executor, out, x);
}

}  // namespace csl

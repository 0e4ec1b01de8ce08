#include "engine/elementwise/family.cuh"

namespace csl {
namespace {

struct Ops : detail::Family<Ops, detail::Unary<FloatTypes, fn::Softplus, fn::Mish>> {};

}  // namespace

void softplus(Executor executor, const AnySpan& out, const AnyView& x) {
  Ops::run<fn::Softplus>("softplus", executor, out, x);
}

void mish(Executor executor, const AnySpan& out, const AnyView& x) {
  Ops::run<fn::Mish>("mish", executor, out, x);
}

}  // namespace csl

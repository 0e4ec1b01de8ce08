#include "engine/elementwise/family.cuh"

namespace csl {
namespace {

struct HyperbolicOps
    : detail::Family<HyperbolicOps, detail::Unary<FloatTypes, fn::Sinh, fn::Cosh, fn::Asinh,
                                                  fn::Acosh, fn::Atanh>> {};

}  // namespace

void sinh(Executor executor, const AnySpan& out, const AnyView& x) {
  HyperbolicOps::run<fn::Sinh>("sinh", executor, out, x);
}

void cosh(Executor executor, const AnySpan& out, const AnyView& x) {
  HyperbolicOps::run<fn::Cosh>("cosh", executor, out, x);
}

void asinh(Executor executor, const AnySpan& out, const AnyView& x) {
  HyperbolicOps::run<fn::Asinh>("asinh", executor, out, x);
}

void acosh(Executor executor, const AnySpan& out, const AnyView& x) {
  HyperbolicOps::run<fn::Acosh>("acosh", executor, out, x);
}

void atanh(Executor executor, const AnySpan& out, const AnyView& x) {
  HyperbolicOps::run<fn::Atanh>("atanh", executor, out, x);
}

}  // namespace csl

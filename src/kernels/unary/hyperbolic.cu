#include "engine/elementwise/family.cuh"

namespace csl {
namespace {

struct Ops
    : detail::Family<
          Ops, detail::Unary<FloatTypes, fn::Sinh, fn::Cosh, fn::Asinh, fn::Acosh, fn::Atanh>> {};

}  // namespace

void sinh(Executor executor, const AnySpan& out, const AnyView& x) {
  Ops::run<fn::Sinh>("sinh", executor, out, x);
}

void cosh(Executor executor, const AnySpan& out, const AnyView& x) {
  Ops::run<fn::Cosh>("cosh", executor, out, x);
}

void asinh(Executor executor, const AnySpan& out, const AnyView& x) {
  Ops::run<fn::Asinh>("asinh", executor, out, x);
}

void acosh(Executor executor, const AnySpan& out, const AnyView& x) {
  Ops::run<fn::Acosh>("acosh", executor, out, x);
}

void atanh(Executor executor, const AnySpan& out, const AnyView& x) {
  Ops::run<fn::Atanh>("atanh", executor, out, x);
}

}  // namespace csl

#include "engine/elementwise/family.cuh"

namespace csl {
namespace {

struct Ops : detail::Family<Ops, detail::Unary<FloatTypes, fn::Asin, fn::Acos, fn::Atan>> {};

}  // namespace

void asin(Executor executor, const AnySpan& out, const AnyView& x) {
  Ops::run<fn::Asin>("asin", executor, out, x);
}

void acos(Executor executor, const AnySpan& out, const AnyView& x) {
  Ops::run<fn::Acos>("acos", executor, out, x);
}

void atan(Executor executor, const AnySpan& out, const AnyView& x) {
  Ops::run<fn::Atan>("atan", executor, out, x);
}

}  // namespace csl

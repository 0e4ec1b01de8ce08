#include "engine/elementwise/family.cuh"

namespace csl {
namespace {

struct ClassifyOps : detail::Family<ClassifyOps, detail::Unary<FloatTypes, fn::IsNan, fn::IsInf>> {
};

}  // namespace

void isnan(Executor executor, const AnySpan& out, const AnyView& x) {
  ClassifyOps::run<fn::IsNan>("isnan", executor, out, x);
}

void isinf(Executor executor, const AnySpan& out, const AnyView& x, bool negative, bool positive) {
  ClassifyOps::run<fn::IsInf>("isinf", executor, out, x, negative, positive);
}

}  // namespace csl

#include "engine/elementwise/family.cuh"

namespace csl {
namespace {

struct InverseCircularOps
    : detail::Family<InverseCircularOps, detail::Unary<FloatTypes, fn::Asin, fn::Acos, fn::Atan>> {
};

}  // namespace

void asin(Executor executor, const AnySpan& out, const AnyView& x) {
  InverseCircularOps::run<fn::Asin>("asin", executor, out, x);
}

void acos(Executor executor, const AnySpan& out, const AnyView& x) {
  InverseCircularOps::run<fn::Acos>("acos", executor, out, x);
}

void atan(Executor executor, const AnySpan& out, const AnyView& x) {
  InverseCircularOps::run<fn::Atan>("atan", executor, out, x);
}

}  // namespace csl

#include "engine/elementwise/family.cuh"

namespace csl {
namespace {

struct CircularOps
    : detail::Family<CircularOps, detail::Unary<FloatTypes, fn::Sin, fn::Cos, fn::Tan>> {};

}  // namespace

void sin(Executor executor, const AnySpan& out, const AnyView& x) {
  CircularOps::run<fn::Sin>("sin", executor, out, x);
}

void cos(Executor executor, const AnySpan& out, const AnyView& x) {
  CircularOps::run<fn::Cos>("cos", executor, out, x);
}

void tan(Executor executor, const AnySpan& out, const AnyView& x) {
  CircularOps::run<fn::Tan>("tan", executor, out, x);
}

}  // namespace csl

#include "engine/elementwise/family.cuh"

namespace csl {
namespace {

struct Ops : detail::Family<Ops, detail::Unary<FloatTypes, fn::Sin, fn::Cos, fn::Tan>> {};

}  // namespace

void sin(Executor executor, const AnySpan& out, const AnyView& x) {
  Ops::run<fn::Sin>("sin", executor, out, x);
}

void cos(Executor executor, const AnySpan& out, const AnyView& x) {
  Ops::run<fn::Cos>("cos", executor, out, x);
}

void tan(Executor executor, const AnySpan& out, const AnyView& x) {
  Ops::run<fn::Tan>("tan", executor, out, x);
}

}  // namespace csl

#include "engine/elementwise/family.cuh"

namespace csl {
namespace {

struct Ops : detail::Family<Ops, detail::Unary<FloatTypes, fn::Sqrt, fn::Rsqrt, fn::Reciprocal>> {};

}  // namespace

void sqrt(Executor executor, const AnySpan& out, const AnyView& x) {
  Ops::run<fn::Sqrt>("sqrt", executor, out, x);
}

void rsqrt(Executor executor, const AnySpan& out, const AnyView& x) {
  Ops::run<fn::Rsqrt>("rsqrt", executor, out, x);
}

void reciprocal(Executor executor, const AnySpan& out, const AnyView& x) {
  Ops::run<fn::Reciprocal>("reciprocal", executor, out, x);
}

}  // namespace csl

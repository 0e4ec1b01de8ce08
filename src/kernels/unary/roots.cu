#include "engine/elementwise/family.cuh"

namespace csl {
namespace {

struct RootsOps
    : detail::Family<RootsOps, detail::Unary<FloatTypes, fn::Sqrt, fn::Rsqrt, fn::Reciprocal>> {};

}  // namespace

void sqrt(Executor executor, const AnySpan& out, const AnyView& x) {
  RootsOps::run<fn::Sqrt>("sqrt", executor, out, x);
}

void rsqrt(Executor executor, const AnySpan& out, const AnyView& x) {
  RootsOps::run<fn::Rsqrt>("rsqrt", executor, out, x);
}

void reciprocal(Executor executor, const AnySpan& out, const AnyView& x) {
  RootsOps::run<fn::Reciprocal>("reciprocal", executor, out, x);
}

}  // namespace csl

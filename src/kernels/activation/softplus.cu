#include "engine/elementwise/family.cuh"

namespace csl {
namespace {

struct SoftplusOps
    : detail::Family<SoftplusOps, detail::Unary<FloatTypes, fn::Softplus, fn::Mish>> {};

}  // namespace

void softplus(Executor executor, const AnySpan& out, const AnyView& x) {
  SoftplusOps::run<fn::Softplus>("softplus", executor, out, x);
}

void mish(Executor executor, const AnySpan& out, const AnyView& x) {
  SoftplusOps::run<fn::Mish>("mish", executor, out, x);
}

}  // namespace csl

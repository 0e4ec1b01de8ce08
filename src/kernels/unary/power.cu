#include "engine/elementwise/family.cuh"

namespace csl {
namespace {

struct PowerOps : detail::Family<PowerOps, detail::Unary<FloatTypes, fn::Power>> {};

}  // namespace

void power(Executor executor, const AnySpan& out, const AnyView& x, double exponent, double scale,
           double shift) {
  PowerOps::run<fn::Power>("power", executor, out, x, exponent, scale, shift);
}

}  // namespace csl

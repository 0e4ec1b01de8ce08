#include "engine/elementwise/family.cuh"

namespace csl {
namespace {

struct Ops : detail::Family<Ops, detail::Unary<FloatTypes, fn::Power>> {};

}  // namespace

void power(Executor executor, const AnySpan& out, const AnyView& x, double exponent, double scale,
           double shift) {
  Ops::run<fn::Power>("power", executor, out, x, exponent, scale, shift);
}

}  // namespace csl

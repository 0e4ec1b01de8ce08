#include "engine/elementwise/family.cuh"

namespace csl {
namespace {

struct ExponentialOps
    : detail::Family<ExponentialOps, detail::Unary<FloatTypes, fn::Exp, fn::Log, fn::Erf>> {};

}  // namespace

void exp(Executor executor, const AnySpan& out, const AnyView& x, double scale, double shift) {
  ExponentialOps::run<fn::Exp>("exp", executor, out, x, scale, shift);
}

void log(Executor executor, const AnySpan& out, const AnyView& x) {
  ExponentialOps::run<fn::Log>("log", executor, out, x);
}

void erf(Executor executor, const AnySpan& out, const AnyView& x) {
  ExponentialOps::run<fn::Erf>("erf", executor, out, x);
}

}  // namespace csl

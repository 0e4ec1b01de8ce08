#include "engine/elementwise/family.cuh"

namespace csl {
namespace {

struct Ops : detail::Family<Ops, detail::Unary<FloatTypes, fn::Exp, fn::Log, fn::Erf>> {};

}  // namespace

void exp(Executor executor, const AnySpan& out, const AnyView& x, double scale, double shift) {
  Ops::run<fn::Exp>("exp", executor, out, x, scale, shift);
}

void log(Executor executor, const AnySpan& out, const AnyView& x) {
  Ops::run<fn::Log>("log", executor, out, x);
}

void erf(Executor executor, const AnySpan& out, const AnyView& x) {
  Ops::run<fn::Erf>("erf", executor, out, x);
}

}  // namespace csl

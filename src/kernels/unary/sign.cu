#include "engine/elementwise/family.cuh"

namespace csl {
namespace {

struct SignOps : detail::Family<SignOps, detail::Unary<NumberTypes, fn::Abs, fn::Neg, fn::Sign>,
                                detail::Unary<FloatTypes, fn::Floor, fn::Ceil, fn::Round>> {};

}  // namespace

void abs(Executor executor, const AnySpan& out, const AnyView& x) {
  SignOps::run<fn::Abs>("abs", executor, out, x);
}

void neg(Executor executor, const AnySpan& out, const AnyView& x) {
  SignOps::run<fn::Neg>("neg", executor, out, x);
}

void sign(Executor executor, const AnySpan& out, const AnyView& x) {
  SignOps::run<fn::Sign>("sign", executor, out, x);
}

void floor(Executor executor, const AnySpan& out, const AnyView& x) {
  SignOps::run<fn::Floor>("floor", executor, out, x);
}

void ceil(Executor executor, const AnySpan& out, const AnyView& x) {
  SignOps::run<fn::Ceil>("ceil", executor, out, x);
}

void round(Executor executor, const AnySpan& out, const AnyView& x) {
  SignOps::run<fn::Round>("round", executor, out, x);
}

}  // namespace csl

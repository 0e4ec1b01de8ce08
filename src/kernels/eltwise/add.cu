#include "engine/elementwise/family.cuh"

namespace csl {
namespace {

struct Ops : detail::Family<Ops, detail::Commutative<NumberTypes, fn::Add, fn::Mul>,
                            detail::Ordered<NumberTypes, fn::Sub>> {};

}  // namespace

void add(Executor executor, const AnySpan& out, const ViewOrScalar& a, const ViewOrScalar& b) {
  Ops::run<fn::Add>("add", executor, out, a, b);
}

void sub(Executor executor, const AnySpan& out, const ViewOrScalar& a, const ViewOrScalar& b) {
  Ops::run<fn::Sub>("sub", executor, out, a, b);
}

void mul(Executor executor, const AnySpan& out, const ViewOrScalar& a, const ViewOrScalar& b) {
  Ops::run<fn::Mul>("mul", executor, out, a, b);
}

}  // namespace csl

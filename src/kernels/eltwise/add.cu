#include "engine/elementwise/family.cuh"

namespace csl {
namespace {

struct AddOps : detail::Family<AddOps, detail::Commutative<NumberTypes, fn::Add, fn::Mul>,
                               detail::Ordered<NumberTypes, fn::Sub>> {};

}  // namespace

void add(Executor executor, const AnySpan& out, const ViewOrScalar& a, const ViewOrScalar& b) {
  AddOps::run<fn::Add>("add", executor, out, a, b);
}

void sub(Executor executor, const AnySpan& out, const ViewOrScalar& a, const ViewOrScalar& b) {
  AddOps::run<fn::Sub>("sub", executor, out, a, b);
}

void mul(Executor executor, const AnySpan& out, const ViewOrScalar& a, const ViewOrScalar& b) {
  AddOps::run<fn::Mul>("mul", executor, out, a, b);
}

}  // namespace csl

#include "engine/elementwise/family.cuh"

namespace csl {
namespace {

struct ExtremesOps
    : detail::Family<ExtremesOps, detail::Commutative<NumberTypes, fn::Max, fn::Min>> {};

}  // namespace

void max(Executor executor, const AnySpan& out, const ViewOrScalar& a, const ViewOrScalar& b) {
  ExtremesOps::run<fn::Max>("max", executor, out, a, b);
}

void min(Executor executor, const AnySpan& out, const ViewOrScalar& a, const ViewOrScalar& b) {
  ExtremesOps::run<fn::Min>("min", executor, out, a, b);
}

}  // namespace csl

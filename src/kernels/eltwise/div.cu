#include "engine/elementwise/family.cuh"

namespace csl {
namespace {

struct Ops : detail::Family<Ops, detail::Ordered<NumberTypes, fn::Div>> {};

}  // namespace

void div(Executor executor, const AnySpan& out, const ViewOrScalar& a, const ViewOrScalar& b) {
  Ops::run<fn::Div>("div", executor, out, a, b);
}

}  // namespace csl

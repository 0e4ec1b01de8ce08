#include "engine/elementwise/family.cuh"

namespace csl {
namespace {

struct DivOps : detail::Family<DivOps, detail::Ordered<NumberTypes, fn::Div>> {};

}  // namespace

void div(Executor executor, const AnySpan& out, const ViewOrScalar& a, const ViewOrScalar& b) {
  DivOps::run<fn::Div>("div", executor, out, a, b);
}

}  // namespace csl

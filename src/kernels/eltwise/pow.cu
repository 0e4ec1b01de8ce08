#include "engine/elementwise/family.cuh"

namespace csl {
namespace {

struct Ops : detail::Family<Ops, detail::Ordered<NumberTypes, fn::Pow>> {};

}  // namespace

void pow(Executor executor, const AnySpan& out, const ViewOrScalar& a, const ViewOrScalar& b) {
  Ops::run<fn::Pow>("pow", executor, out, a, b);
}

}  // namespace csl

#include "engine/elementwise/family.cuh"

namespace csl {
namespace {

struct PowOps : detail::Family<PowOps, detail::Ordered<NumberTypes, fn::Pow>> {};

}  // namespace

void pow(Executor executor, const AnySpan& out, const ViewOrScalar& a, const ViewOrScalar& b) {
  PowOps::run<fn::Pow>("pow", executor, out, a, b);
}

}  // namespace csl

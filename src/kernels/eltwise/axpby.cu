#include "engine/elementwise/family.cuh"

namespace csl {
namespace {

struct AxpbyOps : detail::Family<AxpbyOps, detail::Binary<FloatTypes, fn::Axpby>> {};

}  // namespace

void axpby(Executor executor, const AnySpan& out, const AnyView& x, const AnyView& y, double a,
           double b) {
  AxpbyOps::run<fn::Axpby>("axpby", executor, out, x, y, a, b);
}

}  // namespace csl

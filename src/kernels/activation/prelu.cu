#include "engine/elementwise/family.cuh"

namespace csl {
namespace {

struct PreluOps : detail::Family<PreluOps, detail::Binary<FloatTypes, fn::Prelu>> {};

}  // namespace

void prelu(Executor executor, const AnySpan& out, const AnyView& x, const AnyView& slope) {
  PreluOps::run<fn::Prelu>("prelu", executor, out, x, slope);
}

void prelu(Executor executor, const AnySpan& out, const AnyView& x, const AnyView& slope,
           Axis axis) {
  const int along = detail::resolve_axis("prelu", axis, x.rank());
  prelu(executor, out, x, detail::along_axis("prelu", "slope", slope, x, along));
}

}  // namespace csl

#include "engine/elementwise/family.cuh"

namespace csl {
namespace {

struct GeluOps : detail::Family<GeluOps, detail::Unary<FloatTypes, fn::Gelu, fn::GeluTanh>> {};

}  // namespace

void gelu(Executor executor, const AnySpan& out, const AnyView& x) {
  GeluOps::run<fn::Gelu>("gelu", executor, out, x);
}

void gelu_tanh(Executor executor, const AnySpan& out, const AnyView& x) {
  GeluOps::run<fn::GeluTanh>("gelu_tanh", executor, out, x);
}

}  // namespace csl

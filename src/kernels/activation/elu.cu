#include "engine/elementwise/family.cuh"

namespace csl {
namespace {

struct EluOps : detail::Family<EluOps, detail::Unary<FloatTypes, fn::Elu, fn::Selu, fn::Celu>> {};

}  // namespace

void elu(Executor executor, const AnySpan& out, const AnyView& x, double alpha) {
  EluOps::run<fn::Elu>("elu", executor, out, x, alpha);
}

void selu(Executor executor, const AnySpan& out, const AnyView& x, double alpha, double gamma) {
  EluOps::run<fn::Selu>("selu", executor, out, x, alpha, gamma);
}

void celu(Executor executor, const AnySpan& out, const AnyView& x, double alpha) {
  if (alpha == 0) {
    detail::fail(ErrorCode::invalid_argument, "celu", "alpha is 0");
  }
  EluOps::run<fn::Celu>("celu", executor, out, x, alpha);
}

}  // namespace csl

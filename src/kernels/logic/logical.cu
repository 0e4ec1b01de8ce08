#include "engine/elementwise/family.cuh"

namespace csl {
namespace {

struct LogicalOps
    : detail::Family<LogicalOps, detail::Commutative<TypeList<bool>, fn::And, fn::Or, fn::Xor>,
                     detail::Unary<TypeList<bool>, fn::Not>> {};

}  // namespace

void logical_and(Executor executor, const AnySpan& out, const ViewOrScalar& a,
                 const ViewOrScalar& b) {
  LogicalOps::run<fn::And>("logical_and", executor, out, a, b);
}

void logical_or(Executor executor, const AnySpan& out, const ViewOrScalar& a,
                const ViewOrScalar& b) {
  LogicalOps::run<fn::Or>("logical_or", executor, out, a, b);
}

void logical_xor(Executor executor, const AnySpan& out, const ViewOrScalar& a,
                 const ViewOrScalar& b) {
  LogicalOps::run<fn::Xor>("logical_xor", executor, out, a, b);
}

void logical_not(Executor executor, const AnySpan& out, const AnyView& x) {
  LogicalOps::run<fn::Not>("logical_not", executor, out, x);
}

}  // namespace csl

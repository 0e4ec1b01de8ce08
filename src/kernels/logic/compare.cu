#include "engine/elementwise/family.cuh"

namespace csl {
namespace {

struct CompareOps
    : detail::Family<
          CompareOps,
          detail::Commutative<decltype(NumberTypes{} + TypeList<bool>{}), fn::Equal, fn::NotEqual>,
          detail::Ordered<NumberTypes, fn::Less, fn::LessEqual, fn::Greater, fn::GreaterEqual>> {};

}  // namespace

void equal(Executor executor, const AnySpan& out, const ViewOrScalar& a, const ViewOrScalar& b) {
  CompareOps::run<fn::Equal>("equal", executor, out, a, b);
}

void not_equal(Executor executor, const AnySpan& out, const ViewOrScalar& a,
               const ViewOrScalar& b) {
  CompareOps::run<fn::NotEqual>("not_equal", executor, out, a, b);
}

void less(Executor executor, const AnySpan& out, const ViewOrScalar& a, const ViewOrScalar& b) {
  CompareOps::run<fn::Less>("less", executor, out, a, b);
}

void less_equal(Executor executor, const AnySpan& out, const ViewOrScalar& a,
                const ViewOrScalar& b) {
  CompareOps::run<fn::LessEqual>("less_equal", executor, out, a, b);
}

void greater(Executor executor, const AnySpan& out, const ViewOrScalar& a, const ViewOrScalar& b) {
  CompareOps::run<fn::Greater>("greater", executor, out, a, b);
}

void greater_equal(Executor executor, const AnySpan& out, const ViewOrScalar& a,
                   const ViewOrScalar& b) {
  CompareOps::run<fn::GreaterEqual>("greater_equal", executor, out, a, b);
}

}  // namespace csl

#include "engine/elementwise/family.cuh"

namespace csl {
namespace {

struct BitwiseOps
    : detail::Family<BitwiseOps, detail::Commutative<IntegerTypes, fn::And, fn::Or, fn::Xor>,
                     detail::Unary<IntegerTypes, fn::Not>,
                     detail::Ordered<IntegerTypes, fn::ShiftLeft, fn::ShiftRight>> {};

}  // namespace

void bitwise_and(Executor executor, const AnySpan& out, const ViewOrScalar& a,
                 const ViewOrScalar& b) {
  BitwiseOps::run<fn::And>("bitwise_and", executor, out, a, b);
}

void bitwise_or(Executor executor, const AnySpan& out, const ViewOrScalar& a,
                const ViewOrScalar& b) {
  BitwiseOps::run<fn::Or>("bitwise_or", executor, out, a, b);
}

void bitwise_xor(Executor executor, const AnySpan& out, const ViewOrScalar& a,
                 const ViewOrScalar& b) {
  BitwiseOps::run<fn::Xor>("bitwise_xor", executor, out, a, b);
}

void bitwise_not(Executor executor, const AnySpan& out, const AnyView& x) {
  BitwiseOps::run<fn::Not>("bitwise_not", executor, out, x);
}

void shift_left(Executor executor, const AnySpan& out, const ViewOrScalar& a,
                const ViewOrScalar& b) {
  BitwiseOps::run<fn::ShiftLeft>("shift_left", executor, out, a, b);
}

void shift_right(Executor executor, const AnySpan& out, const ViewOrScalar& a,
                 const ViewOrScalar& b) {
  BitwiseOps::run<fn::ShiftRight>("shift_right", executor, out, a, b);
}

}  // namespace csl

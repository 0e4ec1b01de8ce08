#pragma once

// Comparisons, logic and selection. Inputs broadcast to the output's shape, and a number may stand
// for either of two, as in eltwise.hpp. Any byte but 0 is a true bool.

#include "csl/runtime/executor.hpp"
#include "csl/values/view_or_scalar.hpp"

namespace csl {

/// These write bool, from floats or integers of one dtype. The first two also compare bools.
void equal(Executor executor, const AnySpan& out, const ViewOrScalar& a, const ViewOrScalar& b);
void not_equal(Executor executor, const AnySpan& out, const ViewOrScalar& a, const ViewOrScalar& b);
void less(Executor executor, const AnySpan& out, const ViewOrScalar& a, const ViewOrScalar& b);
void less_equal(Executor executor, const AnySpan& out, const ViewOrScalar& a,
                const ViewOrScalar& b);
void greater(Executor executor, const AnySpan& out, const ViewOrScalar& a, const ViewOrScalar& b);
void greater_equal(Executor executor, const AnySpan& out, const ViewOrScalar& a,
                   const ViewOrScalar& b);

/// These write bool, from floats.
void isnan(Executor executor, const AnySpan& out, const AnyView& x);
void isinf(Executor executor, const AnySpan& out, const AnyView& x, bool negative = true,
           bool positive = true);

/// For bool.
void logical_and(Executor executor, const AnySpan& out, const ViewOrScalar& a,
                 const ViewOrScalar& b);
void logical_or(Executor executor, const AnySpan& out, const ViewOrScalar& a,
                const ViewOrScalar& b);
void logical_xor(Executor executor, const AnySpan& out, const ViewOrScalar& a,
                 const ViewOrScalar& b);
void logical_not(Executor executor, const AnySpan& out, const AnyView& x);

/// For i8, u8, i32 and i64.
void bitwise_and(Executor executor, const AnySpan& out, const ViewOrScalar& a,
                 const ViewOrScalar& b);
void bitwise_or(Executor executor, const AnySpan& out, const ViewOrScalar& a,
                const ViewOrScalar& b);
void bitwise_xor(Executor executor, const AnySpan& out, const ViewOrScalar& a,
                 const ViewOrScalar& b);
void bitwise_not(Executor executor, const AnySpan& out, const AnyView& x);

/// `a` shifted by `b` places. A count outside the width shifts every bit out. Right shifts keep the
/// sign.
void shift_left(Executor executor, const AnySpan& out, const ViewOrScalar& a,
                const ViewOrScalar& b);
void shift_right(Executor executor, const AnySpan& out, const ViewOrScalar& a,
                 const ViewOrScalar& b);

/// condition ? a : b, bit for bit, in any dtype. Both may be numbers.
void where(Executor executor, const AnySpan& out, const AnyView& condition, const ViewOrScalar& a,
           const ViewOrScalar& b);

}  // namespace csl

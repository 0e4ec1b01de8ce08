#pragma once

// Binary ops, for f16, bf16, f32, f64, i8, u8, i32 and i64. Tensor inputs have the output's dtype
// and broadcast to its shape; `out` may be exactly an input. Either input may be a number, which an
// integer dtype must hold exactly. Integers wrap, and division by 0 gives 0.

#include "csl/runtime/executor.hpp"
#include "csl/values/view_or_scalar.hpp"

namespace csl {

void add(Executor executor, const AnySpan& out, const ViewOrScalar& a, const ViewOrScalar& b);
void sub(Executor executor, const AnySpan& out, const ViewOrScalar& a, const ViewOrScalar& b);
void mul(Executor executor, const AnySpan& out, const ViewOrScalar& a, const ViewOrScalar& b);

/// Integers truncate.
void div(Executor executor, const AnySpan& out, const ViewOrScalar& a, const ViewOrScalar& b);

/// The remainder with the sign of `b`, as Python's %.
void mod(Executor executor, const AnySpan& out, const ViewOrScalar& a, const ViewOrScalar& b);

/// The remainder with the sign of `a`, as C's % and fmod.
void fmod(Executor executor, const AnySpan& out, const ViewOrScalar& a, const ViewOrScalar& b);

/// As C's pow. For integers, a negative exponent gives the truncated reciprocal.
void pow(Executor executor, const AnySpan& out, const ViewOrScalar& a, const ViewOrScalar& b);

/// NaN on either side gives NaN.
void max(Executor executor, const AnySpan& out, const ViewOrScalar& a, const ViewOrScalar& b);
void min(Executor executor, const AnySpan& out, const ViewOrScalar& a, const ViewOrScalar& b);

/// a * x + b * y, for floats.
void axpby(Executor executor, const AnySpan& out, const AnyView& x, const AnyView& y, double a,
           double b);

}  // namespace csl

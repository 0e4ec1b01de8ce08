#pragma once

// Functions of one input, for f16, bf16, f32 and f64. It has the output's dtype and broadcasts to
// its shape; `out` may be exactly the input.

#include "csl/runtime/executor.hpp"
#include "csl/values/tensor_span.hpp"

namespace csl {

/// These three take i8, u8, i32 and i64 too, which wrap.
void abs(Executor executor, const AnySpan& out, const AnyView& x);
void neg(Executor executor, const AnySpan& out, const AnyView& x);
void sign(Executor executor, const AnySpan& out, const AnyView& x);

void floor(Executor executor, const AnySpan& out, const AnyView& x);
void ceil(Executor executor, const AnySpan& out, const AnyView& x);

/// Halves go to the even neighbour.
void round(Executor executor, const AnySpan& out, const AnyView& x);

void sqrt(Executor executor, const AnySpan& out, const AnyView& x);
void rsqrt(Executor executor, const AnySpan& out, const AnyView& x);
void reciprocal(Executor executor, const AnySpan& out, const AnyView& x);

/// (shift + scale * x)^exponent
void power(Executor executor, const AnySpan& out, const AnyView& x, double exponent,
           double scale = 1, double shift = 0);

/// e^(shift + scale * x)
void exp(Executor executor, const AnySpan& out, const AnyView& x, double scale = 1,
         double shift = 0);

void log(Executor executor, const AnySpan& out, const AnyView& x);
void erf(Executor executor, const AnySpan& out, const AnyView& x);

void sin(Executor executor, const AnySpan& out, const AnyView& x);
void cos(Executor executor, const AnySpan& out, const AnyView& x);
void tan(Executor executor, const AnySpan& out, const AnyView& x);
void asin(Executor executor, const AnySpan& out, const AnyView& x);
void acos(Executor executor, const AnySpan& out, const AnyView& x);
void atan(Executor executor, const AnySpan& out, const AnyView& x);

/// tanh is among the activations.
void sinh(Executor executor, const AnySpan& out, const AnyView& x);
void cosh(Executor executor, const AnySpan& out, const AnyView& x);
void asinh(Executor executor, const AnySpan& out, const AnyView& x);
void acosh(Executor executor, const AnySpan& out, const AnyView& x);
void atanh(Executor executor, const AnySpan& out, const AnyView& x);

}  // namespace csl

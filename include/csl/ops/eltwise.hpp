#pragma once

// Binary ops, for f16, bf16, f32 and f64. Inputs have the output's dtype and broadcast to its
// shape; `out` may be exactly an input.

#include "csl/runtime/executor.hpp"
#include "csl/values/tensor_span.hpp"

namespace csl {

void add(Executor executor, const AnySpan& out, const AnyView& a, const AnyView& b);
void sub(Executor executor, const AnySpan& out, const AnyView& a, const AnyView& b);
void mul(Executor executor, const AnySpan& out, const AnyView& a, const AnyView& b);
void div(Executor executor, const AnySpan& out, const AnyView& a, const AnyView& b);

/// NaN on either side gives NaN.
void max(Executor executor, const AnySpan& out, const AnyView& a, const AnyView& b);
void min(Executor executor, const AnySpan& out, const AnyView& a, const AnyView& b);

/// a * x + b * y
void axpby(Executor executor, const AnySpan& out, const AnyView& x, const AnyView& y, double a,
           double b);

}  // namespace csl

#pragma once

// For floats, of any two dtypes. `out` may be `x`. A row that is all -inf, or holds NaN or +inf,
// gives NaN.

#include "csl/ops/scratch.hpp"
#include "csl/runtime/executor.hpp"
#include "csl/values/tensor_span.hpp"

namespace csl {

void softmax(Executor executor, const AnySpan& out, const AnyView& x, Axis axis = -1,
             const AnySpan& scratch = {});

void log_softmax(Executor executor, const AnySpan& out, const AnyView& x, Axis axis = -1,
                 const AnySpan& scratch = {});

}  // namespace csl

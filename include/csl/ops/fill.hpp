#pragma once

#include "csl/runtime/executor.hpp"
#include "csl/values/scalar.hpp"
#include "csl/values/tensor_span.hpp"

namespace csl {

/// Sets every element, of any dtype, to `value` converted once by csl's conversion rules.
void fill(Executor executor, const AnySpan& out, Scalar value);

}  // namespace csl

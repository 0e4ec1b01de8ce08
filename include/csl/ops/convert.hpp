#pragma once

#include "csl/runtime/executor.hpp"
#include "csl/values/tensor_span.hpp"

namespace csl {

/// Between any two dtypes and any two layouts, in one pass, by the rules of numeric_cast.
void convert(Executor executor, const AnySpan& out, const AnyView& x);

}  // namespace csl

#pragma once

#include "csl/runtime/executor.hpp"
#include "csl/values/tensor_span.hpp"

namespace csl {

/// Between any two of f16, bf16, f32 and f64, and any two layouts, in one pass. It rounds once, to
/// nearest even. With equal dtypes, of any kind, it is a copy.
void convert(Executor executor, const AnySpan& out, const AnyView& x);

}  // namespace csl

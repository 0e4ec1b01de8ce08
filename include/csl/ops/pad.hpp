#pragma once

#include "csl/runtime/executor.hpp"
#include "csl/values/pad_mode.hpp"
#include "csl/values/scalar.hpp"
#include "csl/values/tensor_span.hpp"

namespace csl {

/// Adds `before[i]` and `after[i]` elements to each axis `i`, for every dtype. A negative amount
/// crops. `value` is for PadMode::constant, and is converted as in csl::fill.
void pad(Executor executor, const AnySpan& out, const AnyView& x, const Dims& before,
         const Dims& after, PadMode mode = PadMode::constant, Scalar value = 0);

}  // namespace csl

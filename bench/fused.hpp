#pragma once

// Fused ops as a user would write them, with csl::transform. Each is built for one set of types.

#include "csl/csl.hpp"

namespace bench {

/// f16: max(x + bias + residual, 0)
void bias_add_relu(csl::Executor executor, const csl::AnySpan& out, const csl::AnyView& x,
                   const csl::AnyView& bias, const csl::AnyView& residual);

/// bf16: gate * sigmoid(gate) * up
void swiglu(csl::Executor executor, const csl::AnySpan& out, const csl::AnyView& gate,
            const csl::AnyView& up);

/// u8 to f16: (pixel - mean) * scale
void normalize(csl::Executor executor, const csl::AnySpan& out, const csl::AnyView& pixels,
               const csl::AnyView& mean, const csl::AnyView& scale);

}  // namespace bench

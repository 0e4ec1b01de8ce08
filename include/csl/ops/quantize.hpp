#pragma once

// ONNX's QuantizeLinear and DequantizeLinear, between f16, bf16 or f32 and i8, u8, e4m3 or e5m2.
// They compute in float. A tensor of scales has the real dtype or f32, and one of zero points the
// quantized dtype.

#include "csl/runtime/executor.hpp"
#include "csl/values/tensor_span.hpp"

namespace csl {

/// x / scale + zero_point, saturated. For integers, the quotient is rounded, halves to even.
void quantize(Executor executor, const AnySpan& out, const AnyView& x, double scale,
              double zero_point = 0);

/// The same with tensors, of one element or of one for each index along `axis`.
void quantize(Executor executor, const AnySpan& out, const AnyView& x, const AnyView& scale,
              int axis = 1);
void quantize(Executor executor, const AnySpan& out, const AnyView& x, const AnyView& scale,
              const AnyView& zero_point, int axis = 1);

/// (x - zero_point) * scale
void dequantize(Executor executor, const AnySpan& out, const AnyView& x, double scale,
                double zero_point = 0);

/// The same with tensors, of one element or of one for each index along `axis`.
void dequantize(Executor executor, const AnySpan& out, const AnyView& x, const AnyView& scale,
                int axis = 1);
void dequantize(Executor executor, const AnySpan& out, const AnyView& x, const AnyView& scale,
                const AnyView& zero_point, int axis = 1);

}  // namespace csl

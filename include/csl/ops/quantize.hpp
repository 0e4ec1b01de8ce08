#pragma once

// ONNX's QuantizeLinear and DequantizeLinear, between f16, bf16 or f32 and i8, u8, e4m3 or e5m2.
// A tensor of scales has the real dtype or f32, and one of zero points the quantized dtype.
// quantize divides in the dtype of its scales, and in f32 by a number.

#include "csl/runtime/executor.hpp"
#include "csl/values/tensor_span.hpp"

namespace csl {

/// x / scale + zero_point, saturated. For integers, the quotient is rounded, halves to even.
void quantize(Executor executor, const AnySpan& out, const AnyView& x, double scale,
              double zero_point = 0);

/// The same with tensors, of one element or of one for each index along `axis`.
void quantize(Executor executor, const AnySpan& out, const AnyView& x, const AnyView& scale,
              Axis axis = 1);
void quantize(Executor executor, const AnySpan& out, const AnyView& x, const AnyView& scale,
              const AnyView& zero_point, Axis axis = 1);

/// (x - zero_point) * scale. `x` may also be i32, which is first rounded to a float.
void dequantize(Executor executor, const AnySpan& out, const AnyView& x, double scale,
                double zero_point = 0);

/// The same with tensors, of one element or of one for each index along `axis`.
void dequantize(Executor executor, const AnySpan& out, const AnyView& x, const AnyView& scale,
                Axis axis = 1);
void dequantize(Executor executor, const AnySpan& out, const AnyView& x, const AnyView& scale,
                const AnyView& zero_point, Axis axis = 1);

/// Beside a tensor of scales, a number is an axis. An i8 or a u8 was meant as a zero point.
template <class Byte, std::enable_if_t<sizeof(Byte) == 1, int> = 0>
void quantize(Executor, const AnySpan&, const AnyView&, const AnyView&, Byte) = delete;
template <class Byte, std::enable_if_t<sizeof(Byte) == 1, int> = 0>
void dequantize(Executor, const AnySpan&, const AnyView&, const AnyView&, Byte) = delete;

}  // namespace csl

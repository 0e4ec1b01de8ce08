#include "engine/elementwise/quantization.cuh"
#include "kernels/chain/evaluate.hpp"

namespace csl {
namespace {

constexpr const char* kDequantize = "dequantize";

/// The sums of an integer matrix product run as a chain, so that they need no kernels of their own.
/// `scale` and `zero_point` are numbers, or tensors that broadcast to `x`.
void dequantize_i32(Executor executor, const AnySpan& out, const AnyView& x,
                    const ViewOrScalar& scale, const ViewOrScalar& zero_point) {
  dispatch(kDequantize, detail::RealTypes{}, out.dtype(), [](auto /*tag*/) {}, "output");
  const AnyView& scales = scale.view() != nullptr ? *scale.view() : x;
  const AnyView& zero_points = zero_point.view() != nullptr ? *zero_point.view() : x;
  if (scale.view() != nullptr && scales.dtype() != DType::f32) {
    detail::require_dtype(kDequantize, {"scale"}, scales.dtype(), {"real tensor"}, out.dtype());
  }
  detail::require_dtype(kDequantize, {"zero point"}, zero_points.dtype(), {"quantized tensor"},
                        x.dtype());
  using detail::operand_of;
  const std::array operands{operand_of(out), operand_of(x), operand_of(scales),
                            operand_of(zero_points)};
  if (detail::admit_elementwise(kDequantize, executor, operands)) {
    detail::evaluate_in_f32(executor, out, Chain(x).sub(zero_point).mul(scale));
  }
}

}  // namespace

void dequantize(Executor executor, const AnySpan& out, const AnyView& x, double scale,
                double zero_point) {
  if (x.dtype() == DType::i32) {
    detail::require_scale_in_range(kDequantize, scale);
    detail::require_representable(kDequantize, {"zero point"}, x.dtype(), zero_point);
    dequantize_i32(executor, out, x, scale, zero_point);
  } else {
    detail::Quantization<false>(executor, out, x).with_numbers(scale, zero_point);
  }
}

void dequantize(Executor executor, const AnySpan& out, const AnyView& x, const AnyView& scale,
                Axis axis) {
  if (x.dtype() == DType::i32) {
    dequantize_i32(executor, out, x, detail::along_axis(kDequantize, "scale", scale, x, axis), 0);
  } else {
    detail::Quantization<false>(executor, out, x).with_tensors(axis, scale);
  }
}

void dequantize(Executor executor, const AnySpan& out, const AnyView& x, const AnyView& scale,
                const AnyView& zero_point, Axis axis) {
  if (x.dtype() == DType::i32) {
    dequantize_i32(executor, out, x, detail::along_axis(kDequantize, "scale", scale, x, axis),
                   detail::along_axis(kDequantize, "zero point", zero_point, x, axis));
  } else {
    detail::Quantization<false>(executor, out, x).with_tensors(axis, scale, zero_point);
  }
}

}  // namespace csl

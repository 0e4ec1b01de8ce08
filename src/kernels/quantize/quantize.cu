#include "engine/elementwise/quantization.cuh"

void csl::quantize(Executor executor, const AnySpan& out, const AnyView& x, double scale,
                   double zero_point) {
  detail::Quantization<true>(executor, out, x).with_numbers(scale, zero_point);
}

void csl::quantize(Executor executor, const AnySpan& out, const AnyView& x, const AnyView& scale,
                   Axis axis) {
  detail::Quantization<true>(executor, out, x).with_tensors(axis, scale);
}

void csl::quantize(Executor executor, const AnySpan& out, const AnyView& x, const AnyView& scale,
                   const AnyView& zero_point, Axis axis) {
  detail::Quantization<true>(executor, out, x).with_tensors(axis, scale, zero_point);
}

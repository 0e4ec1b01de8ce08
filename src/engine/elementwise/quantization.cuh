#pragma once

// What quantize and dequantize share: they differ only in which side is the output.

#include <cmath>

#include "engine/elementwise/family.cuh"

namespace csl::detail {

using RealTypes = TypeList<__half, __nv_bfloat16, float>;
using QuantizedTypes = TypeList<std::int8_t, std::uint8_t, __nv_fp8_e4m3, __nv_fp8_e5m2>;

/// Wraps a functor so that its scale and zero point are numbers in the op, and not tensors.
template <class Functor>
struct PerTensor {
  float scale;
  float zero_point;

  CSL_INLINE float operator()(float x) const { return Functor{}(x, scale, zero_point); }

  template <class Same = Functor>
  CSL_INLINE auto fast_path(bool& holds, float x) const -> decltype(Same{}.fast_path(holds, x, x)) {
    return Same{}.fast_path(holds, x, scale, zero_point);
  }
};

inline void require_scale_in_range(const char* op, double scale) {
  const auto kept = static_cast<float>(scale);
  if ((kept == 0 && scale != 0) || (std::isinf(kept) && !std::isinf(scale))) {
    fail(ErrorCode::invalid_argument, op, "a scale of ", scale, " is outside the range of a float");
  }
}

/// One call of quantize, if `kQuantizes`, or of dequantize. Throughout, `Real` is the type of the
/// tensor that is not quantized, and `Q` that of the one that is.
template <bool kQuantizes>
class Quantization {
  static constexpr const char* kOp = kQuantizes ? "quantize" : "dequantize";

  template <class Q, class Scale = float>
  using Functor = std::conditional_t<kQuantizes, fn::Quantize<Q, Scale>, fn::Dequantize>;

  template <class F, class Real, class Q, class... Parameters>
  using Op = std::conditional_t<kQuantizes, PackOp<F, Q, Real, Parameters...>,
                                PackOp<F, Real, Q, Parameters...>>;

  /// The ops for a tensor of scales, without and with a tensor of zero points.
  template <class Real, class Q, class Scale>
  using WithScales =
      TypeList<Op<Functor<Q, Scale>, Real, Q, Scale>, Op<Functor<Q, Scale>, Real, Q, Scale, Q>>;

  /// Every op for one quantized type. Scales are a number, or a tensor of float or of the real
  /// type.
  template <class Q>
  struct Forms {
    template <class... Real>
    static auto list(TypeList<Real...> /*types*/) {
      return ((TypeList<Op<PerTensor<Functor<Q>>, Real, Q>>{} + WithScales<Real, Q, float>{}) +
              ...) +
             WithScales<__half, Q, __half>{} + WithScales<__nv_bfloat16, Q, __nv_bfloat16>{};
    }
    using PackOps = decltype(list(RealTypes{}));
  };

 public:
  struct Ops : Family<Ops, Forms<std::int8_t>, Forms<std::uint8_t>, Forms<__nv_fp8_e4m3>,
                      Forms<__nv_fp8_e5m2>> {};

  Quantization(Executor executor, const AnySpan& out, const AnyView& x)
      : executor_(executor), out_(out), x_(x) {}

  /// Runs with one scale and one zero point for the whole tensor.
  void with_numbers(double scale, double zero_point) const {
    require_scale_in_range(kOp, scale);
    dispatch_types([&](auto real, auto quantized) {
      using Q = typename decltype(quantized)::type;
      require_representable(kOp, {"zero point"}, dtype_of<Q>, zero_point);
      const Op<PerTensor<Functor<Q>>, typename decltype(real)::type, Q> op(
          {static_cast<float>(scale), static_cast<float>(zero_point)});
      Ops::launch(kOp, executor_, op, out_, x_);
    });
  }

  /// Runs with scales, and any zero points, that lie along `axis`. `zero_point` is one view or
  /// none.
  template <class... ZeroPoint>
  void with_tensors(Axis axis, const AnyView& scale, const ZeroPoint&... zero_point) const {
    dispatch_types([&](auto real, auto quantized) {
      using Real = typename decltype(real)::type;
      using Q = typename decltype(quantized)::type;
      (require_dtype(kOp, {"zero point"}, zero_point.dtype(), {"quantized tensor"}, dtype_of<Q>),
       ...);
      const auto launch = [&](auto tag) {
        using Scale = typename decltype(tag)::type;
        Ops::launch(
            kOp, executor_,
            Op<Functor<Q, Scale>, Real, Q, Scale, std::conditional_t<true, Q, ZeroPoint>...>(),
            out_, x_, along_axis(kOp, "scale", scale, x_, axis),
            along_axis(kOp, "zero point", zero_point, x_, axis)...);
      };
      if (scale.dtype() == DType::f32) {
        launch(TypeTag<float>{});
      } else {
        require_dtype(kOp, {"scale"}, scale.dtype(), {"real tensor"}, dtype_of<Real>);
        launch(real);
      }
    });
  }

 private:
  template <class Visit>
  void dispatch_types(const Visit& visit) const {
    dispatch(
        kOp, RealTypes{}, kQuantizes ? x_.dtype() : out_.dtype(),
        [&](auto real) {
          dispatch(
              kOp, QuantizedTypes{}, kQuantizes ? out_.dtype() : x_.dtype(),
              [&](auto quantized) { visit(real, quantized); }, kQuantizes ? "output" : "input");
        },
        kQuantizes ? "input" : "output");
  }

  Executor executor_;
  const AnySpan& out_;
  const AnyView& x_;
};

}  // namespace csl::detail

#pragma once

// ONNX's QuantizeLinear and DequantizeLinear as functors, in float. `Q` is i8, u8 or an fp8 type.

#include <cmath>
#include <type_traits>

#include "csl/device/math.cuh"

namespace csl::fn {

/// As in ONNX, the quotient is rounded to the scale's type, `Scale`.
template <class Q, class Scale = float>
struct Quantize {
  /// Returns a float, which saturates when it is stored as Q. NaN then becomes 0 if Q is an
  /// integer.
  CSL_INLINE float operator()(float x, float scale, float zero_point = 0) const {
    return shifted(math::divide(x, scale), zero_point);
  }

  /// Takes the steps of a correctly rounded division, but without its range checks on x. Any
  /// quotient that comes out wrong for lack of them rounds to 0 or saturates anyway.
  CSL_INLINE float fast_path(bool& holds, float x, float scale, float zero_point = 0) const {
    holds &= std::fabs(scale) > 0x1p-60F && std::fabs(scale) < 0x1p60F;
    const float estimate = math::approximate_reciprocal(scale);
    const float reciprocal = std::fma(estimate, std::fma(-scale, estimate, 1.0F), estimate);
    const float ratio = x * reciprocal;
    const float refined = std::fma(std::fma(scale, ratio, -x), -reciprocal, ratio);
    return shifted(std::fabs(ratio) < 0x1p20F ? refined : ratio, zero_point);
  }

 private:
  static CSL_INLINE float shifted(float quotient, float zero_point) {
    // A float has enough bits that rounding twice gives the correctly rounded 16-bit quotient.
    const float ratio = widen(numeric_cast<Scale>(quotient));
    if constexpr (std::is_integral_v<Q>) {
      constexpr float kRounder = 0x1.8p23F;  // Adding it rounds to a whole number, at full rate.
      return (ratio + kRounder) - (kRounder - zero_point);
    } else {
      return zero_point == 0 ? ratio : ratio + zero_point;
    }
  }
};

struct Dequantize {
  CSL_INLINE float operator()(float q, float scale, float zero_point = 0) const {
    return (q - zero_point) * scale;
  }
};

}  // namespace csl::fn

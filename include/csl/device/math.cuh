#pragma once

// Scalar building blocks for the functors. The `approximate_` ones are single GPU instructions,
// good to about 2 ULP of a float unless noted, and flush subnormals to zero.

#include <cmath>
#include <type_traits>

#include "csl/values/macros.hpp"

namespace csl::math {

inline constexpr float kLog2E = 1.4426950408889634F;
inline constexpr float kLn2 = 0.6931471805599453F;

CSL_INLINE float approximate_exp2(float x) {
#ifdef __CUDA_ARCH__
  asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(x));
  return x;
#else
  return std::exp2(x);
#endif
}

CSL_INLINE float approximate_exp(float x) { return approximate_exp2(x * kLog2E); }

/// Near 1 its error is absolute: 2^-22.
CSL_INLINE float approximate_log2(float x) {
#ifdef __CUDA_ARCH__
  asm("lg2.approx.ftz.f32 %0, %0;" : "+f"(x));
  return x;
#else
  return std::log2(x);
#endif
}

CSL_INLINE float approximate_reciprocal(float x) {
#ifdef __CUDA_ARCH__
  asm("rcp.approx.ftz.f32 %0, %0;" : "+f"(x));
  return x;
#else
  return 1 / x;
#endif
}

/// Its relative error is 2^-11: enough for a 16-bit result only.
CSL_INLINE float approximate_tanh(float x) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 750
  asm("tanh.approx.f32 %0, %0;" : "+f"(x));
  return x;
#else
  return std::tanh(x);
#endif
}

/// Correctly rounded, under --use_fast_math too.
template <class Real>
CSL_INLINE Real divide(Real a, Real b) {
#ifdef __CUDA_ARCH__
  if constexpr (std::is_same_v<Real, float>) {
    return __fdiv_rn(a, b);
  }
#endif
  return a / b;
}

/// IEEE 754's maximum: NaN on either side gives NaN, and +0 is greater than -0.
template <class Real>
CSL_INLINE Real maximum(Real a, Real b) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  if constexpr (std::is_same_v<Real, float>) {
    asm("max.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
    return a;
  }
#endif
  return a > b || std::isnan(a) || (a == b && std::signbit(b)) ? a : b;
}

template <class Real>
CSL_INLINE Real minimum(Real a, Real b) {
  return -maximum(-a, -b);
}

}  // namespace csl::math

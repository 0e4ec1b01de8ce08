#pragma once

// Scalar building blocks for the functors. The `approximate_` ones are single GPU instructions,
// good to about 2 ULP of a float unless noted, and flush subnormals to zero. Those that take a type
// `T` are as exact as a result of that type needs.

#include <cmath>
#include <cstdint>
#include <type_traits>

#include "csl/device/numeric_cast.hpp"

namespace csl::math {

template <class Real = float>
inline constexpr auto kLog2E = static_cast<Real>(1.4426950408889634);
inline constexpr float kLn2 = 0.6931471805599453F;
inline constexpr float kPi = 3.141592653589793F;

/// Whether a result of type T has so little precision that errors near 2^-12 are acceptable. It is
/// true for the 8- and 16-bit floats.
template <class T>
inline constexpr bool kUsesApproximations = detail::kIsNarrowFloat<T>;

CSL_INLINE float approximate_exp2(float x) {
#ifdef __CUDA_ARCH__
  asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(x));
  return x;
#else
  return std::exp2(x);
#endif
}

CSL_INLINE float approximate_exp(float x) { return approximate_exp2(x * kLog2E<>); }

/// For x near 1, its error is absolute, not relative: 2^-22.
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

/// approximate_log2() that also takes subnormals.
CSL_INLINE float approximate_log2_of_any(float x) {
#ifdef __CUDA_ARCH__
  asm("lg2.approx.f32 %0, %0;" : "+f"(x));
  return x;
#else
  return std::log2(x);
#endif
}

CSL_INLINE float approximate_sqrt(float x) {
#ifdef __CUDA_ARCH__
  asm("sqrt.approx.ftz.f32 %0, %0;" : "+f"(x));
  return x;
#else
  return std::sqrt(x);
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

/// Correctly rounded, under --use_fast_math too.
template <class Real>
CSL_INLINE Real square_root(Real x) {
#ifdef __CUDA_ARCH__
  // Zeros are common, and the GPU would take them through a slow subroutine.
  const Real positive = x > 0 ? x : 1;
  const Real root = std::is_same_v<Real, float> ? __fsqrt_rn(positive) : ::sqrt(positive);
  return x > 0 ? root : x * (x == 0 ? 1 : NAN);
#else
  return std::sqrt(x);
#endif
}

/// Out of line, since it is long and every lane of a pack would get a copy.
template <class Real>
[[gnu::noinline]] CSL_HOST_DEVICE Real long_fmod(Real a, Real b) {
  return std::fmod(a, b);
}

/// C's fmod, which is exact.
template <class Real>
CSL_INLINE Real fmod(Real a, Real b) {
  const Real divisor = std::fabs(b);
  const Real ratio = std::fabs(a) * approximate_reciprocal(static_cast<float>(divisor));
  if (!(ratio < 0x1p19F && divisor < 0x1p100F)) {
    return long_fmod(a, b);
  }
  // The estimate is scaled up slightly, so the truncated quotient is right or one too large. Either
  // way the difference below is exact.
  const Real times = std::trunc(ratio * (1 + 0x1p-20F));
  const Real rest = std::fma(-times, divisor, std::fabs(a));
  return std::copysign(rest < 0 ? rest + divisor : rest, a);
}

/// Converts a small integer to float by way of 32 bits. A GPU converts from 32 bits four times as
/// fast as from fewer, which nvcc does not know, so the empty asm hides the original type from it.
CSL_INLINE float to_float(std::int32_t x) {
#ifdef __CUDA_ARCH__
  asm("" : "+r"(x));
#endif
  return static_cast<float>(x);
}

/// Clamps to [0, 1], for free on a GPU. NaN gives 0.
CSL_INLINE float saturate(float x) {
#ifdef __CUDA_ARCH__
  return __saturatef(x);
#else
  return std::fmin(std::fmax(x, 0.0F), 1.0F);
#endif
}

/// a / b, to the precision of `T`. The divisor must be of normal size, since the approximate
/// reciprocal flushes subnormals to zero.
template <class T>
CSL_INLINE Wide<T> quotient(Wide<T> a, Wide<T> b) {
  if constexpr (kUsesApproximations<T>) {
    return a * approximate_reciprocal(b);
  } else {
    return divide(a, b);
  }
}

template <class T>
CSL_INLINE Wide<T> exp2(Wide<T> x) {
  if constexpr (sizeof(T) <= 4) {
    return approximate_exp2(x);
  } else {
    return std::exp2(x);
  }
}

template <class T>
CSL_INLINE Wide<T> expm1(Wide<T> x) {
  if constexpr (kUsesApproximations<T>) {
    // Near 0 the subtraction cancels, and two terms of the series are enough.
    const float series = std::fma(0.5F * x, x, x);
    const float direct = approximate_exp(x) - 1;
    return std::fabs(x) < 0x1p-6F ? series : direct;
  } else {
    return std::expm1(x);
  }
}

/// The rounding error of fma(scale, x, shift): the exact value minus the computed one.
template <class Real>
CSL_INLINE Real fma_error(Real scale, Real x, Real shift) {
  const Real product = std::fma(scale, x, Real{0});
  const Real sum = product + shift;
  const Real from_shift = sum - product;
  const Real sum_error = (product - (sum - from_shift)) + (shift - from_shift);
  return (sum - std::fma(scale, x, shift)) + sum_error + std::fma(scale, x, -product);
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
  if constexpr (std::is_integral_v<Real>) {
    return a > b ? a : b;
  } else {
    return a > b || std::isnan(a) || (a == b && std::signbit(b)) ? a : b;
  }
}

template <class Real>
CSL_INLINE Real minimum(Real a, Real b) {
  if constexpr (std::is_integral_v<Real>) {
    return a < b ? a : b;
  } else {
    return -maximum(-a, -b);
  }
}

/// Whether `later` replaces `earlier` as the best so far, in a search for the first NaN or, if
/// there is none, the first maximum.
template <class Real>
CSL_INLINE bool beats(Real later, Real earlier) {
  return !(later <= earlier) && !std::isnan(earlier);
}

template <class Real>
CSL_INLINE Real clamp(Real x, Real lo, Real hi) {
  return minimum(maximum(x, lo), hi);
}

/// Converts an integer to an unsigned type of at least 32 bits, in which +, - and * wrap and never
/// overflow. Any other value is returned as it is.
template <class T>
CSL_INLINE auto wrapping(T value) {
  if constexpr (std::is_integral_v<T>) {
    return static_cast<std::conditional_t<sizeof(T) <= 4, std::uint32_t, std::uint64_t>>(+value);
  } else {
    return value;
  }
}

}  // namespace csl::math

#pragma once

// The circular and hyperbolic functions as functors, except Tanh, which is an activation. `T` is
// the type that the result will be stored in. f32 and f64 use CUDA's own functions. Those take too
// many instructions for 16-bit types, of which memory delivers twice as many elements in the same
// time, so these mostly use short approximations.

#include <cmath>
#include <cstdint>

#include "csl/device/bits.cuh"
#include "csl/device/math.cuh"
#include "csl/device/polynomials.cuh"

namespace csl::detail {

/// Range reduction: an angle as a number of steps of pi / StepsPerPi, plus a `rest` that is within
/// half a step of 0.
template <int StepsPerPi>
struct ReducedAngle {
  float rest;
  std::uint32_t odd_as_sign;  ///< The sign bit, if the number of steps is odd.

  /// Steps are counted from `phase` steps below 0.
  CSL_INLINE ReducedAngle(float x, float phase) {
    constexpr float kRounder = 0x1.8p23F;  // Adding it leaves a whole number in the low bits.
    const float scaled = x * (StepsPerPi / math::kPi);
    const float count = (phase == 0 ? scaled : scaled + phase) + kRounder;
    const float steps = count - kRounder - phase;
    odd_as_sign = bit_cast<std::uint32_t>(count) << 31;
    rest = std::fma(steps, -0x1.921fb6p1F / StepsPerPi, x);
    rest = std::fma(steps, 0x1.777a5cp-24F / StepsPerPi, rest);
  }
};

/// sin(x + phase * pi), to the precision of a 16-bit float.
CSL_INLINE float rough_sine(float x, float phase) {
  const ReducedAngle<1> angle(x, phase);
  const float sine = angle.rest * polynomial::sine(angle.rest * angle.rest);
  return bit_cast<float>(bit_cast<std::uint32_t>(sine) ^ angle.odd_as_sign);
}

/// The base of Sin, Cos and Tan. A narrow float takes `Self::rough`, unless the angle is very
/// large; everything else takes `Self::exact`.
template <class T, class Self>
struct Circular {
  CSL_INLINE Wide<T> operator()(Wide<T> x) const {
    bool holds = true;
    const Wide<T> result = fast_path(holds, x);
    return holds ? result : of_large_angle(x);
  }

  CSL_INLINE Wide<T> fast_path(bool& holds, Wide<T> x) const {
    if constexpr (math::kUsesApproximations<T>) {
      // Beyond the range of f16, the range reduction would need more digits of pi.
      holds &= std::is_same_v<T, __half> || std::fabs(x) <= 65536;
      return Self::rough(x);
    } else {
      return Self::exact(x);
    }
  }

 private:
  [[gnu::noinline]] static CSL_HOST_DEVICE Wide<T> of_large_angle(Wide<T> x) {
    return Self::exact(x);
  }
};

/// log(size + sqrt(square)), where `square` is about size^2. It gives asinh and acosh, which are
/// also called the area functions.
CSL_INLINE float rough_area(float size, float square) {
  const bool is_huge = size > 0x1p30F;  // The square or the sum could overflow.
  const float sum = size + math::approximate_sqrt(square);
  return std::fma(math::approximate_log2(is_huge ? size : sum), math::kLn2,
                  is_huge ? math::kLn2 : 0);
}

}  // namespace csl::detail

namespace csl::fn {

template <class T = float>
struct Sin : detail::Circular<T, Sin<T>> {
  static CSL_INLINE Wide<T> exact(Wide<T> x) { return std::sin(x); }
  static CSL_INLINE float rough(float x) { return x == 0 ? x : detail::rough_sine(x, 0); }
};

template <class T = float>
struct Cos : detail::Circular<T, Cos<T>> {
  static CSL_INLINE Wide<T> exact(Wide<T> x) { return std::cos(x); }
  static CSL_INLINE float rough(float x) { return detail::rough_sine(x, 0.5F); }
};

template <class T = float>
struct Tan : detail::Circular<T, Tan<T>> {
  static CSL_INLINE Wide<T> exact(Wide<T> x) { return std::tan(x); }
  static CSL_INLINE float rough(float x) {
    const detail::ReducedAngle<2> angle(x, 0);
    const float rest = x == 0 ? x : angle.rest;
    const float tangent = rest * detail::polynomial::tangent(rest * rest);
    return angle.odd_as_sign != 0 ? math::approximate_reciprocal(-tangent) : tangent;
  }
};

template <class T = float>
struct Asin {
  CSL_INLINE Wide<T> operator()(Wide<T> x) const {
    if constexpr (math::kUsesApproximations<T>) {
      return x * detail::polynomial::arcsine(math::approximate_sqrt(1 - std::fabs(x)));
    } else {
      return std::asin(x);
    }
  }
};

template <class T = float>
struct Acos {
  CSL_INLINE Wide<T> operator()(Wide<T> x) const {
    if constexpr (math::kUsesApproximations<T>) {
      const float size = std::fabs(x);
      const float acute = math::approximate_sqrt(1 - size) * detail::polynomial::arccosine(size);
      return x < 0 ? math::kPi - acute : acute;
    } else {
      return std::acos(x);
    }
  }
};

template <class T = float>
struct Atan {
  CSL_INLINE Wide<T> operator()(Wide<T> x) const {
    if constexpr (math::kUsesApproximations<T>) {
      const float size = std::fabs(x);
      const float ratio = size > 1 ? math::approximate_reciprocal(size) : size;
      const float angle = ratio * detail::polynomial::arctangent(ratio * ratio);
      return std::copysign(size > 1 ? math::kPi / 2 - angle : angle, x);
    } else {
      return std::atan(x);
    }
  }
};

// Near 0, the formulas for the odd hyperbolic functions would cancel. There the functions equal x
// to the precision of a 16-bit float, so x is returned.

template <class T = float>
struct Sinh {
  CSL_INLINE Wide<T> operator()(Wide<T> x) const {
    if constexpr (math::kUsesApproximations<T>) {
      const float half = math::approximate_exp2(std::fma(std::fabs(x), math::kLog2E<>, -1.0F));
      const float direct = std::fma(-0.25F, math::approximate_reciprocal(half), half);
      return std::fabs(x) > 0x1p-6F ? std::copysign(direct, x) : x;
    } else {
      return std::sinh(x);
    }
  }
};

template <class T = float>
struct Cosh {
  CSL_INLINE Wide<T> operator()(Wide<T> x) const { return std::cosh(x); }
};

template <class T = float>
struct Asinh {
  CSL_INLINE Wide<T> operator()(Wide<T> x) const {
    if constexpr (math::kUsesApproximations<T>) {
      const float direct = detail::rough_area(std::fabs(x), std::fma(x, x, 1.0F));
      return std::fabs(x) > 0x1p-6F ? std::copysign(direct, x) : x;
    } else {
      return std::asinh(x);
    }
  }
};

template <class T = float>
struct Acosh {
  CSL_INLINE Wide<T> operator()(Wide<T> x) const {
    if constexpr (math::kUsesApproximations<T>) {
      const float direct = detail::rough_area(x, std::fma(x, x, -1.0F));
      return x < 1 ? NAN : direct;
    } else {
      return std::acosh(x);
    }
  }
};

template <class T = float>
struct Atanh {
  CSL_INLINE Wide<T> operator()(Wide<T> x) const {
    if constexpr (math::kUsesApproximations<T>) {
      const float doubled = math::approximate_log2(1 + x) - math::approximate_log2(1 - x);
      return std::fabs(x) > 0x1p-7F ? math::kLn2 / 2 * doubled : x;
    } else {
      return std::atanh(x);
    }
  }
};

}  // namespace csl::fn

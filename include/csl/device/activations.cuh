#pragma once

// The activations as functors. `T` is the type that the result will be stored in: they compute in
// Wide<T>, and take a cheaper route where T has only 16 bits to fill.

#include <cmath>

#include "csl/device/math.cuh"
#include "csl/device/numeric_cast.hpp"

namespace csl::fn {

template <class T = float>
struct Relu {
  CSL_INLINE Wide<T> operator()(Wide<T> x) const { return math::maximum(x, Wide<T>{0}); }
};

template <class T = float>
struct Prelu {
  CSL_INLINE Wide<T> operator()(Wide<T> x, Wide<T> slope) const {
    // With slope 0 the limit at -inf is 0, where the product is NaN.
    const Wide<T> scaled = slope == 0 ? 0 : slope * x;
    return x < 0 ? scaled : x;
  }
};

template <class T = float>
struct LeakyRelu {
  Wide<T> slope;

  CSL_INLINE Wide<T> operator()(Wide<T> x) const { return Prelu<T>{}(x, slope); }
};

template <class T = float>
struct Clip {
  Wide<T> lo;
  Wide<T> hi;

  CSL_INLINE Wide<T> operator()(Wide<T> x) const { return math::minimum(math::maximum(x, lo), hi); }
};

template <class T = float>
struct Abs {
  CSL_INLINE Wide<T> operator()(Wide<T> x) const { return std::fabs(x); }
};

template <class T = float>
struct Tanh {
  CSL_INLINE Wide<T> operator()(Wide<T> x) const {
    if constexpr (sizeof(T) <= 2) {
      return math::approximate_tanh(x);
    } else {
      return std::tanh(x);
    }
  }
};

template <class T = float>
struct Sigmoid {
  CSL_INLINE Wide<T> operator()(Wide<T> x) const {
    if constexpr (sizeof(T) <= 4) {
      return math::approximate_reciprocal(1 + math::approximate_exp(-x));
    } else {
      return 1 / (1 + std::exp(-x));
    }
  }
};

template <class T = float>
struct Elu {
  Wide<T> alpha;

  CSL_INLINE Wide<T> operator()(Wide<T> x) const {
    if constexpr (sizeof(T) <= 2) {
      // Near 0 the subtraction cancels, and two terms of the series are enough.
      const float series = std::fma(0.5F * x, x, x);
      const float direct = math::approximate_exp(x) - 1;
      const float negative = alpha * (x > -0x1p-6F ? series : direct);
      return x < 0 ? negative : x;
    } else {
      return x < 0 ? alpha * std::expm1(x) : x;
    }
  }
};

template <class T = float>
struct Softplus {
  // As max(x, 0) + log(1 + e^-|x|), which cannot overflow.
  CSL_INLINE Wide<T> operator()(Wide<T> x) const {
    if constexpr (sizeof(T) <= 2) {
      // Adding 1 would round a small t away, and two terms of the series are enough.
      const float t = math::approximate_exp(-std::fabs(x));
      const float series = std::fma(-0.5F * t, t, t);
      const float direct = math::kLn2 * math::approximate_log2(1 + t);
      return Relu<T>{}(x) + (t < 0x1p-6F ? series : direct);
    } else {
      return Relu<T>{}(x) + std::log1p(std::exp(-std::fabs(x)));
    }
  }
};

/// (shift + scale * x)^exponent
template <class T = float>
class Power {
  using Real = Wide<T>;

 public:
  CSL_HOST_DEVICE explicit Power(Real exponent, Real scale = 1, Real shift = 0)
      : exponent_(exponent),
        scale_(scale),
        shift_(shift == 0 ? -Real{0} : shift),  // Adding -0 keeps the sign of a zero base.
        negative_factor_(std::pow(Real{-1}, exponent)) {}

  CSL_INLINE Real operator()(Real x) const {
    const Real base = std::fma(scale_, x, shift_);
    if constexpr (sizeof(T) <= 2) {
      // The logarithm's error grows with the exponent; this bound keeps it below 2^-13.
      const float size = std::fabs(base);
      if (size >= 0x1p-126F && size < 0x1p127F && std::fabs(exponent_) <= 256) {
        const float power = math::approximate_exp2(exponent_ * math::approximate_log2(size));
        return base < 0 ? negative_factor_ * power : power;
      }
    }
    return precise(exponent_, scale_, shift_, x);
  }

 private:
  // Out of line, since pow is long and every lane of a pack would get a copy.
  [[gnu::noinline]] static CSL_HOST_DEVICE Real precise(Real exponent, Real scale, Real shift,
                                                        Real x) {
    const Real base = std::fma(scale, x, shift);
    const Real power = std::pow(base, exponent);
    // The exponent magnifies what rounding took from the base, so that part is put back.
    const Real product = std::fma(scale, x, Real{0});
    const Real sum = product + shift;
    const Real from_shift = sum - product;
    const Real sum_error = (product - (sum - from_shift)) + (shift - from_shift);
    const Real lost = (sum - base) + sum_error + std::fma(scale, x, -product);
    const Real corrected = std::fma(power, std::expm1(exponent * (lost / base)), power);
    return std::isfinite(corrected) && corrected != 0 ? corrected : power;
  }

  Real exponent_;
  Real scale_;
  Real shift_;
  Real negative_factor_;  ///< 1 or -1 for a whole exponent, otherwise NaN.
};

}  // namespace csl::fn

#pragma once

// Exponentials, roots and rounding as functors. `T` is the type that the result will be stored in.

#include <cmath>

#include "csl/device/math.cuh"
#include "csl/device/polynomials.cuh"

namespace csl::fn {

/// e^(shift + scale * x)
template <class T = float>
struct Exp {
  Wide<T> scale = 1;
  Wide<T> shift = 0;

  CSL_INLINE Wide<T> operator()(Wide<T> x) const {
    const Wide<T> exponent = std::fma(scale, x, shift);
    if constexpr (math::kUsesApproximations<T>) {
      return math::approximate_exp(exponent);
    } else {
      // Adding a large shift rounds away much of a small x. That error d is put back, as
      // e^(exponent + d) is about e^exponent (1 + d).
      const Wide<T> power = std::exp(exponent);
      const Wide<T> corrected = std::fma(power, math::fma_error(scale, x, shift), power);
      return corrected > 0 ? corrected : power;
    }
  }
};

template <class T = float>
struct Log {
  CSL_INLINE Wide<T> operator()(Wide<T> x) const {
    if constexpr (math::kUsesApproximations<T>) {
      return math::kLn2 * math::approximate_log2_of_any(x);
    } else {
      return std::log(x);
    }
  }
};

template <class T = float>
struct Erf {
  CSL_INLINE Wide<T> operator()(Wide<T> x) const {
    if constexpr (math::kUsesApproximations<T>) {
      // Near 0 the subtraction cancels, and one term of the series is enough.
      const float size = std::fmin(std::fabs(x), 4.0F);
      const float direct =
          1 - math::approximate_exp2(size * detail::polynomial::erfc_exponent(size));
      return std::fabs(x) > 0x1p-7F ? std::copysign(direct, x) : 1.1283792F * x;
    } else {
      return std::erf(x);
    }
  }
};

template <class T = float>
struct Sqrt {
  CSL_INLINE Wide<T> operator()(Wide<T> x) const { return math::square_root(x); }
};

template <class T = float>
struct Rsqrt {
  CSL_INLINE Wide<T> operator()(Wide<T> x) const {
#ifdef __CUDA_ARCH__
    return ::rsqrt(x);
#else
    return 1 / std::sqrt(x);
#endif
  }
};

template <class T = float>
struct Reciprocal {
  CSL_INLINE Wide<T> operator()(Wide<T> x) const { return math::divide<Wide<T>>(1, x); }
};

template <class T = float>
struct Floor {
  CSL_INLINE Wide<T> operator()(Wide<T> x) const { return std::floor(x); }
};

template <class T = float>
struct Ceil {
  CSL_INLINE Wide<T> operator()(Wide<T> x) const { return std::ceil(x); }
};

/// Halves go to the even neighbour.
template <class T = float>
struct Round {
  CSL_INLINE Wide<T> operator()(Wide<T> x) const { return std::rint(x); }
};

}  // namespace csl::fn

#pragma once

// The activations as functors. `T` is the type that the result will be stored in: they compute in
// Wide<T>, and take a cheaper route where T has only 16 bits to fill.

#include <cmath>
#include <type_traits>

#include "csl/device/math.cuh"
#include "csl/device/polynomials.cuh"

namespace csl::detail {

/// Evaluates `function(x, z)`, for a function that approaches x * 2^z as both go to -inf, and takes
/// care of that tail. x is clamped to a finite value, so that -inf gives the limit 0 and not NaN.
/// And 2^z underflows before the product does, so for a very negative z the function is evaluated
/// at z + 16 and scaled back. An f16 result has underflowed long before then.
template <class T, class Function>
CSL_INLINE Wide<T> decay(Wide<T> x, Wide<T> z, const Function& function) {
  const Wide<T> finite = math::maximum<Wide<T>>(x, -0x1p20);
  if constexpr (std::is_same_v<T, __half>) {
    return function(finite, z);
  } else {
    const bool is_far = z < -100;
    const Wide<T> result = function(finite, is_far ? z + 16 : z);
    return is_far ? result * 0x1p-16F : result;
  }
}

/// x / (1 + 2^-z)
template <class T>
CSL_INLINE Wide<T> gate(Wide<T> x, Wide<T> z) {
  return decay<T>(x, z, [](Wide<T> finite, Wide<T> power) {
    return math::quotient<T>(finite, 1 + math::exp2<T>(-power));
  });
}

}  // namespace csl::detail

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

  CSL_INLINE Wide<T> operator()(Wide<T> x) const { return math::clamp(x, lo, hi); }
};

template <class T = float>
struct ThresholdedRelu {
  Wide<T> alpha;

  CSL_INLINE Wide<T> operator()(Wide<T> x) const { return x <= alpha ? 0 : x; }
};

template <class T = float>
struct Shrink {
  Wide<T> lambda;
  Wide<T> bias;

  CSL_INLINE Wide<T> operator()(Wide<T> x) const {
    const Wide<T> otherwise = x <= lambda ? 0 : x - bias;
    return x < -lambda ? x + bias : otherwise;
  }
};

template <class T = float>
struct Hardsigmoid {
  Wide<T> alpha;
  Wide<T> beta;

  CSL_INLINE Wide<T> operator()(Wide<T> x) const {
    return math::clamp<Wide<T>>(std::fma(alpha, x, beta), 0, 1);
  }
};

template <class T = float>
struct Hardswish {
  CSL_INLINE Wide<T> operator()(Wide<T> x) const {
    const Wide<T> bounded = math::maximum<Wide<T>>(x, -3);
    return bounded * (std::fmin(bounded + 3, Wide<T>{6}) * (Wide<T>{1} / 6));
  }
};

template <class T = float>
struct Softsign {
  CSL_INLINE Wide<T> operator()(Wide<T> x) const {
    const Wide<T> finite = math::clamp<Wide<T>>(x, -0x1p60, 0x1p60);
    return math::quotient<T>(finite, 1 + std::fabs(finite));
  }
};

template <class T = float>
struct Tanh {
  CSL_INLINE Wide<T> operator()(Wide<T> x) const {
    if constexpr (math::kUsesApproximations<T>) {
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
    const Wide<T> negative = alpha * math::expm1<T>(x);
    return x < 0 ? negative : x;
  }
};

template <class T = float>
struct Selu {
  Wide<T> alpha;
  Wide<T> gamma;

  CSL_INLINE Wide<T> operator()(Wide<T> x) const { return gamma * Elu<T>{alpha}(x); }
};

template <class T = float>
struct Celu {
  Wide<T> alpha;

  CSL_INLINE Wide<T> operator()(Wide<T> x) const {
    const Wide<T> ratio = math::quotient<T>(x, alpha);
    // e^ratio - 1 is computed as h (h + 2), where h = e^(ratio / 2) - 1, because with a small
    // negative alpha e^ratio overflows before the result does.
    const Wide<T> half = math::expm1<T>(ratio / 2);
    const Wide<T> negative = alpha * half * (half + 2);
    // Where the quotient could underflow, the function is x.
    return x < 0 && std::fabs(ratio) > 0x1p-60F ? negative : x;
  }
};

template <class T = float>
struct Softplus {
  // As max(x, 0) + log(1 + e^-|x|), which cannot overflow.
  CSL_INLINE Wide<T> operator()(Wide<T> x) const {
    if constexpr (math::kUsesApproximations<T>) {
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

template <class T = float>
struct Silu {
  CSL_INLINE Wide<T> operator()(Wide<T> x) const {
    return detail::gate<T>(x, x * math::kLog2E<Wide<T>>);
  }
};

template <class T = float>
struct GeluTanh {
  // (1 + tanh(u)) / 2 is sigmoid(2 u), which does not cancel.
  CSL_INLINE Wide<T> operator()(Wide<T> x) const {
    constexpr auto kLinear = static_cast<Wide<T>>(2.302208198144324889);  // sqrt(8 / pi) log2(e)
    constexpr auto kCubic = static_cast<Wide<T>>(0.1029432395800234874);  // 0.044715 times that
    return detail::gate<T>(x, x * std::fma(x * kCubic, x, kLinear));
  }
};

template <class T = float>
struct Mish {
  // tanh(log(1 + e)) is n / (n + 2), where n = e (e + 2). It rounds to 1 long before n overflows.
  CSL_INLINE Wide<T> operator()(Wide<T> x) const {
    if constexpr (std::is_same_v<T, __half>) {
      // It is cheaper to divide both n and n + 2 by 2 e^2. The divisor can then overflow, but only
      // where the result is too small for f16.
      const float finite = math::maximum(x, -64.0F);
      const float inverse = math::approximate_exp(-finite);
      const float n = inverse + 0.5F;
      return finite * math::quotient<T>(n, std::fma(inverse, inverse, n));
    } else {
      const Wide<T> power = std::fmin(x * math::kLog2E<Wide<T>>, Wide<T>{30});
      return detail::decay<T>(x, power, [](Wide<T> finite, Wide<T> z) {
        const Wide<T> e = math::exp2<T>(z);
        const Wide<T> n = std::fma(e, e, 2 * e);
        return finite * math::quotient<T>(n, n + 2);
      });
    }
  }
};

template <class T = float>
struct Gelu {
  // Computed as max(x, 0) - |x| Phi(-|x|), which does not cancel; Phi is the normal distribution
  // function. The fitted polynomials give Phi times a power of two, because Phi itself would
  // underflow before the product does.
  CSL_INLINE Wide<T> operator()(Wide<T> x) const {
    if constexpr (math::kUsesApproximations<T>) {
      const float b = math::saturate(std::fabs(x) / 16);
      return std::fma(-b, math::approximate_exp2(detail::polynomial::normal_tail_16(b)),
                      Relu<T>{}(x));
    } else if constexpr (sizeof(T) == 4) {
      constexpr auto kSquare = static_cast<float>(-8 * math::kLog2E<double>);
      const float b = std::fmin(std::fabs(x), 15.0F) / 4;
      const float rest =
          detail::polynomial::normal_tail_32(b * math::approximate_reciprocal(b + 1.5F));
      const float square = b * b;
      const float small_terms = std::fma(std::fma(b, b, -square), kSquare, std::fma(b, rest, 1.0F));
      const float tail = std::exp2(std::fma(square, kSquare, small_terms));
      return std::fma(-b, tail, Relu<T>{}(x));
    } else {
      const double finite = x < -37.62 ? -40 : x;  // Flushes what would be subnormal.
      // The factor sqrt(1/2) is the sum of two doubles, since erfc would magnify the rounding error
      // of one.
      const double argument =
          std::fma(finite, -0.7071067811865476, std::fmin(finite, 0.0) * 4.833646656726463e-17);
      return finite * (0.5 * std::erfc(argument));
    }
  }
};

}  // namespace csl::fn

#pragma once

// Powers as functors. `T` is the type that the result will be stored in.

#include <cmath>
#include <cstdint>
#include <type_traits>

#include "csl/device/arithmetic.cuh"
#include "csl/device/bits.cuh"
#include "csl/device/polynomials.cuh"

namespace csl::detail {

/// Applies C's rules for a negative base to |base|^exponent: an odd exponent keeps the base's sign,
/// and a fractional one gives NaN. This is done apart from pow, which gives NaN for any negative
/// base under --use_fast_math.
template <class Real>
class PowerSign {
 public:
  CSL_INLINE explicit PowerSign(Real exponent)
      : is_whole_(std::rint(exponent) == exponent),
        is_odd_(is_whole_ && std::rint(exponent / 2) != exponent / 2) {}

  /// `power` is |base|^exponent.
  CSL_INLINE Real operator()(Real base, Real power) const {
    const bool is_complex = !is_whole_ && base < 0 && base > -INFINITY;
    return std::copysign(is_complex ? NAN : power, is_odd_ ? base : Real{1});
  }

 private:
  bool is_whole_;
  bool is_odd_;
};

/// The fast path for |base|^exponent. It sets `holds` to false if the result may be wrong.
template <class T>
CSL_INLINE Wide<T> fast_power(bool& holds, Wide<T> base, Wide<T> exponent) {
  const Wide<T> size = std::fabs(base);
  if constexpr (math::kUsesApproximations<T>) {
    // The logarithm's error grows with the exponent; this bound keeps it below 2^-13.
    holds &= std::fabs(exponent) <= 256 && exponent != 0;
    return math::approximate_exp2(exponent * math::approximate_log2_of_any(size));
  } else if constexpr (sizeof(T) == 4) {
    // With size = m 2^e and m near 1, the large part of exponent * log2(size) is exact. That
    // product is split into a whole number, which is added to the result's exponent bits, and a
    // small rest, which goes through exp2.
    constexpr std::int32_t kRootOfHalf = 0x3F3504F3;
    constexpr float kRounder = 0x1.8p23F;
    const std::int32_t e = (bit_cast<std::int32_t>(size) - kRootOfHalf) >> 23;
    const float above_one = bit_cast<float>(bit_cast<std::int32_t>(size) - e * (1 << 23)) - 1;
    const float log = above_one * polynomial::logarithm(above_one);
    const float estimate = exponent * (static_cast<float>(e) + log);
    const float whole = estimate + kRounder;
    const float rest =
        std::fma(exponent, log, std::fma(exponent, static_cast<float>(e), kRounder - whole));
    const auto power = bit_cast<float>(bit_cast<std::uint32_t>(math::approximate_exp2(rest)) +
                                       (bit_cast<std::uint32_t>(whole) << 23));
    const bool is_plain_zero = size == 0 && exponent > 0;
    holds &= is_plain_zero || (std::fabs(estimate) < 125 && size >= 0x1p-126F && size < INFINITY);
    const float general = is_plain_zero ? 0 : power;
    return exponent == 2 ? size * size : general;
  } else {
    return exponent == 2 ? size * size : std::pow(size, exponent);
  }
}

/// |base|^exponent for any arguments. It is out of line, since pow is long and every lane of a pack
/// would get a copy.
template <class Real>
[[gnu::noinline]] CSL_HOST_DEVICE Real any_power(Real base, Real exponent) {
  // Under --use_fast_math, pow gives NaN in some of the cases whose result is 1.
  return exponent == 0 || std::fabs(base) == 1 ? 1 : std::pow(std::fabs(base), exponent);
}

}  // namespace csl::detail

namespace csl::fn {

/// As C's pow. Integers wrap, and a negative exponent gives the truncated reciprocal.
template <class T = float>
struct Pow {
  CSL_INLINE Wide<T> operator()(Wide<T> base, Wide<T> exponent) const {
    if constexpr (std::is_integral_v<T>) {
      auto left = static_cast<std::make_unsigned_t<T>>(exponent);
      if (exponent != 0 && Sign<T>{}(exponent) != 1) {
        base = Abs<T>{}(base) == 1 ? base : 0;
        left = 2 - left % 2;
      }
      T power = 1;
      CSL_NO_UNROLL
      for (; left != 0; left /= 2, base = Mul<T>{}(base, base)) {
        power = left % 2 != 0 ? Mul<T>{}(power, base) : power;
      }
      return power;
    } else {
      bool holds = true;
      const Wide<T> power = fast_path(holds, base, exponent);
      return holds ? power : detail::PowerSign(exponent)(base, detail::any_power(base, exponent));
    }
  }

  template <class Same = T, std::enable_if_t<!std::is_integral_v<Same>, int> = 0>
  CSL_INLINE Wide<T> fast_path(bool& holds, Wide<T> base, Wide<T> exponent) const {
    return detail::PowerSign(exponent)(base, detail::fast_power<T>(holds, base, exponent));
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
        sign_(exponent) {}

  CSL_INLINE Real operator()(Real x) const {
    bool holds = true;
    const Real power = fast_path(holds, x);
    return holds ? power
                 : sign_(std::fma(scale_, x, shift_), precise(exponent_, scale_, shift_, x));
  }

  CSL_INLINE Real fast_path(bool& holds, Real x) const {
    // The exponent magnifies the rounding error of the base. That is within bounds for a narrow
    // float, for a small exponent, or without a shift.
    holds &= math::kUsesApproximations<T> || std::fabs(exponent_) <= 2 || shift_ == 0;
    const Real base = std::fma(scale_, x, shift_);
    return sign_(base, detail::fast_power<T>(holds, base, exponent_));
  }

 private:
  /// The slow path, which corrects the power for the rounding error of the base.
  [[gnu::noinline]] static CSL_HOST_DEVICE Real precise(Real exponent, Real scale, Real shift,
                                                        Real x) {
    const Real base = std::fma(scale, x, shift);
    const Real power = detail::any_power(base, exponent);
    const Real lost = math::fma_error(scale, x, shift) / base;
    const Real corrected = std::fma(power, std::expm1(exponent * lost), power);
    return std::isfinite(corrected) && corrected != 0 ? corrected : power;
  }

  Real exponent_;
  Real scale_;
  Real shift_;
  detail::PowerSign<Real> sign_;
};

}  // namespace csl::fn

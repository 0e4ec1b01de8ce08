#pragma once

#include <cmath>

#include "csl/device/math.cuh"
#include "engine/core/scaled.cuh"

namespace csl::detail {

/// The formula of local response normalisation, which the row and window engines share:
///
///     x * (bias + scale * the sum of the squares of a window)^exponent
///
/// fast_path() takes the power as 2^(exponent * log2(base)). Where that would be
/// inaccurate or leave the range of Real, slow_path() sums the squares again with a separate
/// exponent.
template <class T>
class LrnFormula {
 public:
  using Real = Wide<T>;

  LrnFormula(double scale, double exponent, double bias)
      : scale_(static_cast<Real>(scale)),
        exponent_(static_cast<Real>(exponent)),
        bias_(static_cast<Real>(bias)),
        whole_scale_(normalised(scale)),
        whole_bias_(normalised(bias)) {
    // Work out how far the fast path can be trusted. The error of 2^power grows with the power. And
    // a base near the ends of the range may have lost squares that underflowed, the more so the
    // larger the scale.
    const double most_log = FloatRange<Real>::kExponentBias - 16 - std::log2(std::fmax(scale, 1));
    most_power_ = static_cast<Real>(
        std::fmin(math::kUsesApproximations<T> ? 64 : 8, std::fabs(exponent) * most_log));
    if ((scale != 0 && !std::isnormal(scale_)) || (bias != 0 && !std::isnormal(bias_))) {
      most_power_ = -1;
    }
  }

  /// Whether fast_path() is right for any window of `size` f16 values, as it is for all usual
  /// parameters.
  [[nodiscard]] bool always_holds_for_f16(int size) const {
    const auto holds_at = [&](double base) {
      return std::fabs(exponent_ * std::log2(base)) < most_power_;
    };
    return holds_at(bias_ > 0 ? bias_ : scale_ * 0x1p-48) &&
           holds_at(bias_ + scale_ * size * 0x1p32);
  }

  /// The fast path, given the window's sum of squares. It sets `holds` to false where only
  /// slow_path() is right.
  CSL_INLINE Real fast_path(bool& holds, Real x, Real squares) const {
    const Real power = exponent_ * log2(std::fma(scale_, squares, bias_));
    holds &= std::fabs(power) <= most_power_;
    return x * math::exp2<T>(power);
  }

  /// The slow path, which is right for any values. The window is `read(i)` for i in [begin, end).
  template <class Read>
  [[nodiscard]] CSL_INLINE Real slow_path(Real x, int begin, int end, const Read& read) const {
    Real largest = 0;
    CSL_NO_UNROLL
    for (int i = begin; i < end; ++i) {
      largest = std::fmax(largest, std::fabs(read(i)));
    }
    const int exponent = scaling_exponent(largest);
    Real squares = 0;
    CSL_NO_UNROLL
    for (int i = begin; i < end; ++i) {
      const Real scaled = read(i) * power_of_two<Real>(-exponent);
      squares = std::fma(scaled, scaled, squares);
    }
    return from_scaled(x, squares, 2 * exponent);
  }

 private:
  using Number = Scaled<Total<Real>>;

  static CSL_INLINE Real log2(Real x) {
    if constexpr (sizeof(T) <= 4) {
      return math::approximate_log2(x);
    } else {
      return std::log2(x);
    }
  }

  /// `value` * 2^exponent, as a mantissa from 1/2 to 1 and an exponent.
  template <class Value>
  static CSL_INLINE Number normalised(Value value, int exponent = 0) {
    int own = 0;
    const auto mantissa = static_cast<Real>(std::isfinite(value) ? std::frexp(value, &own) : value);
    return {{mantissa}, own + exponent};
  }

  /// The formula for a sum of squares of `squares` * 2^squares_exponent. It keeps the whole powers
  /// of two apart from the mantissas, so that only the final result can overflow.
  [[nodiscard]] CSL_INLINE Real from_scaled(Real x, Real squares, int squares_exponent) const {
    const Number sum =
        Number({whole_scale_.value.sum * squares}, whole_scale_.exponent + squares_exponent)
            .combine(whole_bias_);
    const Number base = normalised(sum.value.sum, sum.exponent);
    if (exponent_ == 0) {
      return x;
    }
    const Real mantissa_power = exponent_ * log2(base.value.sum);
    if (!std::isfinite(mantissa_power)) {
      return x * math::exp2<T>(mantissa_power);
    }
    const auto base_exponent = static_cast<Real>(base.exponent);
    const Real whole = std::rint(std::fma(exponent_, base_exponent, mantissa_power));
    const Real fraction = std::fma(exponent_, base_exponent, -whole) + mantissa_power;
    const Number factor = normalised(x, static_cast<int>(math::clamp<Real>(whole, -4000, 4000)));
    return std::ldexp(factor.value.sum * math::exp2<T>(fraction), factor.exponent);
  }

  Real scale_;
  Real exponent_;
  Real bias_;
  /// The scale and the bias again, each as a mantissa and an exponent, which keeps the range of a
  /// double.
  Number whole_scale_;
  Number whole_bias_;
  Real most_power_;  ///< The largest |power| that fast_path() accepts; -1 if it accepts none.
};

}  // namespace csl::detail

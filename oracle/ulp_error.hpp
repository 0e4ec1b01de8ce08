#pragma once

// The measure of error that docs/numerics.md bounds.

#include <cmath>

#include "csl/values/dtype.hpp"
#include "oracle/formulas.hpp"

namespace oracle {

/// f16, bf16, f32 or f64.
class FloatFormat {
 public:
  explicit FloatFormat(csl::DType dtype) {
    constexpr int kFractionBits[] = {10, 7, 23, 52};
    fraction_bits_ = kFractionBits[static_cast<int>(dtype)];
    max_exponent_ = (1 << (8 * csl::size_of(dtype) - fraction_bits_ - 2)) - 1;
  }

  [[nodiscard]] CSL_HOST_DEVICE bool is_16_bit() const { return fraction_bits_ < 16; }

  template <class Real>
  [[nodiscard]] CSL_HOST_DEVICE Real ulp(Real value) const {
    const int exponent =
        std::ilogb(clip<Real>(std::fabs(value), std::ldexp(Real{1}, 1 - max_exponent_),
                              std::ldexp(Real{1}, max_exponent_)));
    return std::ldexp(Real{1}, exponent - fraction_bits_);
  }

  /// With infinity, and all that overflows, as one step past the largest value.
  template <class Real>
  [[nodiscard]] CSL_HOST_DEVICE Real bounded(Real value) const {
    const Real limit = std::ldexp(Real{2}, max_exponent_);
    return clip(value, -limit, limit);
  }

  template <class Real>
  [[nodiscard]] CSL_HOST_DEVICE Real rounded(Real value) const {
    return std::nearbyint(bounded(value) / ulp(value)) * ulp(value);
  }

  /// Whether a transcendental result may be given as 0.
  template <class Real>
  [[nodiscard]] CSL_HOST_DEVICE bool may_flush(Real value) const {
    return std::fabs(value) < (fraction_bits_ > 23 ? 0x1p-1022 : 0x1p-126);
  }

 private:
  int fraction_bits_;
  int max_exponent_;
};

/// What a unary op must give.
struct Promise {
  Formula formula;
  bool correctly_rounded;
  double parameters[3] = {};

  [[nodiscard]] double bound(const FloatFormat& format) const {
    const double otherwise = format.is_16_bit() ? 1 : 4;
    return correctly_rounded ? 0 : otherwise;
  }

  /// In ULPs: from the correctly rounded value or, for the other ops on f32 and f64, from the
  /// nearest exact value of an input within 1 ULP. Real must be wider than the format.
  template <class Real>
  [[nodiscard]] CSL_HOST_DEVICE Real error(const FloatFormat& format, Real x, Real result) const {
    // Rounding to a long double first could round twice, and a double does these ops right.
    const Real exact = correctly_rounded ? unary(formula, parameters, static_cast<double>(x))
                                         : unary(formula, parameters, x);
    if (std::isnan(exact) || std::isnan(result)) {
      return std::isnan(exact) && std::isnan(result) ? 0 : INFINITY;
    }
    const Real got = format.bounded(result);
    const Real nearest = format.rounded(exact);
    if (got == nearest || (!correctly_rounded && got == 0 && format.may_flush(exact))) {
      return 0;
    }
    if (correctly_rounded || format.is_16_bit() || std::isinf(x)) {
      return std::fabs(got - nearest) / format.ulp(std::fmin(std::fabs(got), std::fabs(nearest)));
    }
    const Real below = unary(formula, parameters, x - format.ulp(x));
    const Real above = unary(formula, parameters, x + format.ulp(x));
    const Real closest = format.bounded(clip(got, std::fmin(exact, std::fmin(below, above)),
                                             std::fmax(exact, std::fmax(below, above))));
    return std::fabs(got - closest) / format.ulp(closest);
  }
};

}  // namespace oracle

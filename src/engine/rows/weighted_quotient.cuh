#pragma once

#include <cmath>

#include "engine/core/scaled.cuh"

namespace csl::detail {

/// The functor x / (divisor * 2^exponent) * weight, which is the result of a norm that subtracts no
/// mean. The quotient may underflow although its product with a large weight is an ordinary number.
/// Such an element therefore takes a large power of two from its weight before it is divided.
template <class T, bool = kNeedsScaling<T>>
class WeightedQuotient {
  using Real = Wide<T>;

 public:
  /// `reciprocal` is that of `divisor`, or 0 if the results are to be 0.
  CSL_INLINE WeightedQuotient(Real divisor, Real reciprocal, int exponent) {
    constexpr int kMoved = FloatRange<Real>::kNormalExponents;
    rest_ = reciprocal;
    factor_ = 1;
    underflows_below_ = divisor * power_of_two<Real>(-kMoved);
    raised_factor_ = power_of_two<Real>(kMoved);
    weight_factor_ = power_of_two<Real>(-kMoved);
    if (CSL_UNLIKELY(exponent != 0)) {
      // The whole scale may be out of range, so x is multiplied by 2^power and then by the rest.
      // When that scales it down, at least 2^28 is moved from the power to the rest, as a small x
      // could otherwise underflow between the two multiplications. Under a huge epsilon the rest
      // takes more, so that the power stays in range.
      const int spare = exponent > 0 ? greater(clamped(exponent - kMoved, 28, kMoved - 2),
                                               exponent - 3 * kMoved - 12)
                                     : 0;
      const int power = spare - exponent;
      rest_ = std::ldexp(reciprocal, -spare);
      factor_ = std::ldexp(Real{1}, power);
      underflows_below_ = std::ldexp(divisor, exponent - kMoved);
      raised_factor_ = std::ldexp(Real{1}, lesser(power, 0) + kMoved);
      weight_factor_ = power_of_two<Real>(greater(power, 0) - kMoved);
    }
    harmless_weight_ = exponent == 0 ? kHarmlessWeight : -1;
  }

  CSL_INLINE Real operator()(Real x, Real weight) const {
    const bool underflows = std::fabs(x) < underflows_below_;
    return x * (underflows ? raised_factor_ : factor_) * rest_ *
           (underflows ? weight * weight_factor_ : weight);
  }

  /// Holds for a row with no exponent, unless the weight is large. It gives the same bits as
  /// operator() wherever the quotient does not underflow.
  CSL_INLINE Real fast_path(bool& holds, Real x, Real weight) const {
    holds &= std::fabs(weight) <= harmless_weight_;
    return x * rest_ * weight;
  }

 private:
  /// A quotient that underflows is off by up to half of the least subnormal Real. A weight of this
  /// size makes that an eighth of a bf16's last bit, or half of the 8 ULP that sums are allowed.
  static constexpr Real kHarmlessWeight = sizeof(T) == 2 ? 0x1p14 : 8;

  Real factor_;
  Real rest_;
  Real underflows_below_;  ///< The magnitude of x below which the quotient is subnormal.
  Real raised_factor_;     ///< Takes the place of `factor_` for such an x.
  Real weight_factor_;     ///< Multiplies the weight of such an x, to make up for that.
  Real harmless_weight_;
};

/// For f16, whose results are too coarse to show a float's underflow under any weight.
template <class T>
class WeightedQuotient<T, false> {
 public:
  CSL_INLINE WeightedQuotient(float /*divisor*/, float reciprocal, int exponent)
      : scale_(reciprocal * power_of_two<float>(-exponent)) {}

  CSL_INLINE float operator()(float x, float weight) const { return x * scale_ * weight; }

 private:
  float scale_;
};

}  // namespace csl::detail

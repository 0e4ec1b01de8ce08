#pragma once

// The row ops of the norms. run_rows.cuh describes what a row op has, and scaled.cuh how sums are
// kept from overflowing and underflowing.

#include <cmath>
#include <cstdint>

#include "csl/device/elementary.cuh"
#include "engine/core/scaled.cuh"
#include "engine/rows/moments.cuh"
#include "engine/rows/row_plan.hpp"
#include "engine/rows/weighted_quotient.cuh"

namespace csl::detail {

/// fragment.map(f, parameters...), which reads the parameters only once if they are constant along
/// the fragment.
template <class Fragment, class F, class... Parameters>
CSL_INLINE void map_weighted(const Fragment& fragment, const F& f,
                             const Parameters&... parameters) {
  if ((parameters.is_constant() && ...)) {
    const auto map_with = [&](auto... values) {
      fragment.map([&](auto x) { return f(x, values...); });
    };
    map_with(parameters[0]...);
  } else {
    fragment.map(f, parameters...);
  }
}

/// The exponent of the power of two that, as a divisor, brings the largest magnitude in a fragment
/// near 1.
template <class Real, class Fragment>
CSL_INLINE int fragment_exponent(const Fragment& fragment) {
  return scaling_exponent(fragment.fold(
      Real{0}, [](Real most, Real x, auto /*at*/) { return std::fmax(most, std::fabs(x)); }));
}

/// Computes (x - mean) / sqrt(variance + epsilon), or with `adds_after_root` (x - mean) /
/// (sqrt(variance) + epsilon), and then applies the weight and the bias.
template <class T, bool kAddsResidual, bool kScales = kNeedsScaling<T>>
struct StandardiseOp {
  using Element = T;
  using Real = Wide<T>;
  using State = Scaled<Moments<Real>, kScales>;
  static constexpr int kOperands = kAddsResidual ? kRowOperands : kBias + 1;
  static constexpr bool kReduces = false;
  static constexpr int kLongestRegisterFragment = kRegisterFragment;

  ScaledSum<T, kScales> epsilon;
  bool adds_after_root;

  [[nodiscard]] CSL_INLINE StandardiseOp<T, kAddsResidual, false> unscaled() const {
    return {{epsilon.value, 0}, adds_after_root};
  }

  static CSL_INLINE bool is_safe(const Moments<Real>& moments) {
    return FloatRange<Real>::is_safe(std::fma(moments.origin, moments.origin, moments.squares));
  }

  template <class Fragment, class Context>
  [[nodiscard]] CSL_INLINE State thread_reduce(const Fragment& fragment,
                                               const Context& /*context*/) const {
    // Summing squared distances from the mean avoids cancellation, but finding the mean takes a
    // pass of its own. A 16-bit result can spare three bits, so there any element within sqrt(8)
    // standard deviations of the mean does as well. If the chosen element proves to be further off
    // (`cancels`), the two passes are made after all.
    Moments<Real> moments = math::kUsesApproximations<T>
                                ? moments_about(fragment.typical(), fragment, 1)
                                : two_passes(fragment, 1);
    const bool cancels = math::kUsesApproximations<T> &&
                         moments.count * moments.offset * moments.offset > 8 * moments.squares;
    const bool is_unsafe = kScales && !is_safe(moments);
    int exponent = 0;
    if (CSL_UNLIKELY(cancels || is_unsafe)) {
      exponent = is_unsafe ? fragment_exponent<Real>(fragment) : 0;
      if (cancels || exponent != 0) {
        moments = two_passes(fragment, power_of_two<Real>(-exponent));
      }
    }
    return {moments, exponent + fragment.exponent()};
  }

  template <class Fragment, class Context>
  CSL_INLINE void epilogue(const State& row, const Fragment& fragment,
                           const Context& context) const {
    const Moments<Real>& moments = row.value;
    auto [scale, exponent] = reciprocal_deviation(row);
    // `factor` brings x to the units of the state, and `error` is the rounding error of `mean`.
    Real factor = power_of_two<Real>(fragment.exponent() - row.exponent);
    Real mean = moments.origin + moments.offset;
    Real error = (mean - moments.origin) - moments.offset;
    int lift = 0;
    if (CSL_UNLIKELY(exponent != 0)) {
      // Epsilon swamps the variance, so the normalised values may underflow although their products
      // with a large weight do not. They are kept 2^lift times too large, but below 1, until the
      // weight has been applied. Distances above 1 are first brought near it, so that the scale
      // does not underflow either.
      const int spread = scaling_exponent(std::sqrt(moments.squares));
      const int excess = greater(spread, 0);
      lift = clamped(-(spread + scaling_exponent(scale) + exponent + 2), 0,
                     FloatRange<Real>::kNormalExponents);
      factor *= power_of_two<Real>(-excess);
      mean *= power_of_two<Real>(-excess);
      error *= power_of_two<Real>(-excess);
      // The scale overflows only if all elements are equal. It is kept finite because their
      // distances of 0 times infinity would be NaN.
      scale = std::fmin(std::ldexp(scale, exponent + lift + excess), FloatRange<Real>::kLargest);
    }
    const auto result = [factor, mean, scale = scale, shift = error * scale,
                         drop = power_of_two<Real>(-lift)](Real x, Real weight, Real bias) {
      const Real normalised = std::fma(std::fma(x, factor, -mean), scale, shift);
      return kScales ? std::fma(normalised * weight, drop, bias)
                     : std::fma(normalised, weight, bias);
    };
    // An absent bias is -0, which changes no value when it is added.
    map_weighted(fragment, result, context.template parameter<T>(kWeight, 1),
                 context.template parameter<T>(kBias, -0.0F));
  }

 private:
  struct Sums {
    int count;
    Real distances;
    Real squares;
  };

  /// The sums for the fragment's elements times `factor`. The next two functions apply `factor` in
  /// the same way.
  template <class Fragment>
  static CSL_INLINE Sums sums_about(Real origin, const Fragment& fragment, Real factor) {
    return fragment.fold(Sums{}, [&](const Sums& sums, Real x, auto /*at*/) {
      const Real distance = std::fma(x, factor, -origin);
      return Sums{sums.count + 1, sums.distances + distance,
                  std::fma(distance, distance, sums.squares)};
    });
  }

  template <class Fragment>
  static CSL_INLINE Moments<Real> moments_about(Real origin, const Fragment& fragment,
                                                Real factor) {
    const Sums sums = sums_about(origin, fragment, factor);
    const auto count = static_cast<Real>(sums.count);
    return Moments<Real>::about(origin, count, Moments<Real>::quotient(sums.distances, count),
                                sums.distances, sums.squares);
  }

  template <class Fragment>
  static CSL_INLINE Moments<Real> two_passes(const Fragment& fragment, Real factor) {
    const Moments<Real> rough = moments_about(fragment.front() * factor, fragment, factor);
    return moments_about(rough.origin + rough.offset, fragment, factor);
  }

  struct Scale {
    Real value;
    int exponent;
  };

  /// 1 / the standard deviation, with epsilon included, in the scaled units of `row.value`.
  [[nodiscard]] CSL_INLINE Scale reciprocal_deviation(const State& row) const {
    using Sum = ScaledSum<T, kScales>;
    const Real variance = math::quotient<T>(row.value.squares, row.value.count);
    if (adds_after_root) {
      const Sum total = Sum({std::sqrt(variance)}, row.exponent).combine(epsilon);
      return {1 / total.value.sum, row.exponent - total.exponent};
    }
    const Sum total = Sum({variance}, 2 * row.exponent).combine(epsilon);
    return {fn::Rsqrt<T>{}(total.value.sum), row.exponent - total.exponent / 2};
  }
};

enum class Magnitude : std::uint8_t { root_mean_square, l1, l2 };

/// Divides x by its row's magnitude, and then applies the weight. Epsilon is added to the mean
/// square, but is a lower bound for an L1 or L2 norm.
template <class T, bool kAddsResidual, bool kScales = kNeedsScaling<T>>
struct RescaleOp {
  using Element = T;
  using Real = Wide<T>;
  using State = ScaledSum<T, kScales>;
  static constexpr int kOperands = kAddsResidual ? kRowOperands : kBias + 1;
  static constexpr bool kReduces = false;
  static constexpr int kLongestRegisterFragment = kRegisterFragment;

  Magnitude magnitude;
  State epsilon;
  Real reciprocal_length;

  [[nodiscard]] CSL_INLINE RescaleOp<T, kAddsResidual, false> unscaled() const {
    return {magnitude, {epsilon.value, 0}, reciprocal_length};
  }

  static CSL_INLINE bool is_safe(const Total<Real>& total) {
    return FloatRange<Real>::is_safe(total.sum);
  }

  template <class Fragment, class Context>
  [[nodiscard]] CSL_INLINE State thread_reduce(const Fragment& fragment,
                                               const Context& /*context*/) const {
    Real sum = sum_of(fragment, 1);
    int exponent = 0;
    if (CSL_UNLIKELY(kScales && !is_safe({sum}))) {
      exponent = fragment_exponent<Real>(fragment);
      if (exponent != 0) {
        sum = sum_of(fragment, power_of_two<Real>(-exponent));
      }
    }
    return {{sum}, (magnitude == Magnitude::l1 ? 1 : 2) * (exponent + fragment.exponent())};
  }

  template <class Fragment, class Context>
  CSL_INLINE void epilogue(const State& row, const Fragment& fragment,
                           const Context& context) const {
    Real divisor = 0;
    Real scale = 0;
    int exponent = 0;
    if (magnitude == Magnitude::root_mean_square) {
      const State total = State({row.value.sum * reciprocal_length}, row.exponent).combine(epsilon);
      scale = fn::Rsqrt<T>{}(total.value.sum);
      divisor = total.value.sum * scale;
      exponent = total.exponent / 2;
    } else {
      State norm =
          magnitude == Magnitude::l1 ? row : State({std::sqrt(row.value.sum)}, row.exponent / 2);
      State least = epsilon;
      State::align(norm, least);
      divisor = math::maximum(norm.value.sum, least.value.sum);
      scale = divisor == 0 ? 0 : 1 / divisor;
      exponent = norm.exponent;
    }
    map_weighted(fragment, WeightedQuotient<T>(divisor, scale, exponent - fragment.exponent()),
                 context.template parameter<T>(kWeight, 1));
  }

 private:
  /// The sum of the magnitudes (for L1) or of the squares of the fragment's elements times
  /// `factor`.
  template <class Fragment>
  [[nodiscard]] CSL_INLINE Real sum_of(const Fragment& fragment, Real factor) const {
    if (magnitude == Magnitude::l1) {
      return fragment.fold(
          Real{0}, [&](Real sum, Real x, auto /*at*/) { return sum + std::fabs(x * factor); });
    }
    return fragment.fold(Real{0}, [&](Real sum, Real x, auto /*at*/) {
      return std::fma(x * factor, x * factor, sum);
    });
  }
};

}  // namespace csl::detail

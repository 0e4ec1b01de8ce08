#pragma once

#include <cmath>
#include <cstdint>

#include "csl/device/elementary.cuh"
#include "engine/core/scaled.cuh"
#include "engine/rows/moments.cuh"
#include "engine/rows/row_plan.hpp"

namespace csl::detail {

/// Maps a line to weight * normalised(x) + bias.
template <class T, bool kHasBias, class Line, class Site, class Normalise>
CSL_INLINE void map_weighted(const Line& line, const Site& site, const Normalise& normalised) {
  using Real = Wide<T>;
  const auto weight = site.template parameter<T>(kWeight, 1);
  const auto bias = site.template parameter<T>(kBias, -0.0F);
  if (weight.is_constant() && (!kHasBias || bias.is_constant())) {
    line.map([&, w = weight[0], b = kHasBias ? bias[0] : Real{-0.0}](Real x) {
      return std::fma(normalised(x), w, b);
    });
  } else if constexpr (kHasBias) {
    line.map([&](Real x, Real w, Real b) { return std::fma(normalised(x), w, b); }, weight, bias);
  } else {
    line.map([&](Real x, Real w) { return normalised(x) * w; }, weight);
  }
}

/// The power of two that brings the largest element of a line near 1.
template <class Real, class Line>
CSL_INLINE int line_exponent(const Line& line) {
  return scaling_exponent(line.fold(
      Real{0}, [](Real most, Real x, auto /*at*/) { return std::fmax(most, std::fabs(x)); }));
}

/// (x - mean) / sqrt(variance + epsilon), or (x - mean) / (sqrt(variance) + epsilon)
template <class T, bool kAddsResidual>
struct StandardiseOp {
  using Element = T;
  using Real = Wide<T>;
  using State = Scaled<Moments<Real>, kNeedsScaling<T>>;
  static constexpr int kOperands = kAddsResidual ? kRowOperands : kBias + 1;
  static constexpr bool kReduces = false;
  static constexpr int kLongestRegisterFragment = kRegisterFragment;

  ScaledSum<T> epsilon;
  bool adds_after_root;

  template <class Line, class Site>
  [[nodiscard]] CSL_INLINE State thread_reduce(const Line& line, const Site& /*site*/) const {
    // Distances from the mean do not cancel, but finding it takes a pass. A 16-bit result can spare
    // three bits, so any element within sqrt(8) standard deviations of the mean will do as well.
    Moments<Real> moments =
        math::kIsRough<T> ? moments_about(line.typical(), line, 1) : two_passes(line, 1);
    const bool cancels =
        math::kIsRough<T> && moments.count * moments.offset * moments.offset > 8 * moments.squares;
    const bool is_unsafe =
        kNeedsScaling<T> &&
        !FloatRange<Real>::is_safe(std::fma(moments.origin, moments.origin, moments.squares));
    int exponent = 0;
    if (CSL_UNLIKELY(cancels || is_unsafe)) {
      exponent = is_unsafe ? line_exponent<Real>(line) : 0;
      if (cancels || exponent != 0) {
        moments = two_passes(line, power_of_two<Real>(-exponent));
      }
    }
    return {moments, exponent + line.exponent()};
  }

  template <class Line, class Site>
  CSL_INLINE void epilogue(const State& row, const Line& line, const Site& site) const {
    const Moments<Real>& moments = row.value;
    const Real scale = reciprocal_deviation(row);
    const Real mean = moments.origin + moments.offset;
    const Real shift = ((mean - moments.origin) - moments.offset) * scale;
    const Real factor = power_of_two<Real>(line.exponent() - row.exponent);
    map_weighted<T, true>(
        line, site, [&](Real x) { return std::fma(std::fma(x, factor, -mean), scale, shift); });
  }

 private:
  struct Sums {
    int count;
    Real distances;
    Real squares;
  };

  /// Of the line's elements times `factor`, as are the moments below.
  template <class Line>
  static CSL_INLINE Sums sums_about(Real origin, const Line& line, Real factor) {
    return line.fold(Sums{}, [&](const Sums& sums, Real x, auto /*at*/) {
      const Real distance = std::fma(x, factor, -origin);
      return Sums{sums.count + 1, sums.distances + distance,
                  std::fma(distance, distance, sums.squares)};
    });
  }

  template <class Line>
  static CSL_INLINE Moments<Real> moments_about(Real origin, const Line& line, Real factor) {
    const Sums sums = sums_about(origin, line, factor);
    const auto count = static_cast<Real>(sums.count);
    return Moments<Real>::about(origin, count, Moments<Real>::share(sums.distances, count),
                                sums.distances, sums.squares);
  }

  template <class Line>
  static CSL_INLINE Moments<Real> two_passes(const Line& line, Real factor) {
    const Moments<Real> rough = moments_about(line.front() * factor, line, factor);
    return moments_about(rough.origin + rough.offset, line, factor);
  }

  /// With epsilon, and in the units of `row.value`.
  [[nodiscard]] CSL_INLINE Real reciprocal_deviation(const State& row) const {
    const Real variance = math::quotient<T>(row.value.squares, row.value.count);
    Real scale = 0;
    int exponent = 0;
    if (adds_after_root) {
      const auto total = ScaledSum<T>({std::sqrt(variance)}, row.exponent).combine(epsilon);
      scale = 1 / total.value.sum;
      exponent = total.exponent;
    } else {
      const auto total = ScaledSum<T>({variance}, 2 * row.exponent).combine(epsilon);
      scale = fn::Rsqrt<T>{}(total.value.sum);
      exponent = total.exponent / 2;
    }
    if (CSL_UNLIKELY(exponent != row.exponent)) {
      // It overflows only for equal elements, whose distances of 0 must not meet an infinity.
      scale = std::fmin(std::ldexp(scale, row.exponent - exponent), FloatRange<Real>::kLargest);
    }
    return scale;
  }
};

enum class Magnitude : std::uint8_t { root_mean_square, l1, l2 };

/// x over its row's magnitude.
template <class T, bool kAddsResidual>
struct RescaleOp {
  using Element = T;
  using Real = Wide<T>;
  using State = ScaledSum<T>;
  static constexpr int kOperands = kAddsResidual ? kRowOperands : kBias + 1;
  static constexpr bool kReduces = false;
  static constexpr int kLongestRegisterFragment = kRegisterFragment;

  Magnitude magnitude;
  ScaledSum<T> epsilon;
  Real reciprocal_length;

  template <class Line, class Site>
  [[nodiscard]] CSL_INLINE State thread_reduce(const Line& line, const Site& /*site*/) const {
    Real sum = sum_of(line, 1);
    int exponent = 0;
    if (CSL_UNLIKELY(kNeedsScaling<T> && !FloatRange<Real>::is_safe(sum))) {
      exponent = line_exponent<Real>(line);
      if (exponent != 0) {
        sum = sum_of(line, power_of_two<Real>(-exponent));
      }
    }
    return {{sum}, (magnitude == Magnitude::l1 ? 1 : 2) * (exponent + line.exponent())};
  }

  template <class Line, class Site>
  CSL_INLINE void epilogue(const State& row, const Line& line, const Site& site) const {
    Real scale = 0;
    int exponent = 0;
    if (magnitude == Magnitude::root_mean_square) {
      const State total = State({row.value.sum * reciprocal_length}, row.exponent).combine(epsilon);
      scale = fn::Rsqrt<T>{}(total.value.sum);
      exponent = total.exponent / 2;
    } else {
      State norm =
          magnitude == Magnitude::l1 ? row : State({std::sqrt(row.value.sum)}, row.exponent / 2);
      State least = epsilon;
      State::align(norm, least);
      const Real divisor = math::maximum(norm.value.sum, least.value.sum);
      scale = divisor == 0 ? 0 : 1 / divisor;
      exponent = norm.exponent;
    }
    // The product of the two may be out of range, so elements are multiplied by one at a time. The
    // first leaves them larger than the second does, or a small one could lose bits in between.
    const int spare = exponent > 0 ? 28 : 0;
    const Real factor = power_of_two<Real>(line.exponent() - exponent + spare);
    scale *= power_of_two<Real>(-spare);
    map_weighted<T, false>(line, site, [&](Real x) {
      return kNeedsScaling<T> ? x * factor * scale : x * (factor * scale);
    });
  }

 private:
  /// Of the line's elements times `factor`.
  template <class Line>
  [[nodiscard]] CSL_INLINE Real sum_of(const Line& line, Real factor) const {
    if (magnitude == Magnitude::l1) {
      return line.fold(Real{0},
                       [&](Real sum, Real x, auto /*at*/) { return sum + std::fabs(x * factor); });
    }
    return line.fold(Real{0}, [&](Real sum, Real x, auto /*at*/) {
      return std::fma(x * factor, x * factor, sum);
    });
  }
};

}  // namespace csl::detail

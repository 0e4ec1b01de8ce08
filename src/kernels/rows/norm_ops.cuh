#pragma once

#include <cmath>
#include <cstdint>

#include "csl/device/elementary.cuh"
#include "row_plan.hpp"
#include "total.cuh"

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

/// (x - mean) / (sqrt(variance + epsilon) + deviation_epsilon)
template <class T>
struct StandardiseOp {
  using Element = T;
  using Real = Wide<T>;
  static constexpr int kOperands = kRowOperands;
  static constexpr bool kReduces = false;
  static constexpr int kLongestHeldLine = kHeldLine;

  /// The mean is `origin + offset`, which keeps its low bits where it is far from 0.
  struct alignas(16) State {
    Real count = 0;
    Real origin = 0;
    Real offset = 0;
    Real squares = 0;  ///< Of the distances from the mean.

    /// Chan, Golub and LeVeque's update.
    [[nodiscard]] CSL_INLINE State merged(const State& other) const {
      const Real both = count + other.count;
      const Real from = count == 0 ? other.origin : origin;
      const Real gap = (other.origin - from) + (other.offset - offset);
      const Real shift = gap * share(other.count, std::fmax(both, Real{1}));
      return {both, from, offset + shift, std::fma(gap * shift, count, squares + other.squares)};
    }

    template <class Group>
    [[nodiscard]] __device__ __forceinline__ State merged_across(Group /*group*/) const {
      const Real from = Group::first(count != 0, origin);
      const Real own = (origin - from) + offset;
      const Real all = Group::sum(count);
      const Real mean = share(Group::sum(count * own), std::fmax(all, Real{1}));
      const Real gap = own - mean;
      return {all, from, mean, Group::sum(std::fma(count * gap, gap, squares))};
    }
  };

  Real epsilon;
  Real deviation_epsilon;

  /// For a `whole` of at least 1.
  static CSL_INLINE Real share(Real part, Real whole) {
    return math::quotient<std::conditional_t<sizeof(T) <= 4, __half, T>>(part, whole);
  }

  template <class Line, class Site>
  [[nodiscard]] CSL_INLINE State summarise(const Line& line, const Site& /*site*/) const {
    // Distances from the line's mean hardly cancel. Those from one of its elements lose at most
    // the bits of the line's length, which a 16-bit result can spare.
    Real origin = line.front();
    if constexpr (!math::kIsRough<T>) {
      const Sums first = sum_from(origin, line);
      origin += share(first.distances, first.count);
    }
    const Sums sums = sum_from(origin, line);
    const auto count = static_cast<Real>(sums.count);
    const Real offset = share(sums.distances, count);
    return {count, origin, offset,
            math::maximum<Real>(std::fma(-offset, sums.distances, sums.squares), 0)};
  }

  template <class Line, class Site>
  CSL_INLINE void finish(const State& row, const Line& line, const Site& site) const {
    const Real variance = math::quotient<T>(row.squares, row.count) + epsilon;
    const Real scale = deviation_epsilon == 0 ? fn::Rsqrt<T>{}(variance)
                                              : 1 / (std::sqrt(variance) + deviation_epsilon);
    const Real mean = row.origin + row.offset;
    const Real shift = ((mean - row.origin) - row.offset) * scale;
    map_weighted<T, true>(line, site, [&](Real x) { return std::fma(x - mean, scale, shift); });
  }

 private:
  struct Sums {
    int count;
    Real distances;
    Real squares;
  };

  template <class Line>
  static CSL_INLINE Sums sum_from(Real origin, const Line& line) {
    return line.fold(Sums{}, [&](const Sums& sums, Real x, auto /*at*/) {
      const Real distance = x - origin;
      return Sums{sums.count + 1, sums.distances + distance,
                  std::fma(distance, distance, sums.squares)};
    });
  }
};

enum class Magnitude : std::uint8_t { root_mean_square, l1, l2 };

/// x over its row's magnitude.
template <class T>
struct RescaleOp {
  using Element = T;
  using Real = Wide<T>;
  using State = Total<Real>;
  static constexpr int kOperands = kRowOperands;
  static constexpr bool kReduces = false;
  static constexpr int kLongestHeldLine = kHeldLine;

  Magnitude magnitude;
  Real epsilon;
  Real reciprocal_length;

  template <class Line, class Site>
  [[nodiscard]] CSL_INLINE State summarise(const Line& line, const Site& /*site*/) const {
    if (magnitude == Magnitude::l1) {
      return {line.fold(Real{0}, [](Real sum, Real x, auto /*at*/) { return sum + std::fabs(x); })};
    }
    return {line.fold(Real{0}, [](Real sum, Real x, auto /*at*/) { return std::fma(x, x, sum); })};
  }

  template <class Line, class Site>
  CSL_INLINE void finish(const State& row, const Line& line, const Site& site) const {
    Real scale = fn::Rsqrt<T>{}(std::fma(row.sum, reciprocal_length, epsilon));
    if (magnitude != Magnitude::root_mean_square) {
      const Real norm =
          math::maximum(magnitude == Magnitude::l1 ? row.sum : std::sqrt(row.sum), epsilon);
      scale = norm == 0 ? 0 : 1 / norm;
    }
    map_weighted<T, false>(line, site, [&](Real x) { return x * scale; });
  }
};

}  // namespace csl::detail

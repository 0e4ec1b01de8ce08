#pragma once

#include <cmath>
#include <type_traits>

#include "csl/device/math.cuh"

namespace csl::detail {

/// The count, mean and variance of some elements of a row.
///
/// The mean is kept as the unevaluated sum `origin + offset`, so that it keeps its low bits even
/// when it is far from 0. Each combine moves the origin to the new mean, so the offset stays small
/// wherever in the row an outlier lies. Equal elements give exactly their value as the origin, and
/// zeros for the offset and the squares.
template <class R>
struct Moments {
  using Real = R;

  Real count = 0;
  Real origin = 0;
  Real offset = 0;
  Real squares = 0;  ///< The sum of the squared distances from the mean.

  /// A division that is accurate to a few ULP, for a divisor that is a count.
  static CSL_INLINE Real quotient(Real dividend, Real divisor) {
    return math::quotient<std::conditional_t<sizeof(Real) == 4, __half, Real>>(dividend, divisor);
  }

  [[nodiscard]] CSL_INLINE bool is_zero() const {
    return origin == 0 && offset == 0 && squares == 0;
  }

  /// The moments of the same elements, each multiplied by `factor`.
  [[nodiscard]] CSL_INLINE Moments times(Real factor) const {
    return {count, origin * factor, offset * factor, squares * factor * factor};
  }

  /// The moments of both sets of elements, by Chan, Golub and LeVeque's update.
  [[nodiscard]] CSL_INLINE Moments combine(const Moments& other) const {
    const Real both = count + other.count;
    const Real per_element = quotient(1, std::fmax(both, Real{1}));
    const Real weight = count * per_element;
    const Real other_weight = other.count * per_element;
    const Real base = count == 0 ? other.origin : origin;
    const Real gap = other.mean_from(base) - offset;
    const Real centre = base + std::fma(gap, other_weight, offset);
    return {both, centre,
            std::fma(weight, mean_from(centre), other_weight * other.mean_from(centre)),
            std::fma(gap * gap, count * other_weight, squares + other.squares)};
  }

  /// Combines the states of a subwarp. A first round of sums finds the mean roughly, and a second
  /// sums the distances from that point and their squares.
  template <class Warp>
  [[nodiscard]] __device__ __forceinline__ Moments warp_reduce(Warp /*warp*/) const {
    const Real base = Warp::first(count != 0, origin);
    const Real all = Warp::sum(count);
    const Real per_element = quotient(1, std::fmax(all, Real{1}));
    const Real centre = std::fma(Warp::sum(count * mean_from(base)), per_element, base);
    const Real gap = mean_from(centre);
    const Real distances = Warp::sum(count * gap);
    const Real from_centre = Warp::sum(std::fma(count * gap, gap, squares));
    return about(centre, all, distances * per_element, distances, from_centre);
  }

  /// Makes moments from the sum of the `distances` from `origin` and the sum of their `squares`.
  /// `offset` must be the mean distance.
  static CSL_INLINE Moments about(Real origin, Real count, Real offset, Real distances,
                                  Real squares) {
    return {count, origin, offset, math::maximum<Real>(std::fma(-offset, distances, squares), 0)};
  }

 private:
  /// The mean minus `point`.
  [[nodiscard]] CSL_INLINE Real mean_from(Real point) const { return (origin - point) + offset; }
};

}  // namespace csl::detail

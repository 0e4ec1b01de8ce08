#pragma once

#include <cfloat>
#include <cmath>

#include "csl/device/math.cuh"
#include "engine/rows/row_plan.hpp"

namespace csl::detail {

/// The row op (run_rows.cuh) for softmax, or with `kTakesLog` for log_softmax.
template <class T, bool kTakesLog>
struct SoftmaxOp {
  using Element = T;
  using Real = Wide<T>;
  static constexpr int kOperands = kRowNumber + 1;
  static constexpr bool kReduces = false;
  static constexpr int kLongestRegisterFragment = sizeof(T) == 2 ? 24 : kRegisterFragment;

  /// e^x, as 2^(x log2 e). Rounding that product adds no more error than the subtraction that made
  /// x.
  static CSL_INLINE Real term(Real x) { return math::exp2<T>(x * math::kLog2E<Real>); }

  /// The largest element adds exactly 1 to the sum. log_softmax leaves that 1 out and uses log1p,
  /// since it would swamp the small terms that make up the logarithm of a likely class.
  static constexpr Real kLeftOut = kTakesLog ? 1 : 0;

  /// `top` is the maximum so far, and `sum` is the sum of e^(x - top), minus kLeftOut. `top` starts
  /// finite, so that masked elements (-infinity) add 0 and not NaN.
  struct State {
    Real top = static_cast<Real>(sizeof(Real) == 4 ? -FLT_MAX : -DBL_MAX);
    Real sum = 0 - kLeftOut;

    [[nodiscard]] CSL_INLINE Real whole() const { return kTakesLog ? sum + kLeftOut : sum; }

    [[nodiscard]] CSL_INLINE State combine(const State& other) const {
      const Real shrink = term(-std::fabs(top - other.top));
      return top < other.top ? State{other.top, std::fma(whole(), shrink, other.sum)}
                             : State{top, std::fma(other.whole(), shrink, sum)};
    }

    template <class Warp>
    [[nodiscard]] __device__ __forceinline__ State warp_reduce(Warp /*warp*/) const {
      const Real most = Warp::most(top);
      // Only one thread, the first that has the maximum, goes on leaving out its 1.
      const bool leaves_out = kTakesLog && Warp::is_first(top == most);
      return {most, Warp::sum(leaves_out ? sum : whole() * term(top - most))};
    }
  };

  template <class Fragment, class Context>
  [[nodiscard]] CSL_INLINE State thread_reduce(const Fragment& fragment,
                                               const Context& /*context*/) const {
    const Real top = fragment.fold_maxima(
        1, State{}.top, [](Real most, Real x, auto /*at*/) { return std::fmax(most, x); });
    if constexpr (kTakesLog) {
      struct Sums {
        Real tops;  ///< The number of elements equal to `top`, minus the one left out.
        Real others;
      };
      const Sums sums = fragment.fold(Sums{-kLeftOut, 0}, [&](Sums so_far, Real x, auto /*at*/) {
        const Real gap = x - top;
        const Real value = term(gap);
        return Sums{gap == 0 ? so_far.tops + 1 : so_far.tops,
                    gap == 0 ? so_far.others : so_far.others + value};
      });
      return {top, sums.tops + sums.others};
    } else {
      const auto add_term = [&](Real sum, Real x, auto /*at*/) { return sum + term(x - top); };
      return {top, fragment.fold(Real{0}, add_term)};
    }
  }

  template <class Fragment, class Context>
  CSL_INLINE void epilogue(const State& row, const Fragment& fragment,
                           const Context& /*context*/) const {
    if constexpr (kTakesLog) {
      const Real log_sum = std::log1p(row.sum);
      fragment.map([&](Real x) { return (x - row.top) - log_sum; });
    } else {
      const Real scale = math::quotient<T>(1, row.sum);
      fragment.map([&](Real x) { return term(x - row.top) * scale; });
    }
  }
};

}  // namespace csl::detail

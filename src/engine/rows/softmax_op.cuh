#pragma once

#include <cfloat>
#include <cmath>

#include "csl/device/math.cuh"
#include "engine/rows/row_plan.hpp"

namespace csl::detail {

template <class T, bool kTakesLog>
struct SoftmaxOp {
  using Element = T;
  using Real = Wide<T>;
  static constexpr int kOperands = kRowNumber + 1;
  static constexpr bool kReduces = false;
  static constexpr int kLongestRegisterFragment = sizeof(T) == 2 ? 24 : kRegisterFragment;

  /// e^x. The product errs no more than the subtraction that made x.
  static CSL_INLINE Real term(Real x) { return math::exp2<T>(x * math::kLog2E<Real>); }

  /// Left out of the sum for a logarithm, as it would swamp the terms that the log of a likely
  /// class is made of: the 1 that one of the largest elements adds.
  static constexpr Real kLeftOut = kTakesLog ? 1 : 0;

  /// The sum of e^(x - top). `top` starts finite, so that masked elements add 0 and not NaN.
  struct State {
    Real top = static_cast<Real>(sizeof(Real) == 4 ? -FLT_MAX : -DBL_MAX);
    Real sum = 0 - kLeftOut;

    [[nodiscard]] CSL_INLINE Real whole() const { return kTakesLog ? sum + kLeftOut : sum; }

    [[nodiscard]] CSL_INLINE State combine(const State& other) const {
      const Real shrink = term(-std::fabs(top - other.top));
      return top < other.top ? State{other.top, std::fma(whole(), shrink, other.sum)}
                             : State{top, std::fma(other.whole(), shrink, sum)};
    }

    template <class Group>
    [[nodiscard]] __device__ __forceinline__ State warp_reduce(Group /*group*/) const {
      const Real most = Group::most(top);
      const bool leaves_out = kTakesLog && Group::leads(top == most);
      return {most, Group::sum(leaves_out ? sum : whole() * term(top - most))};
    }
  };

  template <class Line, class Site>
  [[nodiscard]] CSL_INLINE State thread_reduce(const Line& line, const Site& /*site*/) const {
    const Real top = line.fold_maxima(
        1, State{}.top, [](Real most, Real x, auto /*at*/) { return std::fmax(most, x); });
    if constexpr (kTakesLog) {
      struct Sums {
        Real tops;
        Real others;
      };
      const Sums sums = line.fold(Sums{-kLeftOut, 0}, [&](Sums so_far, Real x, auto /*at*/) {
        const Real gap = x - top;
        const Real value = term(gap);
        return Sums{gap == 0 ? so_far.tops + 1 : so_far.tops,
                    gap == 0 ? so_far.others : so_far.others + value};
      });
      return {top, sums.tops + sums.others};
    } else {
      const auto add_term = [&](Real sum, Real x, auto /*at*/) { return sum + term(x - top); };
      return {top, line.fold(Real{0}, add_term)};
    }
  }

  template <class Line, class Site>
  CSL_INLINE void epilogue(const State& row, const Line& line, const Site& /*site*/) const {
    if constexpr (kTakesLog) {
      const Real log_sum = std::log1p(row.sum);
      line.map([&](Real x) { return (x - row.top) - log_sum; });
    } else {
      const Real scale = math::quotient<T>(1, row.sum);
      line.map([&](Real x) { return term(x - row.top) * scale; });
    }
  }
};

}  // namespace csl::detail

#pragma once

#include <cmath>
#include <cstdint>

#include "csl/device/intrinsics.cuh"
#include "csl/device/math.cuh"
#include "engine/core/scaled.cuh"
#include "engine/rows/row_plan.hpp"

namespace csl::detail {

template <class Site, class Result>
CSL_INLINE void store_result(const Site& site, Result result) {
  store_bits(in_global_memory(pointer_to(site.address(kRowOutput))),
             bit_cast<Bits<sizeof(Result)>>(result));
}

template <class T>
struct SumOp {
  using Element = T;
  using Real = Wide<T>;
  /// In double, since a long row merges thousands of them, one after the other.
  using State = Scaled<Total<double>, sizeof(T) == 8>;
  static constexpr int kOperands = kRowNumber + 1;
  static constexpr bool kReduces = true;
  static constexpr int kLongestRegisterFragment = kRegisterFragment;

  Real divisor;
  double exact_divisor;

  explicit SumOp(double by) : divisor(static_cast<Real>(by)), exact_divisor(by) {}

  template <class Line, class Site>
  [[nodiscard]] CSL_INLINE State thread_reduce(const Line& line, const Site& /*site*/) const {
    const Real plain = line.fold(Real{0}, [](Real sum, Real x, auto /*at*/) { return sum + x; });
    if (CSL_UNLIKELY(kNeedsScaling<T> && !(std::fabs(plain) <= FloatRange<Real>::kSafeAbove))) {
      const auto add = [](double sum, double x, auto /*at*/) { return std::fma(x, 0x1p-64, sum); };
      return {{line.fold(0.0, add)}, 64};
    }
    return {{plain}, 0};
  }

  template <class Line, class Site>
  CSL_INLINE void epilogue(const State& row, const Line& /*line*/, const Site& site) const {
    const auto sum = static_cast<Real>(row.value.sum);
    Real result = divisor == 1 ? sum : math::quotient<T>(sum, divisor);
    if (CSL_UNLIKELY(kNeedsScaling<T> && (row.exponent != 0 || std::isinf(result)))) {
      result =
          static_cast<Real>(row.value.sum / exact_divisor * power_of_two<double>(row.exponent));
    }
    store_result(site, numeric_cast<T>(result));
  }
};

/// The largest of sign * x, times sign.
template <class T>
struct ExtremeOp {
  using Element = T;
  using Real = Wide<T>;
  static constexpr int kOperands = kRowNumber + 1;
  static constexpr bool kReduces = true;
  static constexpr int kLongestRegisterFragment = kRegisterFragment;

  struct State {
    Real top = -INFINITY;

    [[nodiscard]] CSL_INLINE State combine(const State& other) const {
      return {math::maximum(top, other.top)};
    }
  };

  Real sign;

  explicit ExtremeOp(double of) : sign(static_cast<Real>(of)) {}

  template <class Line, class Site>
  [[nodiscard]] CSL_INLINE State thread_reduce(const Line& line, const Site& /*site*/) const {
    return line.fold_maxima(sign, State{},
                            [](State state, Real x, auto /*at*/) { return state.combine({x}); });
  }

  template <class Line, class Site>
  CSL_INLINE void epilogue(const State& row, const Line& /*line*/, const Site& site) const {
    store_result(site, numeric_cast<T>(sign * row.top));
  }
};

/// The first position of the largest of sign * x.
template <class T>
struct ExtremePositionOp {
  using Element = T;
  using Real = Wide<T>;
  static constexpr int kOperands = kPosition + 1;
  static constexpr bool kReduces = true;
  static constexpr int kLongestRegisterFragment = kRegisterFragment;

  struct alignas(16) State {
    Real top = -INFINITY;
    std::uint64_t position = ~std::uint64_t{0};

    [[nodiscard]] CSL_INLINE State combine(const State& other) const {
      const bool keeps =
          position < other.position ? !math::beats(other.top, top) : math::beats(top, other.top);
      return keeps ? *this : other;
    }
  };

  Real sign;
  bool has_wide_output;

  template <class Line, class Site>
  [[nodiscard]] CSL_INLINE State thread_reduce(const Line& line, const Site& site) const {
    struct Best {
      Real top;
      std::uint32_t at;
    };
    Best best = line.fold_maxima(sign, Best{-INFINITY, line.first()},
                                 [](Best so_far, Real x, std::uint32_t at) {
                                   return math::beats(x, so_far.top) ? Best{x, at} : so_far;
                                 });
    best.at = line.find(best.at, [&](Real x) { return !math::beats(best.top, sign * x); });
    return {best.top, site.address(kPosition) + best.at * site.stride(kPosition)};
  }

  template <class Line, class Site>
  CSL_INLINE void epilogue(const State& row, const Line& /*line*/, const Site& site) const {
    has_wide_output ? store_result(site, row.position)
                    : store_result(site, static_cast<std::uint32_t>(row.position));
  }
};

}  // namespace csl::detail

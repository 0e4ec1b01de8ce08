#pragma once

// The row ops that give one result for each row. run_rows.cuh describes what a row op has.

#include <cmath>
#include <cstdint>

#include "csl/device/intrinsics.cuh"
#include "csl/device/math.cuh"
#include "engine/core/scaled.cuh"
#include "engine/rows/row_plan.hpp"

namespace csl::detail {

template <class Context, class Result>
CSL_INLINE void store_result(const Context& context, Result result) {
  store_bits(in_global_memory(pointer_to(context.address(kRowOutput))),
             bit_cast<Bits<sizeof(Result)>>(result));
}

/// A row's sum over a divisor, which is 1 for a sum and the row's length for a mean.
template <class T>
struct SumOp {
  using Element = T;
  using Real = Wide<T>;
  /// The state is a double, since a long row combines thousands of states one after another.
  using State = Scaled<Total<double>, sizeof(T) == 8>;
  static constexpr int kOperands = kRowNumber + 1;
  static constexpr bool kReduces = true;
  static constexpr int kLongestRegisterFragment = kRegisterFragment;

  Real divisor;
  double exact_divisor;

  explicit SumOp(double by) : divisor(static_cast<Real>(by)), exact_divisor(by) {}

  template <class Fragment, class Context>
  [[nodiscard]] CSL_INLINE State thread_reduce(const Fragment& fragment,
                                               const Context& /*context*/) const {
    const Real plain =
        fragment.fold(Real{0}, [](Real sum, Real x, auto /*at*/) { return sum + x; });
    if (CSL_UNLIKELY(kNeedsScaling<T> && !(std::fabs(plain) <= FloatRange<Real>::kSafeAbove))) {
      // The sum may overflow, so add the elements again in double, scaled by 2^-64.
      const auto add = [](double sum, double x, auto /*at*/) { return std::fma(x, 0x1p-64, sum); };
      return {{fragment.fold(0.0, add)}, 64};
    }
    return {{plain}, 0};
  }

  template <class Fragment, class Context>
  CSL_INLINE void epilogue(const State& row, const Fragment& /*fragment*/,
                           const Context& context) const {
    const auto sum = static_cast<Real>(row.value.sum);
    Real result = divisor == 1 ? sum : math::quotient<T>(sum, divisor);
    if (CSL_UNLIKELY(kNeedsScaling<T> && (row.exponent != 0 || std::isinf(result)))) {
      result =
          static_cast<Real>(row.value.sum / exact_divisor * power_of_two<double>(row.exponent));
    }
    store_result(context, numeric_cast<T>(result));
  }
};

/// A row's maximum if `sign` is 1, or its minimum if `sign` is -1.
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

  template <class Fragment, class Context>
  [[nodiscard]] CSL_INLINE State thread_reduce(const Fragment& fragment,
                                               const Context& /*context*/) const {
    return fragment.fold_maxima(
        sign, State{}, [](State state, Real x, auto /*at*/) { return state.combine({x}); });
  }

  template <class Fragment, class Context>
  CSL_INLINE void epilogue(const State& row, const Fragment& /*fragment*/,
                           const Context& context) const {
    store_result(context, numeric_cast<T>(sign * row.top));
  }
};

/// The first position of a row's maximum if `sign` is 1, or of its minimum if `sign` is -1. A NaN
/// beats every number.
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
  bool has_wide_output;  ///< Whether positions are stored in 64 bits, and not 32.

  template <class Fragment, class Context>
  [[nodiscard]] CSL_INLINE State thread_reduce(const Fragment& fragment,
                                               const Context& context) const {
    struct Best {
      Real top;
      std::uint32_t at;
    };
    Best best = fragment.fold_maxima(sign, Best{-INFINITY, fragment.first()},
                                     [](Best so_far, Real x, std::uint32_t at) {
                                       return math::beats(x, so_far.top) ? Best{x, at} : so_far;
                                     });
    // fold_maxima() may have given only the start of a pack, so find the lane in it.
    best.at = fragment.find(best.at, [&](Real x) { return !math::beats(best.top, sign * x); });
    return {best.top, context.address(kPosition) + best.at * context.stride(kPosition)};
  }

  template <class Fragment, class Context>
  CSL_INLINE void epilogue(const State& row, const Fragment& /*fragment*/,
                           const Context& context) const {
    has_wide_output ? store_result(context, row.position)
                    : store_result(context, static_cast<std::uint32_t>(row.position));
  }
};

}  // namespace csl::detail

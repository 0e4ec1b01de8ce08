#pragma once

// Sums that neither overflow nor underflow, whatever finite values go into them.
//
// A thread first sums its elements as they are. If that sum is outside a safe range, which is rare,
// it divides them by the power of two nearest the largest, sums again, and keeps the exponent
// beside the result. Partial results are brought to one exponent when they are combined. So a row
// of ordinary values pays only for a comparison in each thread and a vote in each warp.

#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "csl/device/bits.cuh"
#include "csl/device/integer.hpp"
#include "csl/device/numeric_cast.hpp"

namespace csl::detail {

/// Whether sums of `T` need an exponent. Those of f16 do not: any sum of f16 values, or of their
/// squares, is far inside the range of a float.
template <class T>
inline constexpr bool kNeedsScaling = !std::is_same_v<T, __half>;

template <class Real>
struct FloatRange {
  static constexpr bool kIsFloat = sizeof(Real) == 4;
  static constexpr Real kLargest = std::numeric_limits<Real>::max();
  static constexpr int kExponentBias = kIsFloat ? 127 : 1023;

  /// 2^e is a normal number for every e from minus this to this.
  static constexpr int kNormalExponents = kExponentBias - 1;

  /// The largest exponent, of either sign, by which elements are scaled. It is small enough that
  /// twice the factor is a normal number too.
  static constexpr int kMostExponent = kExponentBias - 2;

  /// The safe range for a thread's sum. 2^45 sums below kSafeAbove can be added up without
  /// overflow. And if values whose squares reach kSafeBelow differ only in their last bit, the
  /// variance of 2^38 of them is still a normal number.
  static constexpr auto kSafeAbove = static_cast<Real>(kIsFloat ? 0x1p80 : 0x1p900);
  static constexpr auto kSafeBelow = static_cast<Real>(kIsFloat ? 0x1p-40 : 0x1p-800);

  static CSL_INLINE bool is_safe(Real sum) { return sum >= kSafeBelow && sum <= kSafeAbove; }
};

/// 2^exponent, which must be a normal number, except that the exponent just below the normal range
/// gives 0.
template <class Real>
CSL_INLINE Real power_of_two(int exponent) {
  using Word = std::conditional_t<sizeof(Real) == 4, std::uint32_t, std::uint64_t>;
  return bit_cast<Real>(static_cast<Word>(exponent + FloatRange<Real>::kExponentBias)
                        << (sizeof(Real) == 4 ? 23 : 52));
}

/// The exponent e for which `largest` / 2^e is near 1. It is 0 for zero, infinity and NaN.
template <class Real>
CSL_INLINE int scaling_exponent(Real largest) {
  using Range = FloatRange<Real>;
  return largest > 0 && largest <= Range::kLargest
             ? clamped<int>(std::ilogb(largest), -Range::kMostExponent, Range::kMostExponent)
             : 0;
}

/// The state of a row op that adds up its elements: a plain sum.
template <class R>
struct Total {
  using Real = R;

  Real sum = 0;

  [[nodiscard]] CSL_INLINE bool is_zero() const { return sum == 0; }
  [[nodiscard]] CSL_INLINE Total times(Real factor) const { return {sum * factor}; }
  [[nodiscard]] CSL_INLINE Total combine(const Total& other) const { return {sum + other.sum}; }

  template <class Warp>
  [[nodiscard]] __device__ __forceinline__ Total warp_reduce(Warp /*warp*/) const {
    return {Warp::sum(sum)};
  }
};

/// A state with a separate exponent. It stands for `value.times(2^exponent)`, which may be far
/// outside the range of its type. `Value` has the same interface as Total.
template <class Value, bool kHasExponent = true>
struct alignas(8) Scaled {
  using Real = typename Value::Real;

  Value value;
  int exponent = 0;

  Scaled() = default;
  CSL_INLINE Scaled(const Value& scaled, int by) : value(scaled), exponent(by) {}

  /// Rescales `a` and `b` to the larger of their exponents. The exponent of a zero is ignored.
  static CSL_INLINE void align(Scaled& a, Scaled& b) {
    if (CSL_UNLIKELY(a.exponent != b.exponent)) {
      const bool takes_b = !b.value.is_zero() && (a.value.is_zero() || b.exponent > a.exponent);
      const int common = takes_b ? b.exponent : a.exponent;
      a = a.with_exponent(common);
      b = b.with_exponent(common);
    }
  }

  [[nodiscard]] CSL_INLINE Scaled combine(Scaled other) const {
    Scaled own = *this;
    align(own, other);
    return {own.value.combine(other.value), own.exponent};
  }

  template <class Warp>
  [[nodiscard]] __device__ __forceinline__ Scaled warp_reduce(Warp warp) const {
    Scaled own = *this;
    if (CSL_UNLIKELY(Warp::any_in_warp(exponent != 0))) {
      const float most = Warp::most(value.is_zero() ? -INFINITY : static_cast<float>(exponent));
      own = with_exponent(most == -INFINITY ? 0 : static_cast<int>(most));
    }
    return {own.value.warp_reduce(warp), own.exponent};
  }

 private:
  /// The same number with the exponent `common`. That is smaller than the present exponent only if
  /// the value is zero. Whatever underflows is too small to matter.
  [[nodiscard]] CSL_INLINE Scaled with_exponent(int common) const {
    const int shift = clamped(exponent - common, -FloatRange<Real>::kExponentBias, 0);
    return {value.times(power_of_two<Real>(shift)), common};
  }
};

/// The same interface at no cost, for a value whose type has the range to spare.
template <class Value>
struct alignas(load_alignment(sizeof(Value))) Scaled<Value, false> {
  static constexpr int exponent = 0;

  Value value;

  Scaled() = default;
  CSL_INLINE Scaled(const Value& scaled, int by)
      : value(scaled.times(power_of_two<typename Value::Real>(by))) {}

  static CSL_INLINE void align(Scaled& /*a*/, Scaled& /*b*/) {}

  [[nodiscard]] CSL_INLINE Scaled combine(const Scaled& other) const {
    return {value.combine(other.value), 0};
  }

  template <class Warp>
  [[nodiscard]] __device__ __forceinline__ Scaled warp_reduce(Warp warp) const {
    return {value.warp_reduce(warp), 0};
  }
};

/// A sum of elements of type `T`, or of their squares.
template <class T, bool kScales = kNeedsScaling<T>>
using ScaledSum = Scaled<Total<Wide<T>>, kScales>;

/// Converts an epsilon to a ScaledSum, to be added to a sum of elements raised to the power
/// `degree`. Its exponent is a multiple of `degree`, as that sum's is. A positive epsilon never
/// rounds to 0.
template <class T>
ScaledSum<T> scaled_epsilon(double epsilon, int degree) {
  using Real = Wide<T>;
  using Range = FloatRange<Real>;
  int exponent = 0;
  if (kNeedsScaling<T> && epsilon != 0 &&
      !(epsilon >= 1 / Range::kSafeAbove && epsilon <= Range::kSafeAbove)) {
    exponent = degree * clamped(std::ilogb(epsilon) / degree, -Range::kMostExponent,
                                FloatRange<double>::kExponentBias);
  }
  const double least = epsilon == 0 ? 0 : std::numeric_limits<Real>::min();
  return {{static_cast<Real>(std::fmax(std::ldexp(epsilon, -exponent), least))}, exponent};
}

}  // namespace csl::detail

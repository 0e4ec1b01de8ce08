#pragma once

// Numbers of about 106 bits, as unevaluated sums of two doubles (Dekker's double-double
// arithmetic). They hold any i64 exactly, along with a fraction.

#include <cmath>
#include <cstdint>

#include "csl/device/numeric_cast.hpp"

namespace csl::detail {

struct DoubleDouble {
  double hi;
  double lo;  ///< At most half an ULP of `hi`.

  /// Exactly a + b, by Knuth's two-sum.
  static CSL_INLINE DoubleDouble sum(double a, double b) {
    const double hi = a + b;
    const double from_b = hi - a;
    return {hi, (a - (hi - from_b)) + (b - from_b)};
  }

  /// Exactly a * b. The first fma keeps the compiler from fusing the product into a later sum.
  static CSL_INLINE DoubleDouble product(double a, double b) {
    const double hi = std::fma(a, b, 0.0);
    return {hi, std::fma(a, b, -hi)};
  }

  static CSL_INLINE DoubleDouble of(double value) { return {value, 0}; }

  static CSL_INLINE DoubleDouble of(std::int64_t value) {
    const std::int64_t low = value & 0xffffffff;
    return sum(static_cast<double>(value - low), static_cast<double>(low));
  }

  CSL_INLINE DoubleDouble operator-() const { return {-hi, -lo}; }

  CSL_INLINE bool operator<(const DoubleDouble& other) const {
    return hi < other.hi || (hi == other.hi && lo < other.lo);
  }

  CSL_INLINE DoubleDouble operator+(const DoubleDouble& other) const {
    const DoubleDouble highs = sum(hi, other.hi);
    const DoubleDouble lows = sum(lo, other.lo);
    const DoubleDouble most = sum(highs.hi, highs.lo + lows.hi);
    return sum(most.hi, most.lo + lows.lo);
  }

  CSL_INLINE DoubleDouble operator-(const DoubleDouble& other) const { return *this + -other; }

  CSL_INLINE DoubleDouble operator*(const DoubleDouble& other) const {
    const DoubleDouble highs = product(hi, other.hi);
    return sum(highs.hi, highs.lo + std::fma(hi, other.lo, std::fma(lo, other.hi, lo * other.lo)))
        .snapped();
  }

  CSL_INLINE DoubleDouble operator/(const DoubleDouble& other) const {
    const double first = hi / other.hi;
    const DoubleDouble rest = *this - product(other.hi, first) - product(other.lo, first);
    return sum(first, rest.hi / other.hi).snapped();
  }

  /// Returns the nearest whole number if this one is within the arithmetic's rounding error of it,
  /// and otherwise this one. So 7 / 3 * 3 truncates to 7, not 6.
  [[nodiscard]] CSL_INLINE DoubleDouble snapped() const {
    const DoubleDouble whole = rounded();
    return std::fabs((*this - whole).hi) <= std::fabs(hi) * 0x1p-100 ? whole : *this;
  }

  /// Only for a number above 0. One step of Newton's method doubles the bits of the double's root.
  [[nodiscard]] CSL_INLINE DoubleDouble sqrt() const {
    const double root = std::sqrt(hi);
    return sum(root, (*this - product(root, root)).hi / (2 * root));
  }

  /// To the nearest whole number, and halves to the even one.
  [[nodiscard]] CSL_INLINE DoubleDouble rounded() const {
    const double whole = std::rint(hi);
    if (whole == hi) {
      return sum(hi, std::rint(lo));
    }
    const bool is_past_half = std::fabs(hi - whole) == 0.5 && (hi - whole) * lo > 0;
    return of(is_past_half ? 2 * hi - whole : whole);
  }

  /// Truncates and saturates, as numeric_cast() does.
  [[nodiscard]] CSL_INLINE std::int64_t to_integer() const {
    if (std::trunc(hi) != hi || !(std::fabs(hi) <= 0x1p63)) {
      return numeric_cast<std::int64_t>(hi);
    }
    const bool is_negative = hi < 0;
    const auto size = static_cast<std::uint64_t>(std::fabs(hi)) +
                      static_cast<std::int64_t>(std::floor(is_negative ? -lo : lo));
    const std::uint64_t most = (std::uint64_t{1} << 63) - (is_negative ? 0 : 1);
    const std::uint64_t limited = size < most ? size : most;
    return static_cast<std::int64_t>(is_negative ? 0 - limited : limited);
  }
};

}  // namespace csl::detail

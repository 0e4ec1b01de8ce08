#pragma once

#include <cstdint>

#include "csl/values/macros.hpp"

namespace csl {
namespace detail {

// std::min and its kin are host functions to nvcc. libcu++ has no <cuda/std/algorithm> in
// CUDA 12.9, and its <cuda/cmath>, which has ceil_div, would add 0.9 to 1.7 s to the compilation of
// every file.
template <class T>
CSL_INLINE constexpr T lesser(T a, T b) {
  return b < a ? b : a;
}

template <class T>
CSL_INLINE constexpr T greater(T a, T b) {
  return a < b ? b : a;
}

template <class T>
CSL_INLINE constexpr T clamped(T value, T lo, T hi) {
  return lesser(greater(value, lo), hi);
}

template <class T, class U>
CSL_INLINE constexpr T ceil_div(T value, U divisor) {
  return (value + static_cast<T>(divisor) - 1) / static_cast<T>(divisor);
}

template <class T, class U>
CSL_INLINE constexpr T round_up(T value, U multiple) {
  return ceil_div(value, multiple) * static_cast<T>(multiple);
}

/// Narrows a value for a kernel. Plans are worked out in 64 bits, and handed to kernels in 32.
constexpr std::uint32_t u32(std::int64_t value) { return static_cast<std::uint32_t>(value); }

/// The greatest power of two that divides `value`, up to `cap`, itself a power of two.
template <class T>
constexpr std::int64_t alignment_of(T value, std::int64_t cap) {
  const std::uint64_t bits = static_cast<std::uint64_t>(value) | static_cast<std::uint64_t>(cap);
  return static_cast<std::int64_t>(bits & (0 - bits));
}

/// The least power of two that is at least `value`.
constexpr std::int64_t power_of_two_from(std::int64_t value) {
  return value <= 1 ? 1 : std::int64_t{1} << (64 - __builtin_clzll(value - 1));
}

CSL_INLINE std::uint32_t multiply_high(std::uint32_t a, std::uint32_t b) {
#ifdef __CUDA_ARCH__
  return __umulhi(a, b);
#else
  return static_cast<std::uint32_t>(std::uint64_t{a} * b >> 32);
#endif
}

}  // namespace detail

/// Divides numbers below 2^31 by a divisor from 1 to 2^31 with a multiplication and a shift.
class FastDivisor {
 public:
  FastDivisor() = default;

  explicit FastDivisor(std::uint32_t divisor)
      : divisor_(divisor),
        shift_(divisor > 1 ? 32 - __builtin_clz(divisor - 1) : 0),
        multiplier_(static_cast<std::uint32_t>(
            detail::ceil_div(std::uint64_t{1} << (31 + shift_), divisor))) {}

  [[nodiscard]] CSL_INLINE std::uint32_t value() const { return divisor_; }

  // Doubling the dividend lets the multiplier of divisor 1 fit in 32 bits.
  friend CSL_INLINE std::uint32_t operator/(std::uint32_t n, const FastDivisor& d) {
    return detail::multiply_high(2 * n, d.multiplier_) >> d.shift_;
  }
  friend CSL_INLINE std::uint32_t operator%(std::uint32_t n, const FastDivisor& d) {
    return n - n / d * d.divisor_;
  }

 private:
  std::uint32_t divisor_;
  std::uint32_t shift_;
  std::uint32_t multiplier_;
};

/// FastDivisor without the shift, exact while dividend * divisor <= 2^31.
class SmallDivisor {
 public:
  SmallDivisor() = default;

  explicit SmallDivisor(std::uint32_t divisor)
      : divisor_(divisor), multiplier_(((1U << 31) - 1) / divisor + 1) {}

  [[nodiscard]] CSL_INLINE std::uint32_t value() const { return divisor_; }

  friend CSL_INLINE std::uint32_t operator/(std::uint32_t n, const SmallDivisor& d) {
    return detail::multiply_high(2 * n, d.multiplier_);
  }
  friend CSL_INLINE std::uint32_t operator%(std::uint32_t n, const SmallDivisor& d) {
    return n - n / d * d.divisor_;
  }

 private:
  std::uint32_t divisor_;
  std::uint32_t multiplier_;
};

}  // namespace csl

#pragma once

#include <cstdint>
#include <type_traits>

#include "csl/values/dtype.hpp"
#include "csl/values/macros.hpp"

namespace csl {
namespace detail {

template <class T>
inline constexpr bool kIsFp8 = std::is_same_v<T, __nv_fp8_e4m3> || std::is_same_v<T, __nv_fp8_e5m2>;

template <class T>
inline constexpr bool kIsNarrowFloat =
    kIsFp8<T> || std::is_same_v<T, __half> || std::is_same_v<T, __nv_bfloat16>;

}  // namespace detail

/// The type that maths on `T` is done in: float for the 8- and 16-bit floats, otherwise `T`.
template <class T>
using Wide = std::conditional_t<detail::kIsNarrowFloat<T>, float, T>;

/// Converts a value to Wide<T>, which is always exact.
template <class T>
CSL_INLINE Wide<T> widen(T value) {
  if constexpr (std::is_same_v<T, __half>) {
    return __half2float(value);
  } else if constexpr (std::is_same_v<T, __nv_bfloat16>) {
    return __bfloat162float(value);
  } else {
    return static_cast<Wide<T>>(value);
  }
}

namespace detail {

/// Converts an integer to a float or double that rounds to the narrow float `To` just as the
/// integer itself would, so that rounding twice does no harm.
template <class To, class Int>
CSL_INLINE auto to_real_for_rounding(Int value) {
  // Only bf16 has the range for integers so large that a float would round them.
  if constexpr (sizeof(Int) <= 2 || !std::is_same_v<To, __nv_bfloat16>) {
    return static_cast<float>(value);
  } else if constexpr (sizeof(Int) == 4) {
    return static_cast<double>(value);
  } else {
    // Where a double would drop low bits, they are replaced by one sticky bit that it keeps, so
    // that a value near a tie does not become an exact tie.
    constexpr Int kLow = 0xfff;
    const bool exact = value / (Int{1} << 53) == 0 || (value & kLow) == 0;
    return static_cast<double>(exact ? value : (value & ~kLow) | 0x800);
  }
}

template <class To, class Real>
CSL_INLINE To round_to_narrow(Real value) {
  constexpr bool kFromFloat = std::is_same_v<Real, float>;
  if constexpr (kIsFp8<To>) {
    return To(value);
  } else if constexpr (std::is_same_v<To, __half> && kFromFloat) {
    return __float2half_rn(value);
  } else if constexpr (std::is_same_v<To, __half>) {
    return __double2half(value);
  } else if constexpr (kFromFloat) {
    return __float2bfloat16_rn(value);
  } else {
    return __double2bfloat16(value);
  }
}

template <class Int, class Real>
CSL_INLINE Int truncate_saturating(Real value) {
  constexpr auto kMax =
      static_cast<Int>(~std::uint64_t{0} >> (64 - 8 * sizeof(Int) + std::is_signed_v<Int>));
  constexpr auto kMin = static_cast<Int>(~kMax);
#ifdef __CUDA_ARCH__
  // These conversions saturate by themselves, and give 0 for NaN.
  if constexpr (std::is_same_v<Real, float> && std::is_same_v<Int, std::int32_t>) {
    return __float2int_rz(value);
  } else if constexpr (std::is_same_v<Real, float> && sizeof(Int) == 1) {
    int result = 0;
    if constexpr (std::is_signed_v<Int>) {
      asm("cvt.rzi.s8.f32 %0, %1;" : "=r"(result) : "f"(value));
    } else {
      asm("cvt.rzi.u8.f32 %0, %1;" : "=r"(result) : "f"(value));
    }
    return static_cast<Int>(result);
  }
#endif
  if (value >= static_cast<Real>(kMax)) {
    return kMax;
  }
  if (value > static_cast<Real>(kMin)) {
    return static_cast<Int>(value);
  }
  return value < 0 ? kMin : 0;  // NaN fails every comparison.
}

}  // namespace detail

/// csl's conversion: one rounding, to nearest even. f16 and bf16 overflow to infinity and fp8
/// saturates. A float becomes an integer by truncating and saturating, with NaN giving 0. Integers
/// wrap.
template <class To, class From>
CSL_INLINE To numeric_cast(From value) {
  if constexpr (std::is_same_v<To, From>) {
    return value;
  } else if constexpr (detail::kIsNarrowFloat<From>) {
    return numeric_cast<To>(widen(value));
  } else if constexpr (detail::kIsNarrowFloat<To> && std::is_integral_v<From>) {
    return detail::round_to_narrow<To>(detail::to_real_for_rounding<To>(value));
  } else if constexpr (detail::kIsNarrowFloat<To>) {
    return detail::round_to_narrow<To>(value);
  } else if constexpr (std::is_floating_point_v<From> && std::is_integral_v<To> &&
                       !std::is_same_v<To, bool>) {
    return detail::truncate_saturating<To>(value);
  } else {
    return static_cast<To>(value);
  }
}

}  // namespace csl

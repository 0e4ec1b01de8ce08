#pragma once

// Number formats worked out from their definitions, with none of csl's or CUDA's conversions.

#include <array>
#include <cstdint>
#include <limits>
#include <vector>

#include "csl/values/dtype.hpp"

namespace test {

using csl::DType;

inline constexpr double kInf = std::numeric_limits<double>::infinity();
inline constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

template <class... T>
constexpr std::array<DType, sizeof...(T)> dtypes_of(csl::TypeList<T...> /*types*/) {
  return {csl::dtype_of<T>...};
}

inline constexpr auto kAllTypes = dtypes_of(csl::AllTypes{});
inline constexpr auto kFloatTypes = dtypes_of(csl::FloatTypes{});
inline constexpr auto kIntegerTypes = dtypes_of(csl::IntegerTypes{});

inline bool is_integer(DType dtype) {
  return dtype == DType::boolean || csl::detail::is_among(csl::IntegerTypes{}, dtype);
}

/// The value of an element of any type. A long double holds every int64.
long double value_of(DType dtype, std::uint64_t bits);

/// The bits that docs/numerics.md says a conversion gives.
std::uint64_t converted(DType to, DType from, std::uint64_t bits);

/// The low bits of `value` that an element of `dtype` holds.
inline std::uint64_t wrapped(DType dtype, std::uint64_t value) {
  return value & ~0ULL >> (64 - 8 * csl::size_of(dtype));
}

/// Every value of an 8-bit type. For wider integers, those around powers of two and a few others.
std::vector<std::uint64_t> integer_samples(DType dtype);

/// The value of an element of a float type, whose bits are the low ones of `bits`.
double decode(DType dtype, std::uint64_t bits);

/// The bits of the nearest value of a float type, ties going to even. fp8 saturates.
template <class Real>
std::uint64_t encode_real(DType dtype, Real value);

inline std::uint64_t encode(DType dtype, double value) { return encode_real(dtype, value); }

inline double rounded(DType dtype, double value) { return decode(dtype, encode(dtype, value)); }

/// The distance from `value` to the next larger magnitude of the type.
double ulp(DType dtype, double value);

/// The largest finite value of a float type.
inline double largest(DType dtype) {
  const std::uint64_t saturated = encode(dtype, kInf);
  return decode(dtype, csl::size_of(dtype) == 1 ? saturated : saturated - 1);
}

/// Equal in value and in the sign of zero, or both NaN.
bool identical(double a, double b);

/// Every value of a 16-bit type. For f32 and f64, the special ones and a spread over all exponents.
const std::vector<double>& sweep(DType dtype);

}  // namespace test

#pragma once

// Number formats worked out from their definitions, with none of csl's or CUDA's conversions.

#include <cstdint>
#include <limits>
#include <vector>

#include "csl/values/dtype.hpp"

namespace test {

using csl::DType;

inline constexpr double kInf = std::numeric_limits<double>::infinity();
inline constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

inline constexpr DType kFloatTypes[] = {DType::f16, DType::bf16, DType::f32, DType::f64};
inline constexpr DType kAllTypes[] = {DType::f16,     DType::bf16, DType::f32, DType::f64,
                                      DType::i8,      DType::u8,   DType::i32, DType::i64,
                                      DType::boolean, DType::e4m3, DType::e5m2};

/// The value of an element of a float type, whose bits are the low ones of `bits`.
double decode(DType dtype, std::uint64_t bits);

/// The bits of the nearest value of f16, bf16, f32 or f64, ties going to even.
std::uint64_t encode(DType dtype, double value);

inline double rounded(DType dtype, double value) { return decode(dtype, encode(dtype, value)); }

/// The distance from `value` to the next larger magnitude of the type.
double ulp(DType dtype, double value);

/// Equal in value and in the sign of zero, or both NaN.
bool identical(double a, double b);

/// Every value of a 16-bit type. For f32 and f64, the special ones and a spread over all exponents.
std::vector<double> sweep(DType dtype);

}  // namespace test

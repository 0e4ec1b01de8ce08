#pragma once

// Checks of the arguments that several families of ops share.

#include <limits>
#include <type_traits>

#include "csl/device/numeric_cast.hpp"
#include "csl/engine/core/operand.hpp"
#include "csl/values/view_or_scalar.hpp"

namespace csl::detail {

/// Checks that the inputs and the output have one dtype, and returns it. An input that is a number
/// is passed as null. With `writes_bool`, the output must be bool instead.
DType common_dtype(const char* op, const AnySpan& out, bool writes_bool, const AnyView* a,
                   const AnyView* b);

/// Whether `dtype` is an integer type. bool does not count as one.
inline bool is_integer(DType dtype) { return is_among(IntegerTypes{}, dtype); }

/// Whether `dtype` can represent `value`. It is false only for a number that an integer or bool
/// `dtype` cannot hold exactly; a float dtype takes any number.
bool is_representable(DType dtype, Scalar value);
void require_representable(const char* op, Argument name, DType dtype, Scalar value);

/// Whether `value` is a whole number. The infinities count as whole.
bool is_whole(Scalar value);
void require_whole(const char* op, const char* name, DType dtype, Scalar value);

/// Converts as numeric_cast() does, except that an integer out of range saturates and does not
/// wrap.
template <class T>
T saturated(Scalar value) {
  return value.visit([](auto number) {
    if constexpr (std::is_integral_v<T> && std::is_integral_v<decltype(number)>) {
      using Range = std::numeric_limits<T>;
      return static_cast<T>(clamped<std::int64_t>(number, Range::min(), Range::max()));
    } else {
      return numeric_cast<T>(number);
    }
  });
}

/// Checks that `dtype` can index `count` elements: it must be i64, or i32 if `count` is at most
/// 2^31.
void require_index_dtype(const char* op, const char* name, DType dtype, std::int64_t count);

/// Refuses a negative value, and NaN too.
void require_not_negative(const char* op, const char* name, double value);

/// Reshapes a parameter so that it broadcasts against `x`. It must have one element, or one for
/// each index along the `given` axis. With one element, that must still be an axis of `x` or ONNX's
/// default of 1, so that a number meant as another argument does not pass unnoticed.
AnyView along_axis(const char* op, const char* name, const AnyView& parameter, const AnyView& x,
                   Axis given);

}  // namespace csl::detail

#pragma once

// Checks of the arguments that several families of ops share.

#include <limits>
#include <type_traits>

#include "csl/device/numeric_cast.hpp"
#include "csl/engine/core/operand.hpp"
#include "csl/values/view_or_scalar.hpp"

namespace csl::detail {

/// Checks that the inputs, either of which may be null, and the output agree in dtype, and returns
/// the inputs'. With `writes_bool`, the output is bool instead.
DType common_dtype(const char* op, const AnySpan& out, bool writes_bool, const AnyView* a,
                   const AnyView* b);

/// Not for bool.
inline bool is_integer(DType dtype) { return is_among(IntegerTypes{}, dtype); }

/// False only for a number that an integer or bool `dtype` cannot hold exactly.
bool is_representable(DType dtype, Scalar value);
void require_representable(const char* op, Argument name, DType dtype, Scalar value);

/// True for the infinities too.
bool is_whole(Scalar value);
void require_whole(const char* op, const char* name, DType dtype, Scalar value);

/// numeric_cast(), except that an integer does not wrap.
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

/// Refuses a dtype for indices that is not i64, or i32 where `count` of them fit in that.
void require_index_dtype(const char* op, const char* name, DType dtype, std::int64_t count);

/// Refuses NaN too.
void require_not_negative(const char* op, const char* name, double value);

/// A parameter of one element, or of one for each index along `axis` of `x`, shaped to broadcast.
/// With one element, `axis` must still be an axis of `x` or ONNX's default of 1, so that a number
/// meant as another argument does not pass unnoticed.
AnyView along_axis(const char* op, const char* name, const AnyView& parameter, const AnyView& x,
                   Axis axis);

}  // namespace csl::detail

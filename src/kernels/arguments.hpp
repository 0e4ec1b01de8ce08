#pragma once

// Checks of the arguments that several families of ops share.

#include "csl/values/view_or_scalar.hpp"

namespace csl::detail {

/// Checks that the inputs, either of which may be null, and the output agree in dtype, and returns
/// the inputs'. With `writes_bool`, the output is bool instead.
DType common_dtype(const char* op, const AnySpan& out, bool writes_bool, const AnyView* a,
                   const AnyView* b);

/// Refuses a number that an integer or bool `dtype` cannot hold.
void require_representable(const char* op, DType dtype, Scalar value);

/// Refuses a dtype for indices that is not i64, or i32 where `count` of them fit in that.
void require_index_dtype(const char* op, const char* name, DType dtype, std::int64_t count);

/// Refuses NaN too.
void require_not_negative(const char* op, const char* name, double value);

/// A parameter of one element, or of one for each index along `axis` of `x`, shaped to broadcast.
AnyView along_axis(const char* op, const char* name, const AnyView& parameter, const AnyView& x,
                   int axis);

}  // namespace csl::detail

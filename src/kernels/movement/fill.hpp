#pragma once

#include <cstdint>

#include "csl/runtime/executor.hpp"
#include "csl/values/scalar.hpp"
#include "csl/values/tensor_span.hpp"

namespace csl::detail {

/// The bits of `value` in `dtype`, repeated to fill 8 bytes.
std::uint64_t bit_pattern(DType dtype, Scalar value);

/// Does what csl::fill does, but names `op` in any error.
void fill_as(const char* op, Executor executor, const AnySpan& out, Scalar value);

}  // namespace csl::detail

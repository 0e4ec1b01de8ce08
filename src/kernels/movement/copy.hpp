#pragma once

#include "csl/runtime/executor.hpp"
#include "csl/values/tensor_span.hpp"

namespace csl::detail {

/// Does what csl::copy does, but names `op` in any error.
void copy_as(const char* op, Executor executor, const AnySpan& out, const AnyView& x);

}  // namespace csl::detail

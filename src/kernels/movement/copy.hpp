#pragma once

#include "csl/runtime/executor.hpp"
#include "csl/values/tensor_span.hpp"

namespace csl::detail {

/// csl::copy, with errors in the name of `op`.
void copy_as(const char* op, Executor executor, const AnySpan& out, const AnyView& x);

}  // namespace csl::detail

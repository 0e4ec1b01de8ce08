#pragma once

#include "csl/ops/resize.hpp"
#include "engine/windows/window_call.hpp"

namespace csl::detail {

/// Checks the options and the shapes. `taps` is 1 for nearest and 2 for bilinear.
WindowCall resize_call(const char* op, Executor executor, const AnySpan& out, const AnyView& x,
                       const ResizeOptions& options, int taps);

}  // namespace csl::detail

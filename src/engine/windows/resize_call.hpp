#pragma once

#include "csl/ops/resize.hpp"
#include "engine/windows/window_call.hpp"

namespace csl::detail {

/// Checks a resize's options and shapes, and describes it as a window op on the last two axes.
/// `taps` is 1 for nearest and 2 for bilinear.
WindowCall resize_call(const char* op, Executor executor, const AnySpan& out, const AnyView& x,
                       const ResizeOptions& options, int taps);

}  // namespace csl::detail

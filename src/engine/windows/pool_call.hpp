#pragma once

#include "csl/ops/pool.hpp"
#include "engine/windows/window_call.hpp"

namespace csl::detail {

/// Checks a pooling's window and shapes, and describes it as a window op on the last two axes.
WindowCall pool_call(const char* op, Executor executor, const AnySpan& out, const AnyView& x,
                     const PoolWindow& window);

}  // namespace csl::detail

#pragma once

#include "csl/ops/pool.hpp"
#include "engine/windows/window_call.hpp"

namespace csl::detail {

/// Checks the window and the shapes.
WindowCall pool_call(const char* op, Executor executor, const AnySpan& out, const AnyView& x,
                     const PoolWindow& window);

}  // namespace csl::detail

#pragma once

#include <functional>

#include "csl/engine/core/tuning.hpp"
#include "engine/rows/row_work.hpp"

namespace csl::detail {

using RowLauncher = std::function<void(const RowPlanBody&)>;

/// Calls `launch` once, or with scratch memory up to three times.
void plan_rows(const RowWork& work, const DeviceLimits& limits, const RowLauncher& launch);

}  // namespace csl::detail

#pragma once

#include "csl/engine/core/tuning.hpp"
#include "engine/windows/window_call.hpp"

namespace csl::detail {

/// `may_pack` and `may_use_wide` say whether the op supports ColumnAccess::packed and
/// ColumnAccess::wide.
WindowPlan plan_windows(const WindowWork& work, const DeviceLimits& limits, bool may_pack,
                        bool may_use_wide);

}  // namespace csl::detail

#pragma once

#include "csl/engine/core/tuning.hpp"
#include "engine/windows/window_call.hpp"

namespace csl::detail {

WindowPlan plan_windows(const WindowWork& work, const DeviceLimits& limits, bool may_pack,
                        bool may_widen);

}  // namespace csl::detail

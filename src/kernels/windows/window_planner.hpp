#pragma once

#include "staging/box_tuning.hpp"
#include "window_call.hpp"

namespace csl::detail {

WindowPlan plan_windows(const WindowWork& work, const DeviceLimits& limits, bool may_pack,
                        bool may_widen);

}  // namespace csl::detail

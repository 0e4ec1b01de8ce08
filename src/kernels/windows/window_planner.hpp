#pragma once

#include "staging/room.hpp"
#include "window_call.hpp"

namespace csl::detail {

WindowPlan plan_windows(const WindowWork& work, const Room& room, bool may_pack, bool may_widen);

}  // namespace csl::detail

#pragma once

#include <functional>

#include "csl/engine/core/tuning.hpp"
#include "engine/rows/row_work.hpp"

namespace csl::detail {

using RowLauncher = std::function<void(const RowPlanBody&)>;

/// Plans a call, and passes each launch's plan to `launch`. There is one launch unless the rows are
/// split through scratch memory. Then the first stores a state for each split of a row, and the
/// second combines them. That ends a reduction; any other op has a third, which reads the input
/// again and writes the results.
void plan_rows(const RowWork& work, const DeviceLimits& limits, const RowLauncher& launch);

}  // namespace csl::detail

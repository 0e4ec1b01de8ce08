#pragma once

#include "csl/engine/rows/chain_geometry.hpp"
#include "csl/runtime/device_limits.hpp"
#include "engine/row_chain/chain_call.hpp"
#include "engine/row_chain/program.hpp"

namespace csl::detail {

/// Fills in a zeroed plan for one piece of a call, and writes the chain's instructions for it.
void plan_row_chain(const ChainCall& call, const ChainGeometry& piece, const DeviceLimits& limits,
                    RowChainPlan& plan, Instructions& instructions);

}  // namespace csl::detail

#pragma once

#include "csl/runtime/device_limits.hpp"
#include "engine/chain/arithmetic.hpp"
#include "engine/row_chain/chain_geometry.hpp"

namespace csl::detail {

/// Fills in a zeroed plan for one piece of a call. Whether it throws does not depend on the piece.
void plan_row_chain(const ChainCall& call, const RowArithmetic& arithmetic,
                    const ChainGeometry& geometry, const DeviceLimits& limits, RowChainPlan& plan);

}  // namespace csl::detail

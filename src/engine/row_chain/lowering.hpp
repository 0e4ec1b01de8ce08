#pragma once

#include "csl/engine/rows/chain_geometry.hpp"
#include "engine/row_chain/chain_call.hpp"
#include "engine/row_chain/program.hpp"

namespace csl::detail {

struct Target;

/// Fills in a zeroed plan for one piece of a call, and writes the chain's instructions for it.
void plan_row_chain(const ChainCall& call, const ChainGeometry& piece, const Target& target,
                    RowChainPlan& plan, Instructions& instructions);

}  // namespace csl::detail

#pragma once

#include <cstdint>

#include "engine/chain/arithmetic.hpp"
#include "engine/row_chain/chain_call.hpp"

namespace csl::detail {

/// Writes a chain's instructions to a plan whose thread groups and tensors are in place. `places`
/// gives each of the call's tensors its place in the plan, and `saved` is the slot of the first
/// saved value. Returns whether the instructions need the workspace.
bool lower(const ChainCall& call, const RowArithmetic& arithmetic, const std::uint8_t* places,
           std::uint32_t saved, RowChainPlan& plan);

}  // namespace csl::detail

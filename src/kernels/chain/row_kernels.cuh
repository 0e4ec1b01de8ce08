#pragma once

// The kernels that evaluate_rows() chooses from, besides those of rows.cu.

#include "engine/row_chain/programs.cuh"

namespace csl::detail {

void interpret_in_f64(const Target& target, RowChainPlan& plan, const Instructions& instructions);
void interpret_integers(const Target& target, RowChainPlan& plan, const Instructions& instructions);

/// These take a plan that is_simple(), and any target but the host. They return whether they had a
/// kernel for its instructions.
bool launch_known(const Target& target, RowChainPlan& plan, const Instructions& instructions);
bool interpret_simple(const Target& target, RowChainPlan& plan, const Instructions& instructions);

}  // namespace csl::detail

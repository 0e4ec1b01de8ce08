#pragma once

// The kernels behind evaluate(). Chains are slow to compile, so each kind has a file of its own,
// and a parallel build does not wait for a single one.

#include "engine/chain/arithmetic.hpp"
#include "engine/row_chain/program.hpp"

namespace csl::detail {

struct RowChainPlan;
struct Target;

// On the elementwise engine.

void evaluate_in_f32(Executor executor, const AnySpan& out, const Chain& chain);
void evaluate_in_f64(Executor executor, const AnySpan& out, const Chain& chain);

/// Arithmetic::integer and Arithmetic::double_double.
void evaluate_exactly(Arithmetic arithmetic, Executor executor, const AnySpan& out,
                      const Chain& chain);

// On the row chain kernel.

void evaluate_rows(const char* op, Executor executor, const AnySpan& out, const Chain& chain);

void interpret_in_f64(const Target& target, RowChainPlan& plan, const Instructions& instructions);
void interpret_integers(const Target& target, RowChainPlan& plan, const Instructions& instructions);

/// Returns whether a kernel was compiled for the plan's instructions. None is for the host.
bool launch_known(const Target& target, RowChainPlan& plan, const Instructions& instructions);

}  // namespace csl::detail

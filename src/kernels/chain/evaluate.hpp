#pragma once

// The kernels behind evaluate(). Chains are slow to compile, so each kind has a file of its own,
// and a parallel build does not wait for a single one.

#include "engine/chain/arithmetic.hpp"

namespace csl::detail {

// On the elementwise engine.

void evaluate_in_f32(Executor executor, const AnySpan& out, const Chain& chain);
void evaluate_in_f64(Executor executor, const AnySpan& out, const Chain& chain);

/// Arithmetic::integer and Arithmetic::double_double.
void evaluate_exactly(Arithmetic arithmetic, Executor executor, const AnySpan& out,
                      const Chain& chain);

// On the row chain kernel.

void evaluate_rows(const char* op, Executor executor, const AnySpan& out, const Chain& chain);

}  // namespace csl::detail

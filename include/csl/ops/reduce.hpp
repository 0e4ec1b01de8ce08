#pragma once

// Reductions over `axes`, or over all axes if that is empty. `out` has the shape of `x`
// either without those axes or with 1 for each of them. The two may have any dtypes. If they have
// the same integer dtype, sums and products wrap.

#include "csl/ops/scratch.hpp"
#include "csl/runtime/executor.hpp"
#include "csl/values/tensor_span.hpp"

namespace csl {

/// Over no elements, these give 0, NaN, -inf and +inf.
void reduce_sum(Executor executor, const AnySpan& out, const AnyView& x, const Dims& axes = {},
                const AnySpan& scratch = {});
void reduce_mean(Executor executor, const AnySpan& out, const AnyView& x, const Dims& axes = {},
                 const AnySpan& scratch = {});
void reduce_max(Executor executor, const AnySpan& out, const AnyView& x, const Dims& axes = {},
                const AnySpan& scratch = {});
void reduce_min(Executor executor, const AnySpan& out, const AnyView& x, const Dims& axes = {},
                const AnySpan& scratch = {});

/// Over no elements, these give 1, 0 and -inf.
void reduce_prod(Executor executor, const AnySpan& out, const AnyView& x, const Dims& axes = {},
                 const AnySpan& scratch = {});
void reduce_sum_square(Executor executor, const AnySpan& out, const AnyView& x,
                       const Dims& axes = {}, const AnySpan& scratch = {});
void reduce_log_sum_exp(Executor executor, const AnySpan& out, const AnyView& x,
                        const Dims& axes = {}, const AnySpan& scratch = {});

/// The index of the first NaN, or else of the first extreme, counted in row-major order over the
/// reduced axes. `x` is a float, and `out` is i64 or i32.
void argmax(Executor executor, const AnySpan& out, const AnyView& x, const Dims& axes = {},
            const AnySpan& scratch = {});
void argmin(Executor executor, const AnySpan& out, const AnyView& x, const Dims& axes = {},
            const AnySpan& scratch = {});

/// reduce_mean() and reduce_max() over the axes after the first two.
void global_avg_pool(Executor executor, const AnySpan& out, const AnyView& x,
                     const AnySpan& scratch = {});
void global_max_pool(Executor executor, const AnySpan& out, const AnyView& x,
                     const AnySpan& scratch = {});

}  // namespace csl

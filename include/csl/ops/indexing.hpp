#pragma once

// Ops that address one axis through a tensor of indices, i32 or i64. A negative index counts from
// the end.
//
// `out_of_range` is one i32 in the executor's memory. An index outside the axis sets it to 1, and
// nothing clears it, so one flag can watch many calls. Such an index gathers zero, and adds
// nothing.

#include "csl/runtime/executor.hpp"
#include "csl/values/tensor_span.hpp"

namespace csl {

/// ONNX's Gather, for every dtype: `out` has the shape of `table`, with that of `indices` in place
/// of `axis`.
void gather(Executor executor, const AnySpan& out, const AnyView& table, const AnyView& indices,
            Axis axis, const AnySpan& out_of_range);

/// ONNX's GatherElements: `out` has the shape of `indices`, which replace its index on `axis`.
void gather_elements(Executor executor, const AnySpan& out, const AnyView& table,
                     const AnyView& indices, Axis axis, const AnySpan& out_of_range);

/// Adds each of `updates` to the element of `table` that gather() would take it from: PyTorch's
/// index_add_. For floats, i32 and i64. Each addition is atomic and rounds, in no fixed order.
void scatter_add(Executor executor, const AnySpan& table, const AnyView& updates,
                 const AnyView& indices, Axis axis, const AnySpan& out_of_range);

/// The same for gather_elements(): ONNX's ScatterElements with the reduction "add", in place.
void scatter_add_elements(Executor executor, const AnySpan& table, const AnyView& updates,
                          const AnyView& indices, Axis axis, const AnySpan& out_of_range);

}  // namespace csl

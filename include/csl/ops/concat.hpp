#pragma once

#include "csl/runtime/executor.hpp"
#include "csl/values/view_list.hpp"

namespace csl {

/// Joins one or more inputs along `axis`. They share the dtype of `out`, and its other extents.
void concat(Executor executor, const AnySpan& out, ViewList<AnyView> inputs, Axis axis);

/// The inverse of concat: the outputs' own extents say where `x` is cut.
void split(Executor executor, ViewList<AnySpan> outputs, const AnyView& x, Axis axis);

}  // namespace csl

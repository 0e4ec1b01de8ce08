#pragma once

#include <cstdint>
#include <initializer_list>

#include "csl/engine/core/argument_list.hpp"
#include "csl/engine/rows/chain_work.hpp"

namespace csl::detail {

/// Checks a call of transform_rows(), and returns it in the planner's form. The first input gives
/// the shape.
inline ChainWork admit_functor_call(Executor executor, const AnyView& out, const Dims& axes,
                                    bool reduces, std::initializer_list<AnyView> inputs) {
  ChainWork work("transform_rows");
  work.shape = inputs.begin()->shape();
  work.row_axes = resolve_axes(work.op, axes, work.shape.size());
  const Layout kept =
      reduces ? with_reduced_axes(work.op, out.layout(), work.shape, work.row_axes) : out.layout();
  if (!reduces) {
    require_output_shape(work.op, out.shape(), work.shape);
  }
  ArgumentList arguments(work.op, executor);
  const auto add = [&](const AnyView& view, const Layout& layout, ChainWork::Role role) {
    ChainWork::Tensor& tensor = work.tensors[work.count++];
    tensor = ChainWork::Tensor::of(view, role, reduces && role == ChainWork::Role::output);
    for (int axis = 0; axis < work.shape.size(); ++axis) {
      tensor.strides[axis] =
          broadcast_stride(layout, axis, work.shape.size()) * view.element_size();
    }
  };
  for (const AnyView& input : inputs) {
    const Argument name{"input", work.count};
    if (!broadcasts_to(input.shape(), work.shape)) {
      fail(ErrorCode::shape_mismatch, work.op, name, " has shape ", input.shape(),
           ", which does not broadcast to the first input's ", work.shape);
    }
    if (!out.empty() && !input.empty()) {
      arguments.read(name, operand_of(input), !reduces);
    }
    add(input, input.layout(), ChainWork::Role::input);
  }
  if (!out.empty()) {
    arguments.write({"output"}, operand_of(out), true);
  }
  work.output = work.count;
  add(out, kept, ChainWork::Role::output);
  return work;
}

}  // namespace csl::detail

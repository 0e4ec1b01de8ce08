#include "engine/rows/row_call.hpp"

#include <array>

#include "csl/engine/core/argument_list.hpp"
#include "engine/core/arguments.hpp"

namespace csl::detail {
namespace {

using Operands = std::array<Operand, kRowOperands>;

constexpr Argument kNames[] = {{"input"}, {"output"},   {""},   {"weight"},
                               {"bias"},  {"residual"}, {"sum"}};

/// The layout of kRowNumber. Rows are numbered in the input's memory order, so that this operand
/// never prevents axes from being merged.
Layout number_rows(const RowCall& call) {
  Dims strides = Dims::filled(call.x.rank(), 0);
  std::int64_t rows = 1;
  for (const int axis : memory_order(call.x.layout())) {
    if (!call.axes[axis]) {
      strides[axis] = call.x.strides()[axis] < 0 ? -rows : rows;
      rows *= call.x.shape()[axis];
    }
  }
  return {call.x.shape(), strides};
}

/// The layout of kPosition, which numbers a row's elements in row-major order.
Layout number_positions(const RowCall& call) {
  Dims shape = call.x.shape();
  for (int axis = 0; axis < shape.size(); ++axis) {
    shape[axis] = call.axes[axis] ? shape[axis] : 1;
  }
  return Layout(shape);
}

void require_float(const RowCall& call, RowOperand o, DType dtype) {
  dispatch(call.op, FloatTypes{}, dtype, [](auto /*tag*/) {}, kNames[o].role);
}

void require_result(const RowCall& call) {
  if (call.result == RowCall::Result::position) {
    if (call.row_length() == 0) {
      fail(ErrorCode::invalid_argument, call.op, "the reduced axes of shape ", call.x.shape(),
           " have no elements");
    }
    require_index_dtype(call.op, "output", call.out.dtype(), call.row_length());
  }
  if (call.result == RowCall::Result::elements) {
    require_float(call, kRowInput, call.x.dtype());
    require_float(call, kRowOutput, call.out.dtype());
    require_output_shape(call.op, call.out.shape(), call.x.shape());
  }
}

/// If an optional operand is present, checks its dtype and shape and adds it to `operands`.
void admit(const RowCall& call, Operands& operands, RowOperand o, const AnyView* view) {
  if (view == nullptr || (o != kResidual && is_absent(*view))) {
    return;
  }
  require_float(call, o, view->dtype());
  if (o == kResidualSum ? view->shape() != call.x.shape()
                        : !broadcasts_to(view->shape(), call.x.shape())) {
    fail(ErrorCode::shape_mismatch, call.op, kNames[o], " has shape ", view->shape(),
         ", which does not suit the input's ", call.x.shape());
  }
  operands[o] = operand_of(*view);
}

/// Checks the memory of the operands and of the scratch space, and how they may overlap.
void require_memory(const RowCall& call, const Operands& operands) {
  ArgumentList arguments(call.op, call.executor);
  for (const RowOperand o : {kRowInput, kResidual, kWeight, kBias}) {
    if (operands[o].element_size > 0) {
      const bool may_be_output = call.allows_in_place && call.result == RowCall::Result::elements &&
                                 o != kWeight && o != kBias;
      arguments.read(kNames[o], operands[o], may_be_output);
    }
  }
  arguments.write(kNames[kRowOutput], operands[kRowOutput], true);
  if (operands[kResidualSum].element_size > 0) {
    arguments.write(kNames[kResidualSum], operands[kResidualSum], true);
  }
  if (!call.scratch.empty()) {
    if (!call.scratch.is_contiguous()) {
      fail(ErrorCode::invalid_argument, call.op, "the scratch memory (", operand_of(call.scratch),
           ") is not contiguous");
    }
    arguments.write({"scratch memory"}, operand_of(call.scratch));
  }
}

ByteRange aligned_scratch(const AnySpan& scratch) {
  if (scratch.empty()) {
    return {};
  }
  const ByteRange bytes = operand_of(scratch).bytes();
  return {lesser(round_up(bytes.begin, kChunkBytes), bytes.end), bytes.end};
}

/// A geometry flips axes so that the input runs forwards. But argmax and argmin return the first of
/// equal elements, so a thread must meet them by rising position. This flips back each axis along
/// which positions fall.
void restore_positions(Geometry<kRowOperands>& geometry) {
  for (int a = 0; a < geometry.rank; ++a) {
    auto& axis = geometry.axes[a];
    const bool is_flipped = axis.stride[kPosition] < 0;
    for (int o = 0; is_flipped && o < kRowOperands; ++o) {
      geometry.address[o] += (axis.extent - 1) * axis.stride[o];
      axis.stride[o] = -axis.stride[o];
    }
  }
}

}  // namespace

std::int64_t RowCall::row_length() const {
  std::int64_t length = 1;
  for (int axis = 0; axis < x.rank(); ++axis) {
    length *= axes[axis] ? x.shape()[axis] : 1;
  }
  return length;
}

bool RowCall::has_one_float_dtype() const {
  const auto suits = [&](const auto* view) {
    return view == nullptr || is_absent(*view) || view->dtype() == x.dtype();
  };
  return is_among(FloatTypes{}, x.dtype()) && out.dtype() == x.dtype() && suits(weight) &&
         suits(bias) && suits(residual) && suits(residual_sum);
}

std::optional<RowWork> RowCall::validate(std::int64_t state_bytes) const {
  require_result(*this);
  const Layout out_layout = result == Result::elements
                                ? out.layout()
                                : with_reduced_axes(op, out.layout(), x.shape(), axes);
  const Layout nothing;
  Operands operands;
  operands.fill({0, 0, &nothing});
  operands[kRowInput] = operand_of(x);
  operands[kRowOutput] = operand_of(out);
  admit(*this, operands, kWeight, weight);
  admit(*this, operands, kBias, bias);
  admit(*this, operands, kResidual, residual);
  const AnyView sum = residual_sum != nullptr ? *residual_sum : AnySpan();
  admit(*this, operands, kResidualSum, &sum);
  if (x.empty()) {
    return std::nullopt;
  }
  require_memory(*this, operands);

  const bool may_be_in_place = out.data() == x.data() || residual != nullptr;
  const Layout rows = number_rows(*this);
  const Layout positions = result == Result::position ? number_positions(*this) : nothing;
  operands[kRowOutput].layout = &out_layout;
  operands[kRowNumber] = {0, 1, &rows};
  if (result == Result::position) {
    operands[kPosition] = {0, 1, &positions};
  }
  RowWork work{op,          Geometry(operands),       result != Result::elements,
               state_bytes, aligned_scratch(scratch), may_be_in_place};
  work.geometry.address[kRowNumber] = 0;
  if (result == Result::position) {
    restore_positions(work.geometry);
  }
  return work;
}

}  // namespace csl::detail

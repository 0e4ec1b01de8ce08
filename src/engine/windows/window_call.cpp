#include "engine/windows/window_call.hpp"

#include <array>

#include "csl/engine/core/argument_list.hpp"

namespace csl::detail {

void require_planes(const char* op, const Dims& shape) {
  if (shape.size() < 2) {
    fail(ErrorCode::shape_mismatch, op, "the input has shape ", shape, " but needs two axes");
  }
}

int require_coordinate(const char* op, const char* name, std::int64_t value, std::int64_t least) {
  if (value < least || value >= kMaxCoordinate) {
    fail(ErrorCode::invalid_argument, op, name, " must be at least ", least,
         " and below 2^30, not ", value);
  }
  return static_cast<int>(value);
}

std::optional<WindowWork> WindowCall::validate() const {
  require_dtype(op, {"input"}, in.dtype(), {"output"}, out.dtype());
  if (out.empty()) {
    return std::nullopt;
  }
  if (in.empty()) {
    fail(ErrorCode::shape_mismatch, op, "the input has shape ", in.shape(),
         ", with no element to make an output from");
  }
  ArgumentList arguments(op, executor);
  arguments.read({"input"}, operand_of(in));
  arguments.write({"output"}, operand_of(out));

  // Operands that are unused, and the coordinates, have address 0 and no strides so far.
  const Layout nothing;
  const Layout row_major = indices != nullptr ? Layout(in.shape()) : nothing;
  std::array<Operand, kWindowOperands> operands;
  operands.fill({0, 0, &nothing});
  operands[kWindowInput] = operand_of(in);
  operands[kWindowOutput] = operand_of(out);
  if (indices != nullptr) {
    operands[kIndexOutput] = operand_of(*indices);
    operands[kPlaneIndex] = {0, 1, &row_major};
    arguments.write({"index tensor"}, operands[kIndexOutput]);
  }

  Dims others = in.shape();
  // Takes x or y out of `others`. The operand `coordinate` counts the outputs along that axis.
  const auto take_axis = [&](int axis, WindowOperand coordinate) {
    WindowWork::Axis taken{1, {}};
    if (axis >= 0) {
      others[axis] = 1;
      taken.extent = out.shape()[axis];
      for (const WindowOperand o : {kWindowInput, kWindowOutput, kIndexOutput}) {
        taken.stride[o] = operands[o].stride(axis, in.rank());
      }
      taken.stride[coordinate] = 1;
    }
    return taken;
  };
  const WindowWork::Axis along_x = take_axis(x_axis, kOutputX);
  const WindowWork::Axis along_y = take_axis(y_axis, kOutputY);
  const Layout planes(others, in.strides());
  operands[kWindowInput].layout = &planes;
  return WindowWork{op, Geometry(operands), along_x, along_y, x, y, operand_of(in).bytes()};
}

}  // namespace csl::detail

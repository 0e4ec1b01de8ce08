#pragma once

#include <optional>

#include "csl/runtime/executor.hpp"
#include "engine/windows/window_plan.hpp"

namespace csl::detail {

/// A window op's call after validation, in the form that the planner takes.
struct WindowWork {
  using Axis = Geometry<kWindowOperands>::Axis;

  const char* op;
  /// All axes but x and y, merged where possible, from the input's fastest to its slowest.
  Geometry<kWindowOperands> others;
  Axis along_x;  ///< The output's extent along x, and each operand's stride.
  Axis along_y;  ///< The same for y.
  WindowAxis x;
  WindowAxis y;
  ByteRange input_bytes;  ///< The memory that the input spans.
};

/// The arguments of a window op, whose shapes the op has checked.
struct WindowCall {
  const char* op;
  Executor executor;
  const AnySpan& out;
  const AnyView& in;
  int y_axis;
  int x_axis;  ///< -1 if the window has only one axis, as for LRN.
  WindowAxis y;
  WindowAxis x;
  const AnySpan* indices = nullptr;  ///< Where max pooling writes its indices, if anywhere.

  /// Checks the dtypes and the operands' memory. Returns nothing if the output is empty.
  [[nodiscard]] std::optional<WindowWork> validate() const;
};

/// Refuses a tensor of fewer than two axes.
void require_planes(const char* op, const Dims& shape);

/// Returns `value` as an `int`. Throws unless it is at least `least` and below kMaxCoordinate.
int require_coordinate(const char* op, const char* name, std::int64_t value, std::int64_t least);

}  // namespace csl::detail

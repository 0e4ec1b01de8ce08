#pragma once

#include <optional>

#include "csl/runtime/executor.hpp"
#include "engine/windows/window_plan.hpp"

namespace csl::detail {

/// A window op's call, checked and at its simplest.
struct WindowWork {
  using Axis = Geometry<kWindowOperands>::Axis;

  const char* op;
  Geometry<kWindowOperands> others;  ///< All axes but x and y.
  Axis along_x;                      ///< With the output's extent.
  Axis along_y;
  WindowAxis x;
  WindowAxis y;
  ByteRange input_bytes;
};

/// The arguments of a window op, whose shapes the op has checked.
struct WindowCall {
  const char* op;
  Executor executor;
  const AnySpan& out;
  const AnyView& in;
  int y_axis;
  int x_axis;  ///< -1 for none.
  WindowAxis y;
  WindowAxis x;
  const AnySpan* indices = nullptr;

  /// Checks the types and the memory. Empty if there is nothing to do.
  [[nodiscard]] std::optional<WindowWork> validate() const;
};

/// Refuses a tensor of fewer than two axes.
void require_planes(const char* op, const Dims& shape);

/// `value` as a coordinate, if it is from `least` to kMaxCoordinate.
int require_coordinate(const char* op, const char* name, std::int64_t value, std::int64_t least);

}  // namespace csl::detail

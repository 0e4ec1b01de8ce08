#include "engine/windows/pool_call.hpp"

#include <algorithm>

#include "csl/engine/core/validate.hpp"

namespace csl::detail {
namespace {

/// Checks and describes one axis of the window. `side` is 0 for the height and 1 for the width.
WindowAxis pool_axis(const char* op, const Dims& shape, const PoolWindow& window, int side) {
  WindowAxis axis;
  axis.extent = require_coordinate(op, "a pooled extent", shape[shape.size() - 2 + side], 0);
  axis.taps = require_coordinate(op, "the window's size", window.size[side], 1);
  axis.step.whole = require_coordinate(op, "the stride", window.stride[side], 1);
  axis.dilation = FastDivisor(require_coordinate(op, "the dilation", window.dilation[side], 1));
  axis.origin.whole = -require_coordinate(op, "the padding", window.pad_before[side], 0);
  require_coordinate(op, "the padding", window.pad_after[side], 0);
  return axis;
}

struct Pooling {
  Dims shape;  ///< Of the output.
  WindowAxis axes[2];
};

Pooling describe_pooling(const char* op, const Dims& shape, const PoolWindow& window) {
  require_planes(op, shape);
  Pooling pooling{shape, {}};
  for (int side = 0; side < 2; ++side) {
    const WindowAxis& axis = pooling.axes[side] = pool_axis(op, shape, window, side);
    const std::int64_t before_end = window.pad_before[side] + axis.extent;
    const std::int64_t padded =
        require_coordinate(op, "a padded extent", before_end + window.pad_after[side], 0);
    const std::int64_t stride = window.stride[side];
    const std::int64_t span = (window.size[side] - 1) * window.dilation[side] + 1;
    // How far the window can move from its first position.
    const std::int64_t travel = padded - span + (window.ceil_mode ? stride - 1 : 0);
    if (travel < 0) {
      fail(ErrorCode::shape_mismatch, op, "a window that spans ", span, " does not fit in axis ",
           shape.size() - 2 + side, " of shape ", shape, ", which is ", padded, " with padding");
    }
    if (std::max(window.pad_before[side], window.pad_after[side]) >=
        require_coordinate(op, "a window's span", span, 1)) {
      fail(ErrorCode::invalid_argument, op, "the padding (", window.pad_before[side], " and ",
           window.pad_after[side], ") must be less than the window's span of ", span);
    }
    // With ceil_mode, a last window that would start past the input's end is dropped.
    const std::int64_t last = travel / stride;
    pooling.shape[shape.size() - 2 + side] =
        window.ceil_mode && last * stride >= before_end ? last : last + 1;
  }
  return pooling;
}

}  // namespace

WindowCall pool_call(const char* op, Executor executor, const AnySpan& out, const AnyView& x,
                     const PoolWindow& window) {
  const Pooling pooling = describe_pooling(op, x.shape(), window);
  require_output_shape(op, out.shape(), pooling.shape);
  return {op, executor, out, x, x.rank() - 2, x.rank() - 1, pooling.axes[0], pooling.axes[1]};
}

}  // namespace csl::detail

csl::Dims csl::pooled_shape(const Dims& shape, const PoolWindow& window) {
  return detail::describe_pooling("pooled_shape", shape, window).shape;
}

#pragma once

// The arithmetic behind the view operations. `where` names the caller in errors.

#include <cstdint>
#include <limits>

#include "csl/values/layout.hpp"

namespace csl {

/// A slice bound past the last element, and one before the first (for negative steps).
inline constexpr std::int64_t kEnd = std::numeric_limits<std::int64_t>::max();
inline constexpr std::int64_t kReverseEnd = std::numeric_limits<std::int64_t>::min();

/// The shape that NumPy's broadcasting gives two operands.
inline Dims broadcast_shape(const Dims& a, const Dims& b) {
  Dims shape = a.size() >= b.size() ? a : b;
  const Dims& shorter = a.size() >= b.size() ? b : a;
  for (int axis = 0; axis < shorter.size(); ++axis) {
    std::int64_t& extent = shape[axis + shape.size() - shorter.size()];
    if (extent == 1) {
      extent = shorter[axis];
    } else if (shorter[axis] != 1 && shorter[axis] != extent) {
      detail::fail(ErrorCode::shape_mismatch, "broadcast_shape", a, " and ", b,
                   " do not broadcast");
    }
  }
  return shape;
}

namespace detail {

/// A layout whose first element lies `offset` elements from its parent's.
struct Sublayout {
  Layout layout;
  std::int64_t offset = 0;
};

inline Layout permute_layout(const char* where, const Layout& from, const Dims& order) {
  require_one_per_axis(where, "permutation", order, from.shape());
  Dims shape;
  Dims strides;
  unsigned seen = 0;
  for (const std::int64_t entry : order) {
    const int axis = resolve_axis(where, entry, from.rank());
    if ((seen >> axis & 1U) != 0) {
      fail(ErrorCode::invalid_argument, where, "permutation ", order, " repeats axis ", axis);
    }
    seen |= 1U << axis;
    shape.push_back(from.shape()[axis]);
    strides.push_back(from.strides()[axis]);
  }
  return {shape, strides};
}

inline Layout transpose_layout(const char* where, const Layout& from, Axis a, Axis b) {
  Dims order;
  for (int axis = 0; axis < from.rank(); ++axis) {
    order.push_back(axis);
  }
  std::swap(order[resolve_axis(where, a, from.rank())], order[resolve_axis(where, b, from.rank())]);
  return permute_layout(where, from, order);
}

inline Sublayout slice_layout(const char* where, const Layout& from, int axis, std::int64_t start,
                              std::int64_t stop, std::int64_t step) {
  axis = resolve_axis(where, axis, from.rank());
  if (step == 0) {
    fail(ErrorCode::invalid_argument, where, "the step on axis ", axis, " is 0");
  }
  Dims shape = from.shape();
  Dims strides = from.strides();
  const std::int64_t lowest = step > 0 ? 0 : -1;
  const std::int64_t highest = shape[axis] + lowest;
  for (std::int64_t* bound : {&start, &stop}) {
    *bound += *bound < 0 ? shape[axis] : 0;
    *bound = *bound < lowest ? lowest : *bound;
    *bound = *bound > highest ? highest : *bound;
  }
  const bool empty = step > 0 ? stop <= start : stop >= start;
  shape[axis] = empty ? 0 : (stop - start + (step > 0 ? -1 : 1)) / step + 1;
  const std::int64_t offset = empty ? 0 : start * strides[axis];
  strides[axis] *= shape[axis] > 1 ? step : 1;
  return {{shape, strides}, offset};
}

inline Sublayout window_layout(const char* where, const Layout& from, const Dims& offsets,
                               const Dims& shape) {
  require_one_per_axis(where, "offsets", offsets, from.shape());
  require_one_per_axis(where, "the window", shape, from.shape());
  Sublayout window{{shape, from.strides(), where, "the window"}};
  for (int axis = 0; axis < from.rank(); ++axis) {
    if (offsets[axis] < 0 || offsets[axis] > from.shape()[axis] - shape[axis]) {
      fail(ErrorCode::shape_mismatch, where, "shape ", shape, " at offsets ", offsets,
           " does not fit in ", from.shape());
    }
    window.offset += offsets[axis] * from.strides()[axis];
  }
  return window;
}

inline bool broadcasts_to(const Dims& from, const Dims& to) {
  const int added = to.size() - from.size();
  bool fits = added >= 0;
  for (int axis = 0; fits && axis < from.size(); ++axis) {
    fits = from[axis] == 1 || from[axis] == to[axis + added];
  }
  return fits;
}

/// The stride of `from` along an axis of the shape of rank `rank` that it broadcasts to.
inline std::int64_t broadcast_stride(const Layout& from, int axis, int rank) {
  axis -= rank - from.rank();
  return axis < 0 || from.shape()[axis] == 1 ? 0 : from.strides()[axis];
}

inline Layout broadcast_layout(const char* where, const Layout& from, const Dims& shape) {
  if (!broadcasts_to(from.shape(), shape)) {
    fail(ErrorCode::shape_mismatch, where, from.shape(), " does not broadcast to ", shape);
  }
  Dims strides;
  for (int axis = 0; axis < shape.size(); ++axis) {
    strides.push_back(broadcast_stride(from, axis, shape.size()));
  }
  return {shape, strides, where, "the result"};
}

/// Replaces one -1 in `shape` so that it holds as many elements as `from`.
inline Dims infer_shape(const char* where, const Layout& from, const Dims& shape) {
  Dims inferred = shape;
  for (int axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] == -1) {
      inferred[axis] = 1;
      const std::int64_t others = Layout(inferred, where, "the result").size();
      inferred[axis] = others == 0 ? 0 : from.size() / others;
      break;
    }
  }
  if (Layout(inferred, where, "the result").size() != from.size()) {
    fail(ErrorCode::shape_mismatch, where, "cannot reshape ", from.shape(), " to ", shape);
  }
  return inferred;
}

inline Layout reshape_layout(const char* where, const Layout& from, const Dims& requested) {
  const Dims shape = infer_shape(where, from, requested);
  if (from.is_contiguous()) {
    return Layout(shape);
  }
  // From the innermost axis out, each new axis must divide a run of evenly spaced elements. `run`
  // counts the elements of the current run that no new axis has taken yet, and grows by further
  // axes of `from` until it is a multiple of the new extent.
  Dims strides = shape;
  int source = from.rank() - 1;
  std::int64_t run = 1;
  std::int64_t stride = 1;
  for (int axis = shape.size() - 1; axis >= 0; --axis) {
    for (; run % shape[axis] != 0; --source) {
      if (run == 1) {
        stride = from.strides()[source];
      } else if (from.shape()[source] != 1 && from.strides()[source] != run * stride) {
        fail(ErrorCode::invalid_argument, where, "shape ", from.shape(), " with strides ",
             from.strides(), " has no view of shape ", shape, "; copy it first");
      }
      run *= from.shape()[source];
    }
    strides[axis] = stride;
    stride *= shape[axis];
    run /= shape[axis];
  }
  return {shape, strides};
}

inline Layout squeeze_layout(const char* where, const Layout& from, int axis) {
  axis = resolve_axis(where, axis, from.rank());
  if (from.shape()[axis] != 1) {
    fail(ErrorCode::shape_mismatch, where, "axis ", axis, " of ", from.shape(), " is not 1");
  }
  Dims shape = from.shape();
  shape.erase(axis);
  return reshape_layout(where, from, shape);
}

inline Layout unsqueeze_layout(const char* where, const Layout& from, int axis) {
  require_spare_axis(where, from.shape());
  Dims shape = from.shape();
  shape.insert(resolve_axis(where, axis, from.rank() + 1), 1);
  return reshape_layout(where, from, shape);
}

inline Layout slide_layout(const char* where, const Layout& from, int axis, std::int64_t size,
                           std::int64_t step, std::int64_t dilation) {
  require_spare_axis(where, from.shape());
  axis = resolve_axis(where, axis, from.rank());
  Dims shape = from.shape();
  Dims strides = from.strides();
  if (size < 1 || step < 1 || dilation < 1 || shape[axis] == 0 ||
      size - 1 > (shape[axis] - 1) / dilation) {
    fail(ErrorCode::invalid_argument, where, "no window of size ", size, ", step ", step,
         " and dilation ", dilation, " fits axis ", axis, " of ", shape);
  }
  shape[axis] = (shape[axis] - 1 - (size - 1) * dilation) / step + 1;
  shape.push_back(size);
  strides.push_back(strides[axis] * (size > 1 ? dilation : 1));
  strides[axis] *= shape[axis] > 1 ? step : 1;
  return {shape, strides, where, "the result"};
}

}  // namespace detail
}  // namespace csl

#pragma once

// The axes that a row op works over.

#include <bitset>
#include <cstdint>

#include "csl/engine/core/validate.hpp"

namespace csl::detail {

using AxisSet = std::bitset<kMaxRank>;

/// Checks a list of axes, in which a negative one counts from the end. An empty list means all.
inline AxisSet resolve_axes(const char* op, const Dims& axes, int rank) {
  AxisSet set = axes.size() == 0 ? AxisSet((1U << rank) - 1) : AxisSet();
  for (const std::int64_t given : axes) {
    const int axis = resolve_axis(op, given, rank);
    if (set[axis]) {
      fail(ErrorCode::invalid_argument, op, "the axes ", axes, " name axis ", axis, " twice");
    }
    set[axis] = true;
  }
  return set;
}

/// The axes from `first` on.
inline AxisSet trailing_axes(const char* op, Axis first, int rank) {
  return (1U << rank) - (1U << resolve_axis(op, first, rank));
}

/// Checks the shape of a reduction's output, and returns its layout with an axis of extent 1 for
/// each reduced axis, whether or not the caller kept those axes.
inline Layout with_reduced_axes(const char* op, const Layout& out, Dims shape, AxisSet axes) {
  const bool keeps_axes = out.rank() == shape.size();
  Dims expected;
  for (int axis = 0; axis < shape.size(); ++axis) {
    shape[axis] = axes[axis] ? 1 : shape[axis];
    if (keeps_axes || !axes[axis]) {
      expected.push_back(shape[axis]);
    }
  }
  require_output_shape(op, out.shape(), expected);
  Dims strides = out.strides();
  for (int axis = 0; !keeps_axes && axis < shape.size(); ++axis) {
    if (axes[axis]) {
      strides.insert(axis, 0);
    }
  }
  return {shape, strides};
}

}  // namespace csl::detail

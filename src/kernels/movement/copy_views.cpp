// The ops that need no kernel of their own. Each takes another view of its input or its output, and
// makes one copy.

#include "csl/engine/core/validate.hpp"
#include "csl/ops/copy.hpp"
#include "kernels/movement/copy.hpp"

namespace csl {
namespace {

/// A copy in which `x` must have the shape of `out`, and is not broadcast.
void copy_exactly(const char* op, Executor executor, const AnySpan& out, const AnyView& x) {
  detail::require_output_shape(op, out.shape(), x.shape());
  detail::copy_as(op, executor, out, x);
}

/// Views each axis of `out` as two: the axis of `x`, and the repeats, along which `x` is broadcast.
/// With `each_element`, the repeats are the inner one (a a b b), and otherwise the outer (a b a b).
void copy_repeated(const char* op, Executor executor, const AnySpan& out, const AnyView& x,
                   const Dims& repeats, bool each_element) {
  detail::require_one_per_axis(op, "repeats", repeats, x.shape());
  Dims expected = x.shape();
  for (int axis = 0; axis < x.rank(); ++axis) {
    if (repeats[axis] < 0 ||
        __builtin_mul_overflow(expected[axis], repeats[axis], &expected[axis])) {
      detail::fail(ErrorCode::invalid_argument, op, "cannot repeat ", x.shape(), " by ", repeats);
    }
  }
  detail::require_output_shape(op, out.shape(), expected);

  Dims shape;
  Dims out_strides;
  Dims x_strides;
  const auto add_axis = [&](std::int64_t extent, std::int64_t out_stride, std::int64_t x_stride) {
    if (extent == 1) {
      return;
    }
    if (shape.size() == kMaxRank) {
      detail::fail(ErrorCode::unsupported, op, x.shape(), " and repeats ", repeats,
                   " have more than ", kMaxRank, " entries above 1 between them");
    }
    shape.push_back(extent);
    out_strides.push_back(out_stride);
    x_strides.push_back(x_stride);
  };
  for (int axis = 0; axis < x.rank(); ++axis) {
    const std::int64_t stride = out.strides()[axis];
    add_axis(x.shape()[axis], stride * (each_element ? repeats[axis] : 1), x.strides()[axis]);
    add_axis(repeats[axis], stride * (each_element ? 1 : x.shape()[axis]), 0);
  }
  detail::copy_as(op, executor, out.with({{shape, out_strides, op, "the output"}}),
                  x.with({{shape, x_strides, op, "the input"}}));
}

}  // namespace

void copy(Executor executor, const AnySpan& out, const AnyView& x) {
  detail::copy_as("copy", executor, out, x);
}

void permute(Executor executor, const AnySpan& out, const AnyView& x, const Dims& order) {
  copy_exactly("permute", executor, out,
               x.with({detail::permute_layout("permute", x.layout(), order)}));
}

void transpose(Executor executor, const AnySpan& out, const AnyView& x, Axis a, Axis b) {
  copy_exactly("transpose", executor, out,
               x.with({detail::transpose_layout("transpose", x.layout(), a, b)}));
}

void slice(Executor executor, const AnySpan& out, const AnyView& x, const Dims& starts,
           const Dims& stops, const Dims& steps) {
  const Dims all_steps = steps.size() == 0 ? Dims::filled(x.rank(), 1) : steps;
  detail::require_one_per_axis("slice", "starts", starts, x.shape());
  detail::require_one_per_axis("slice", "stops", stops, x.shape());
  detail::require_one_per_axis("slice", "steps", all_steps, x.shape());
  AnyView selection = x;
  for (int axis = 0; axis < x.rank(); ++axis) {
    selection = selection.with(detail::slice_layout("slice", selection.layout(), axis, starts[axis],
                                                    stops[axis], all_steps[axis]));
  }
  copy_exactly("slice", executor, out, selection);
}

void place(Executor executor, const AnySpan& out, const AnyView& x, const Dims& offsets) {
  detail::copy_as("place", executor,
                  out.with(detail::window_layout("place", out.layout(), offsets, x.shape())), x);
}

void tile(Executor executor, const AnySpan& out, const AnyView& x, const Dims& repeats) {
  copy_repeated("tile", executor, out, x, repeats, false);
}

void repeat(Executor executor, const AnySpan& out, const AnyView& x, const Dims& repeats) {
  copy_repeated("repeat", executor, out, x, repeats, true);
}

}  // namespace csl

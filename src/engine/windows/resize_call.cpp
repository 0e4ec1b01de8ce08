#include "engine/windows/resize_call.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "csl/engine/core/validate.hpp"

namespace csl::detail {
namespace {

/// Output index i lies at the input coordinate origin + i * step.
struct Mapping {
  long double origin;
  long double step;
};

/// A scale as a quotient, so that one such as 1/5 can be exact.
struct Ratio {
  long double outputs;
  long double inputs;
};

/// Recovers the fraction that a scale such as 0.2 or 1/3 was rounded from, as a double or as ONNX's
/// float. The candidates are the quotient of the `extents`, short decimals and simple fractions. Of
/// those that round to the scale, it takes the one least likely to do so by chance. If there is
/// none, it returns the scale itself.
Ratio intended_scale(double scale, const Ratio& extents) {
  const bool is_float = static_cast<float>(scale) == scale;
  Ratio best{scale, 1};
  long double fewest = is_float ? 0x1p24L : 0x1p48L;
  // `rivals` is about how many candidates of the same kind are as simple as this one. The fewer
  // there are, the less likely it is that a match is chance.
  const auto consider = [&](const Ratio& ratio, long double rivals) {
    const long double value = ratio.outputs / ratio.inputs;
    if (rivals < fewest && (is_float ? static_cast<float>(value) == scale
                                     : std::fabs(value - scale) <= scale * 0x1p-50L)) {
      best = ratio;
      fewest = rivals;
    }
  };
  consider(extents, std::min(extents.outputs, extents.inputs));
  long double unit = 1;
  while (scale * unit < fewest) {
    consider({std::round(scale * unit), unit}, scale * unit);
    unit *= 10;
  }
  // The simple fractions are the convergents of the scale's continued fraction.
  Ratio previous{1, 0};
  Ratio convergent{std::floor(scale), 1};
  for (long double rest = scale - convergent.outputs; rest > 0 && convergent.inputs < fewest;) {
    const long double term = std::floor(1 / rest);
    rest = 1 / rest - term;
    previous = std::exchange(convergent, {term * convergent.outputs + previous.outputs,
                                          term * convergent.inputs + previous.inputs});
    consider(convergent, convergent.outputs * convergent.inputs);
  }
  return best;
}

Mapping map_coordinates(const char* op, ResizeCoordinates coordinates, long double inputs,
                        long double outputs, const Ratio& scale) {
  const long double step = scale.inputs / scale.outputs;
  const long double exact_outputs = inputs * scale.outputs / scale.inputs;
  switch (coordinates) {
    case ResizeCoordinates::half_pixel:
      return {(step - 1) / 2, step};
    case ResizeCoordinates::half_pixel_symmetric:
      return {(step - 1) / 2 + inputs / 2 * (1 - outputs / exact_outputs), step};
    case ResizeCoordinates::pytorch_half_pixel:
      return {outputs > 1 ? (step - 1) / 2 : 0, step};
    case ResizeCoordinates::align_corners:
      return {0, outputs > 1 ? (inputs - 1) / (outputs - 1) : 0};
    case ResizeCoordinates::asymmetric:
      return {0, step};
  }
  fail(ErrorCode::invalid_argument, op, "there are no coordinates number ",
       static_cast<int>(coordinates));
}

/// The amount to add to a position so that taking its floor rounds it as `rounding` says. `slack`
/// must exceed the position's error, so that exact ties and whole numbers fall on the right side.
long double rounding_shift(const char* op, NearestRounding rounding, long double slack) {
  switch (rounding) {
    case NearestRounding::half_down:
      return 0.5L - slack;
    case NearestRounding::half_up:
      return 0.5L + slack;
    case NearestRounding::floor:
      return slack;
    case NearestRounding::ceil:
      return 1 - slack;
  }
  fail(ErrorCode::invalid_argument, op, "there is no rounding number ", static_cast<int>(rounding));
}

Position fixed_point(long double value) {
  const long double whole = std::floor(value);
  return {static_cast<int>(whole),
          static_cast<std::uint64_t>(std::min((value - whole) * 0x1p64L, 0x1p64L - 1))};
}

WindowAxis resize_axis(const char* op, std::int64_t inputs, std::int64_t outputs, double scale,
                       const ResizeOptions& options, int taps) {
  WindowAxis axis;
  axis.taps = taps;
  axis.extent = require_coordinate(op, "a resized extent", inputs, 0);
  require_coordinate(op, "a resized extent", outputs, 0);
  if (inputs == 0 || outputs == 0) {
    return axis;
  }
  if (!(scale >= 0)) {
    fail(ErrorCode::invalid_argument, op, "a scale of ", scale, " is not 0 or more");
  }
  // Scales are floats in ONNX, so the product of a scale and an extent may round either way.
  if (scale != 0 && !(std::fabs(scale * axis.extent - static_cast<double>(outputs)) <= 1)) {
    fail(ErrorCode::shape_mismatch, op, "a scale of ", scale, " does not take an extent of ",
         inputs, " to ", outputs);
  }
  Ratio ratio{static_cast<long double>(outputs), static_cast<long double>(inputs)};
  if (scale != 0) {
    // The last bit of a scale matters only where it decides which pixel is the nearest.
    ratio = taps == 1 ? intended_scale(scale, ratio) : Ratio{scale, 1};
  }
  const Mapping map = map_coordinates(op, options.coordinates, inputs, outputs, ratio);
  const long double furthest =
      std::fabs(map.origin) + map.step * std::max<std::int64_t>(outputs - 1, 1);
  if (furthest >= kMaxCoordinate) {
    fail(ErrorCode::invalid_argument, op, "a scale of ", scale, " reaches too far past the input");
  }
  // Fixed point has a small error. The slack keeps a position that should be a whole number from
  // falling just short of it.
  const long double slack = std::max(inputs, outputs) * 0x1p-61L;
  axis.origin =
      fixed_point(map.origin + (taps == 1 ? rounding_shift(op, options.rounding, slack) : slack));
  axis.step = fixed_point(map.step);
  return axis;
}

}  // namespace

WindowCall resize_call(const char* op, Executor executor, const AnySpan& out, const AnyView& x,
                       const ResizeOptions& options, int taps) {
  require_planes(op, x.shape());
  const int y_axis = x.rank() - 2;
  Dims resized = x.shape();
  for (int axis = y_axis; axis < x.rank() && out.rank() == x.rank(); ++axis) {
    resized[axis] = out.shape()[axis];
  }
  require_output_shape(op, out.shape(), resized);
  const auto along = [&](int side) {
    return resize_axis(op, x.shape()[y_axis + side], resized[y_axis + side], options.scales[side],
                       options, taps);
  };
  return {op, executor, out, x, y_axis, y_axis + 1, along(0), along(1)};
}

}  // namespace csl::detail

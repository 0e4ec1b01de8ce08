#pragma once

// ONNX's Resize of the last two axes to those of `out`. For channels-last memory, pass views that
// are permuted to that order.

#include <array>
#include <cstdint>

#include "csl/runtime/executor.hpp"
#include "csl/values/tensor_span.hpp"

namespace csl {

/// Where output index i lies in the input.
enum class ResizeCoordinates : std::uint8_t {
  half_pixel,            ///< (i + 1/2) / scale - 1/2
  half_pixel_symmetric,  ///< The same, centred where `scales` gives no whole extent.
  pytorch_half_pixel,    ///< As half_pixel, but 0 for an output of one element.
  align_corners,         ///< i * (input - 1) / (output - 1)
  asymmetric,            ///< i / scale
};

enum class NearestRounding : std::uint8_t { half_down, half_up, floor, ceil };

struct ResizeOptions {
  ResizeCoordinates coordinates = ResizeCoordinates::half_pixel;
  NearestRounding rounding = NearestRounding::half_down;
  std::array<double, 2> scales = {0, 0};  ///< Of height and width; 0 means output / input.
};

/// For every dtype, bit for bit.
void resize_nearest(Executor executor, const AnySpan& out, const AnyView& x,
                    const ResizeOptions& options = {});

/// For floats, without antialiasing.
void resize_bilinear(Executor executor, const AnySpan& out, const AnyView& x,
                     const ResizeOptions& options = {});

}  // namespace csl

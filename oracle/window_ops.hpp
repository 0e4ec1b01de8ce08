#pragma once

// Pooling, resizing and LRN: how to call each, and what it must give.

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "csl/csl.hpp"
#include "oracle/expected.hpp"

namespace oracle {

enum class WindowKind : std::uint8_t { max_pool, avg_pool, resize_nearest, resize_bilinear, lrn };

inline constexpr const char* kWindowNames[] = {"max_pool", "avg_pool", "resize_nearest",
                                               "resize_bilinear", "lrn"};

struct WindowOp {
  static constexpr double kAlpha = 0.5;
  static constexpr double kBeta = 0.75;
  static constexpr double kBias = 2;

  WindowKind kind;
  csl::PoolWindow window{};  ///< LRN's size is its height.
  bool counts_padding = false;
  csl::ResizeOptions resize{};  ///< Without scales.

  [[nodiscard]] bool pools() const { return kind <= WindowKind::avg_pool; }

  [[nodiscard]] bool slides_along(int axis, int rank) const {
    return kind == WindowKind::lrn ? axis == 1 : axis >= rank - 2;
  }

  /// `indices` may be null.
  void call(csl::Executor e, const csl::AnySpan& out, const csl::AnySpan* indices,
            const csl::AnyView& x) const {
    switch (kind) {  // clang-format off
      case WindowKind::max_pool: indices != nullptr ? csl::max_pool(e, out, *indices, x, window) : csl::max_pool(e, out, x, window); break;
      case WindowKind::avg_pool: csl::avg_pool(e, out, x, window, counts_padding); break;
      case WindowKind::resize_nearest: csl::resize_nearest(e, out, x, resize); break;
      case WindowKind::resize_bilinear: csl::resize_bilinear(e, out, x, resize); break;
      case WindowKind::lrn: csl::lrn(e, out, x, window.size[0], kAlpha, kBeta, kBias); break;
    }  // clang-format on
  }

  /// The output of `shape`, or max_pool's indices, for a contiguous `x`.
  [[nodiscard]] Expected expect(const Doubles& x, const csl::Dims& shape,
                                bool wants_indices = false) const {
    const std::int64_t height = shape[shape.size() - 2];
    const std::int64_t width = shape[shape.size() - 1];
    const Doubles planes = x.reshaped({-1, x.shape()[x.rank() - 2], x.shape()[x.rank() - 1]});
    Expected results(csl::Layout(shape).size());
    for (std::int64_t i = 0; i < static_cast<std::int64_t>(results.size()); ++i) {
      const Place place{i / width / height, i / width % height, i % width};
      if (kind == WindowKind::lrn) {
        results[i] = normalise(x, i);
      } else {
        results[i] =
            pools() ? pool(planes, place, wants_indices) : blend(planes, place, height, width);
      }
    }
    return results;
  }

 private:
  struct Place {
    std::int64_t plane;
    std::int64_t y;
    std::int64_t x;
  };

  [[nodiscard]] Exact normalise(const Doubles& x, std::int64_t index) const {
    const std::int64_t size = window.size[0];
    const std::int64_t stride = csl::Layout(x.shape()).strides()[1];
    const std::int64_t channel = index / stride % x.shape()[1];
    long double squares = 0;
    for (std::int64_t step = -((size - 1) / 2); step <= size / 2; ++step) {
      if (channel + step >= 0 && channel + step < x.shape()[1]) {
        const long double neighbour = x.data()[index + step * stride];
        squares += neighbour * neighbour;
      }
    }
    const long double value = x.data()[index] * std::pow(kBias + kAlpha * squares / size, -kBeta);
    return {value, 2 * std::fabs(value)};
  }

  [[nodiscard]] Exact pool(const Doubles& planes, const Place& place, bool wants_indices) const {
    const auto coordinate = [&](int side, std::int64_t output, std::int64_t tap) {
      return output * window.stride[side] - window.pad_before[side] + tap * window.dilation[side];
    };
    const double* best = nullptr;
    long double sum = 0;
    long double sizes = 0;
    long double count = 0;
    for (std::int64_t tap = 0; tap < window.size[0] * window.size[1]; ++tap) {
      const std::int64_t y = coordinate(0, place.y, tap / window.size[1]);
      const std::int64_t x = coordinate(1, place.x, tap % window.size[1]);
      if (y >= 0 && y < planes.shape()[1] && x >= 0 && x < planes.shape()[2]) {
        const double& value = planes(place.plane, y, x);
        if (best == nullptr || (!std::isnan(*best) && (std::isnan(value) || value > *best))) {
          best = &value;
        }
        sum += value;
        sizes += std::fabs(value);
        ++count;
      } else if (counts_padding && y < planes.shape()[1] + window.pad_after[0] &&
                 x < planes.shape()[2] + window.pad_after[1]) {
        ++count;
      }
    }
    if (kind == WindowKind::avg_pool) {
      return {sum / count, sizes / count};
    }
    if (best == nullptr) {
      return {wants_indices ? -1 : -INFINITY};
    }
    return {wants_indices ? static_cast<double>(best - planes.data()) : *best};
  }

  /// A quotient of integers, so that whole numbers and halves are exact.
  [[nodiscard]] long double source(long double index, long double inputs,
                                   long double outputs) const {
    using Coordinates = csl::ResizeCoordinates;
    if (resize.coordinates == Coordinates::align_corners) {
      return outputs == 1 ? 0 : index * (inputs - 1) / (outputs - 1);
    }
    if (resize.coordinates == Coordinates::asymmetric ||
        (resize.coordinates == Coordinates::pytorch_half_pixel && outputs == 1)) {
      return index * inputs / outputs;
    }
    return ((2 * index + 1) * inputs - outputs) / (2 * outputs);
  }

  [[nodiscard]] long double nearest(long double position) const {
    switch (resize.rounding) {  // clang-format off
      case csl::NearestRounding::half_down: return std::ceil(position - 0.5L);
      case csl::NearestRounding::half_up: return std::floor(position + 0.5L);
      case csl::NearestRounding::floor: return std::floor(position);
      default: return std::ceil(position);
    }  // clang-format on
  }

  [[nodiscard]] Exact blend(const Doubles& planes, const Place& place, std::int64_t height,
                            std::int64_t width) const {
    const long double y = source(place.y, planes.shape()[1], height);
    const long double x = source(place.x, planes.shape()[2], width);
    const auto at = [&](long double row, long double column) {
      return planes(place.plane, std::clamp<std::int64_t>(row, 0, planes.shape()[1] - 1),
                    std::clamp<std::int64_t>(column, 0, planes.shape()[2] - 1));
    };
    if (kind == WindowKind::resize_nearest) {
      return {at(nearest(y), nearest(x))};
    }
    Exact result{0};
    for (const long double row : {std::floor(y), std::floor(y) + 1}) {
      for (const long double column : {std::floor(x), std::floor(x) + 1}) {
        const long double weight = (1 - std::fabs(y - row)) * (1 - std::fabs(x - column));
        result.value += weight == 0 ? 0 : weight * at(row, column);
        result.scale += weight == 0 ? 0 : std::fabs(at(row, column));
      }
    }
    // Positions have 61 bits.
    result.scale *= 1 + std::max({height, width, planes.shape()[1], planes.shape()[2]}) * 0x1p-11L;
    return result;
  }
};

}  // namespace oracle

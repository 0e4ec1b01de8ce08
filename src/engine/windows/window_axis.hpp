#pragma once

#include <cstdint>

#include "csl/device/integer.hpp"

namespace csl::detail {

/// Coordinates along a window's axes, padding included, stay below this, so kernels use `int`.
inline constexpr std::int64_t kMaxCoordinate = std::int64_t{1} << 30;

/// A coordinate in the input that may lie between two elements, in fixed point.
struct Position {
  int whole;
  std::uint64_t fraction;  ///< In units of 2^-64.

  CSL_INLINE void operator+=(const Position& step) {
    fraction += step.fraction;
    whole += step.whole + (fraction < step.fraction ? 1 : 0);
  }
};

/// The indices from `begin` up to, but not including, `end`.
struct Interval {
  int begin;
  int end;
};

/// Says which inputs each output reads along one axis. Output `index` reads `taps` inputs that lie
/// `dilation` apart, the first at the whole part of `origin + index * step`. For a pooling, `step`
/// is the stride and `origin` is minus the padding. For a resize, both may have fractions.
struct WindowAxis {
  Position origin{};
  Position step{1, 0};
  int taps = 1;
  FastDivisor dilation{1};
  int extent = 1;  ///< Of the input.

  /// Returns `origin + index * step`, exactly.
  [[nodiscard]] CSL_INLINE Position at(std::uint32_t index) const {
    const std::uint64_t low = index * (step.fraction & 0xffffffff);
    const std::uint64_t high = index * (step.fraction >> 32) + (low >> 32);
    Position position = origin;
    position += {static_cast<int>(index * step.whole + (high >> 32)), index * step.fraction};
    return position;
  }

  /// The distance from a window's first tap to its last.
  [[nodiscard]] CSL_INLINE int reach() const {
    return (taps - 1) * static_cast<int>(dilation.value());
  }

  [[nodiscard]] CSL_INLINE int nearest_inside(int index) const {
    return clamped(index, 0, extent - 1);
  }

  /// For the window whose first tap is at `first`, the numbers of the taps that lie inside `range`.
  [[nodiscard]] CSL_INLINE Interval taps_inside(int first, Interval range) const {
    const auto taps_before = [&](int index) {
      const int distance = clamped(index - first, 0, reach() + 1);
      return static_cast<int>((distance + dilation.value() - 1) / dilation);
    };
    return {taps_before(range.begin), taps_before(range.end)};
  }

  /// The range of inputs that is read by the `count` outputs from `first` on.
  [[nodiscard]] CSL_INLINE Interval sources(std::uint32_t first, std::uint32_t count) const {
    return {nearest_inside(at(first).whole),
            nearest_inside(at(first + count - 1).whole + reach()) + 1};
  }

  /// An upper bound on the length of sources(first, count), whatever `first` is.
  [[nodiscard]] std::int64_t most_sources(std::int64_t count) const {
    WindowAxis worst = *this;
    worst.origin = {0, step.fraction == 0 ? 0 : ~std::uint64_t{0}};
    return lesser<std::int64_t>(extent, std::int64_t{worst.at(u32(count - 1)).whole} + reach() + 1);
  }
};

}  // namespace csl::detail

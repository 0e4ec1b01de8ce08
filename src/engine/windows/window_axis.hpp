#pragma once

#include <cstdint>

#include "csl/device/integer.hpp"

namespace csl::detail {

/// Coordinates along a window's axes, padding included, stay below this.
inline constexpr std::int64_t kMaxCoordinate = std::int64_t{1} << 30;

/// A place between the input's elements, in fixed point.
struct Position {
  int whole;
  std::uint64_t fraction;

  CSL_INLINE void operator+=(const Position& step) {
    fraction += step.fraction;
    whole += step.whole + (fraction < step.fraction ? 1 : 0);
  }
};

/// Indices from `begin` to `end`.
struct Interval {
  int begin;
  int end;
};

/// Which inputs an output index takes along one axis: `taps` of them, `dilation` apart, from the
/// whole part of origin + index * step on.
struct WindowAxis {
  Position origin{};
  Position step{1, 0};
  int taps = 1;
  FastDivisor dilation{1};
  int extent = 1;  ///< The input's.

  [[nodiscard]] CSL_INLINE Position at(std::uint32_t index) const {
    const std::uint64_t low = index * (step.fraction & 0xffffffff);
    const std::uint64_t high = index * (step.fraction >> 32) + (low >> 32);
    Position position = origin;
    position += {static_cast<int>(index * step.whole + (high >> 32)), index * step.fraction};
    return position;
  }

  /// From a window's first tap to its last.
  [[nodiscard]] CSL_INLINE int reach() const {
    return (taps - 1) * static_cast<int>(dilation.value());
  }

  [[nodiscard]] CSL_INLINE int nearest_inside(int index) const {
    return clamped(index, 0, extent - 1);
  }

  /// The taps of the window at `first` that lie inside `range`.
  [[nodiscard]] CSL_INLINE Interval taps_inside(int first, Interval range) const {
    const auto taps_before = [&](int index) {
      const int distance = clamped(index - first, 0, reach() + 1);
      return static_cast<int>((distance + dilation.value() - 1) / dilation);
    };
    return {taps_before(range.begin), taps_before(range.end)};
  }

  /// The inputs that `count` outputs from `first` on take.
  [[nodiscard]] CSL_INLINE Interval sources(std::uint32_t first, std::uint32_t count) const {
    return {nearest_inside(at(first).whole),
            nearest_inside(at(first + count - 1).whole + reach()) + 1};
  }

  /// The most that sources() can hold.
  [[nodiscard]] std::int64_t most_sources(std::int64_t count) const {
    WindowAxis worst = *this;
    worst.origin = {0, step.fraction == 0 ? 0 : ~std::uint64_t{0}};
    return lesser<std::int64_t>(extent, std::int64_t{worst.at(u32(count - 1)).whole} + reach() + 1);
  }
};

}  // namespace csl::detail

#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <random>

#include "support/specimen.hpp"

namespace test {

/// Draws shapes and the ways in which tensors lie in memory.
class RandomLayouts {
 public:
  explicit RandomLayouts(std::uint64_t seed) : engine_(seed) {}

  std::int64_t between(std::int64_t lo, std::int64_t hi) {
    return lo + static_cast<std::int64_t>(engine_() % static_cast<std::uint64_t>(hi - lo + 1));
  }

  bool one_in(int n) { return between(1, n) == 1; }

  template <class T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[engine_() % choices.size()];
  }

  /// Of about `count` elements.
  Shape shape(std::int64_t count) {
    Shape extents(between(1, one_in(4) ? 8 : 4));
    auto left = static_cast<double>(count);
    for (std::size_t axis = 0; axis < extents.size(); ++axis) {
      const auto remaining = static_cast<double>(extents.size() - axis);
      const double share =
          remaining == 1 ? 1 : static_cast<double>(between(1, 18)) / 10 / remaining;
      extents[axis] = std::max<std::int64_t>(1, std::llround(std::pow(left, share)));
      if (extents[axis] > 8 && one_in(3)) {
        extents[axis] &= extents[axis] > 64 ? ~31 : ~7;
      }
      left /= static_cast<double>(extents[axis]);
    }
    shuffle(extents);
    return extents;
  }

  /// Contiguous, or any mix of transposed, pitched, stepped, flipped and offset.
  Placement placement(const Shape& shape, bool may_broadcast = false) {
    Shape order(shape.size());
    // NOLINTNEXTLINE(modernize-use-ranges): .cu files include this, and C++20 has no ranges::iota.
    std::iota(order.rbegin(), order.rend(), 0);
    const bool plain = one_in(3);
    if (!plain && one_in(2)) {
      shuffle(order);
    }
    Shape strides(shape.size());
    std::int64_t stride = !plain && one_in(10) ? between(2, 3) : 1;
    for (const std::int64_t axis : order) {
      if (may_broadcast && !plain && one_in(8)) {
        continue;
      }
      strides[axis] = !plain && one_in(10) ? -stride : stride;
      stride *= shape[axis];
      stride += !plain && stride > 4 && one_in(5) ? pick<std::int64_t>({1, 2, 3, 8, 16}) : 0;
    }
    return {shape, strides, one_in(2) ? 0 : between(1, 40)};
  }

  Elements bits(DType dtype, const Shape& shape) {
    Elements elements(csl::Layout(shape).size());
    const int unused_bits = 64 - 8 * csl::size_of(dtype);
    std::ranges::generate(elements, [&] { return engine_() >> unused_bits; });
    return elements;
  }

  /// Integers so small that every float type holds their differences exactly.
  std::vector<double> integers(const Shape& shape) {
    std::vector<double> values(csl::Layout(shape).size());
    std::ranges::generate(values, [&] { return between(-100, 100); });
    return values;
  }

 private:
  void shuffle(Shape& values) {
    for (std::size_t i = values.size(); i > 1; --i) {
      std::swap(values[i - 1], values[engine_() % i]);
    }
  }

  std::mt19937_64 engine_;
};

}  // namespace test

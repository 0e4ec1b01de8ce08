#pragma once

#include <catch2/catch_get_random_seed.hpp>

#include "oracle/expected.hpp"
#include "support/random_layouts.hpp"

namespace test {

/// The values of a tensor of any dtype.
inline std::vector<double> numbers(const Specimen& tensor) {
  std::vector<double> values;
  for (const std::uint64_t bits : tensor.elements()) {
    values.push_back(static_cast<double>(value_of(tensor.span().dtype(), bits)));
  }
  return values;
}

/// Fails the test with the first value that is too far off. `dtype` is the op's input's.
inline void require_near(const Specimen& actual, DType dtype, const oracle::Expected& expected) {
  const std::vector<double> values = numbers(actual);
  REQUIRE(values.size() == expected.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (!expected[i].allows(dtype, values[i])) {
      FAIL("element " << i << " is " << values[i] << ", off by " << values[i] - expected[i].value);
    }
  }
}

/// Mostly 1. Otherwise a power of two whose multiples up to 4 are anywhere in the type's range.
inline double any_unit(RandomLayouts& random, DType dtype) {
  const int most = std::ilogb(largest(dtype)) - 2;
  const int least = std::ilogb(ulp(dtype, 0));
  return random.one_in(3)
             ? std::ldexp(1, random.pick<std::int64_t>({most, least, random.between(least, most)}))
             : 1;
}

/// An input with values from -4 to 4 units, and those values as its type holds them.
struct RandomInput {
  std::vector<double> values;
  Specimen specimen;

  RandomInput(const Runner& run, RandomLayouts& random, DType dtype, const Placement& placement,
              double unit = 1)
      : specimen(Specimen::of(run, dtype, placement, draw(random, placement.shape, unit))) {
    values = specimen.values();
  }

  [[nodiscard]] oracle::Doubles doubles() const { return {values.data(), specimen.span().shape()}; }

 private:
  /// Some tensors have whole numbers, which tie and which add exactly.
  static std::vector<double> draw(RandomLayouts& random, const Shape& shape, double unit) {
    const std::int64_t steps = random.one_in(4) ? 4 : 1000003;
    std::vector<double> values(csl::Layout(shape).size());
    for (double& value : values) {
      value = 4.0 * static_cast<double>(random.between(-steps, steps)) /
              static_cast<double>(steps) * unit;
    }
    return values;
  }
};

inline std::string describe(const csl::AnyView& view) {
  return csl::detail::text(view.dtype(), " ", view.shape(), " @ ", view.strides(), " + ",
                           reinterpret_cast<std::uintptr_t>(view.data()) % 16);
}

}  // namespace test

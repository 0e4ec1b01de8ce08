// Integer arithmetic, comparisons, logic and where.

#include <algorithm>
#include <cmath>

#include "oracle/catalog.hpp"
#include "support/specimen.hpp"

namespace test {
namespace {

using csl::Executor;
using oracle::Formula;

constexpr double kNoParameters[3] = {};

std::uint64_t integer_power(std::int64_t base, std::int64_t exponent) {
  if (exponent < 0) {
    return base == 1 || base == -1 ? integer_power(base, exponent & 1) : 0;
  }
  const std::uint64_t root = exponent < 2 ? 1 : integer_power(base, exponent / 2);
  return root * root * (exponent % 2 == 1 ? base : 1);
}

/// The bits of a binary op's result. The oracle's long double serves where nothing overflows it.
std::uint64_t expected_bits(const oracle::Op& op, DType dtype, std::uint64_t a, std::uint64_t b) {
  const long double x = value_of(dtype, a);
  const long double y = value_of(dtype, b);
  switch (op.formula) {
    case Formula::mul:
      return wrapped(dtype, a * b);
    case Formula::pow:
      return wrapped(dtype, integer_power(std::llround(x), std::llround(y)));
    default:
      const long double exact = std::fmod(
          oracle::evaluate(op.formula, kNoParameters, is_integer(dtype), x, y, 0.0L), 0x1p64L);
      const auto size = static_cast<std::uint64_t>(std::fabs(exact));
      return wrapped(dtype, exact < 0 ? -size : size);
  }
}

/// Every pair of `samples`, as two tensors, and with one of them as a number on either side.
void check_pairs(const Runner& run, const char* name, DType dtype, const Elements& samples) {
  const oracle::Op& op = oracle::op_named(name);
  const auto count = static_cast<std::int64_t>(samples.size());
  const Specimen x(run, dtype, {{count}}, samples);
  const auto check = [&](const oracle::Inputs& inputs, const Elements& left,
                         const Elements& right) {
    Elements expected;
    for (const std::uint64_t a : left) {
      for (const std::uint64_t b : right) {
        expected.push_back(expected_bits(op, dtype, a, b));
      }
    }
    const Specimen out(run, op.gives_bool() ? DType::boolean : dtype,
                       {{static_cast<std::int64_t>(expected.size()) / count, count}});
    run([&](Executor e) { op.call(e, out, inputs, kNoParameters); });
    CAPTURE(name, dtype, left.size(), right.size());
    require_equal(out.elements(), expected);
  };
  check({x.span().unsqueezed(1), x}, samples, samples);
  for (const std::uint64_t bits : {samples[1], samples[3], samples.back()}) {
    const long double value = value_of(dtype, bits);
    const csl::Scalar number = is_integer(dtype) ? csl::Scalar(std::llround(value))
                                                 : csl::Scalar(static_cast<double>(value));
    check({number, x}, {bits}, samples);
    check({x, number}, samples, {bits});
  }
}

Elements unary_results(const Runner& run, const char* name, DType to, DType from,
                       const Elements& elements, const std::vector<double>& parameters = {}) {
  const Placement flat{{static_cast<std::int64_t>(elements.size())}};
  const Specimen x(run, from, flat, elements);
  const Specimen out(run, to, flat);
  run([&](Executor e) { oracle::op_named(name).call(e, out, {x}, parameters.data()); });
  return out.elements();
}

Elements special_floats(DType dtype) {
  Elements elements;
  for (const double value : {-kInf, -1.5, -0.0, 0.0, 0x1p-14, 1.5, kInf, kNan}) {
    elements.push_back(encode(dtype, value));
  }
  return elements;
}

}  // namespace

TEST_EVERYWHERE("binary integer ops are exact, and wrap", "[integer]") {
  for (const DType dtype : kIntegerTypes) {
    for (const char* name :
         {"add", "sub", "mul", "div", "mod", "fmod", "pow", "max", "min", "bitwise_and",
          "bitwise_or", "bitwise_xor", "shift_left", "shift_right"}) {
      check_pairs(run, name, dtype, integer_samples(dtype));
    }
  }
}

TEST_EVERYWHERE("mod takes the divisor's sign and fmod the dividend's", "[integer]") {
  const auto bits = [](Elements values) {
    std::ranges::transform(values, values.begin(), [](auto v) { return wrapped(DType::i32, v); });
    return values;
  };
  const Specimen a(run, DType::i32, {{5}}, bits({-6UL, 6, -7UL, 0x80000000, 9}));
  const Specimen b(run, DType::i32, {{5}}, bits({5, -5UL, 3, -1UL, 0}));
  const Specimen floored(run, DType::i32, {{5}});
  const Specimen truncated(run, DType::i32, {{5}});
  run([&](Executor e) {
    csl::mod(e, floored, a, b);
    csl::fmod(e, truncated, a, b);
  });
  CHECK(floored.elements() == bits({4, -4UL, 2, 0, 0}));
  CHECK(truncated.elements() == bits({-1UL, 1, -1UL, 0, 0}));
}

TEST_EVERYWHERE("unary integer ops are exact, and wrap", "[integer]") {
  const std::vector<double> bounds = {-kInf, 300, 0};
  for (const DType dtype : kIntegerTypes) {
    const Elements samples = integer_samples(dtype);
    for (const char* name : {"abs", "neg", "sign", "relu", "clip", "bitwise_not"}) {
      Elements expected;
      for (const std::uint64_t bits : samples) {
        const long double exact =
            oracle::unary(oracle::op_named(name).formula, bounds.data(), value_of(dtype, bits));
        expected.push_back(wrapped(dtype, exact < 0 ? static_cast<std::int64_t>(exact)
                                                    : static_cast<std::uint64_t>(exact)));
      }
      CAPTURE(name, dtype);
      require_equal(unary_results(run, name, dtype, dtype, samples, bounds), expected);
    }
  }
}

TEST_EVERYWHERE("comparisons order integers, and floats as IEEE 754 does", "[logic]") {
  for (const char* name :
       {"equal", "not_equal", "less", "less_equal", "greater", "greater_equal"}) {
    for (const DType dtype : kIntegerTypes) {
      check_pairs(run, name, dtype, integer_samples(dtype));
    }
    for (const DType dtype : kFloatTypes) {
      check_pairs(run, name, dtype, special_floats(dtype));
    }
  }
}

TEST_EVERYWHERE("any byte but 0 is a true bool", "[logic]") {
  const Elements bytes = {0, 1, 2, 0, 128, 255};
  for (const char* name : {"logical_and", "logical_or", "logical_xor", "equal", "not_equal"}) {
    check_pairs(run, name, DType::boolean, bytes);
  }
  CHECK(unary_results(run, "logical_not", DType::boolean, DType::boolean, bytes) ==
        Elements{1, 0, 0, 1, 0, 0});
}

TEST_EVERYWHERE("isnan and isinf", "[logic]") {
  for (const DType dtype : kFloatTypes) {
    const auto results = [&](const char* name, const std::vector<double>& parameters) {
      return unary_results(run, name, DType::boolean, dtype, special_floats(dtype), parameters);
    };
    CHECK(results("isnan", {}) == Elements{0, 0, 0, 0, 0, 0, 0, 1});
    CHECK(results("isinf", {1, 1}) == Elements{1, 0, 0, 0, 0, 0, 1, 0});
    CHECK(results("isinf", {1, 0}) == Elements{1, 0, 0, 0, 0, 0, 0, 0});
  }
}

TEST_EVERYWHERE("where chooses between tensors and numbers of any dtype", "[logic]") {
  constexpr std::int64_t kCount = 100;
  Elements mask = counting(kCount);
  std::ranges::transform(mask, mask.begin(), [](auto i) { return i % 3; });
  const Specimen condition(run, DType::boolean, {{kCount}}, mask);
  for (const DType dtype : kAllTypes) {
    const Specimen a(run, dtype, {{kCount}}, counting(kCount, 2));
    const Specimen b(run, dtype, {{kCount}}, counting(kCount, 150));
    for (int numbers = 0; numbers < 4; ++numbers) {
      const bool first = numbers % 2 == 1;
      const bool second = numbers / 2 == 1;
      const Specimen out(run, dtype, {{kCount}});
      run([&](Executor e) {
        csl::where(e, out, condition, first ? csl::ViewOrScalar(1) : a,
                   second ? csl::ViewOrScalar(0) : b);
      });
      Elements expected = first ? Elements(kCount, converted(dtype, DType::u8, 1)) : a.elements();
      const Elements otherwise = second ? Elements(kCount, 0) : b.elements();
      for (std::int64_t i = 0; i < kCount; i += 3) {
        expected[i] = otherwise[i];
      }
      CAPTURE(dtype, numbers);
      require_equal(out.elements(), expected);
    }
  }
}

}  // namespace test

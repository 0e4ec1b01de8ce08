#include <algorithm>
#include <array>
#include <catch2/generators/catch_generators.hpp>
#include <cmath>
#include <random>

#include "oracle/ulp_error.hpp"
#include "support/specimen.hpp"

namespace test {
namespace {

using csl::Executor;
using Op =
    std::function<void(Executor, const csl::AnySpan&, const csl::AnyView&, const csl::AnyView&)>;

/// Checks that `op` is `reference` correctly rounded, on shuffled pairs and all special ones.
void check_exact(const Runner& run, const char* name, const Op& op,
                 const std::function<double(double, double)>& reference) {
  for (const DType dtype : kFloatTypes) {
    std::vector<double> left = sweep(dtype);
    std::vector<double> right = left;
    std::shuffle(right.begin(), right.end(), std::mt19937(1));
    for (const double a : {0.0, -0.0, 1.0, -1.0, kInf, -kInf, kNan}) {
      for (const double b : {0.0, -0.0, 1.0, -1.0, kInf, -kInf, kNan}) {
        left.push_back(a);
        right.push_back(b);
      }
    }
    const Placement flat{{static_cast<std::int64_t>(left.size())}};
    const Specimen a = Specimen::of(run, dtype, flat, left);
    const Specimen b = Specimen::of(run, dtype, flat, right);
    const Specimen out(run, dtype, flat);
    run([&](Executor e) { op(e, out, a, b); });
    const std::vector<double> results = out.values();
    std::size_t i = 0;
    while (i + 1 < left.size() &&
           identical(results[i], rounded(dtype, reference(left[i], right[i])))) {
      ++i;
    }
    CAPTURE(name, dtype, left[i], right[i], results[i]);
    CHECK(identical(results[i], rounded(dtype, reference(left[i], right[i]))));
  }
}

double greater_of(double a, double b) {
  if (std::isnan(a) || std::isnan(b)) {
    return kNan;
  }
  return a == 0 && b == 0 ? a + b : std::max(a, b);
}

}  // namespace

TEST_EVERYWHERE("arithmetic is correctly rounded", "[eltwise]") {
  check_exact(run, "add", csl::add, std::plus<>());
  check_exact(run, "sub", csl::sub, std::minus<>());
  check_exact(run, "mul", csl::mul, std::multiplies<>());
  check_exact(run, "div", csl::div, std::divides<>());
}

TEST_EVERYWHERE("remainders are exact", "[eltwise]") {
  for (const oracle::Formula formula : {oracle::Formula::mod, oracle::Formula::fmod}) {
    check_exact(run, "remainder", formula == oracle::Formula::mod ? csl::mod : csl::fmod,
                [&](double a, double b) {
                  return oracle::evaluate(formula, std::array<double, 3>{}.data(), false, a, b,
                                          0.0);
                });
  }
}

TEST_EVERYWHERE("pow is accurate, and takes signs and special values as C does", "[eltwise]") {
  for (const DType dtype : kFloatTypes) {
    const std::vector<double>& bases = sweep(dtype);
    const Placement flat{{static_cast<std::int64_t>(bases.size())}};
    const Specimen x = Specimen::of(run, dtype, flat, bases);
    const oracle::FloatFormat format(dtype);
    for (const double exponent : {0.0, 2.0, 3.0, -1.0, 0.5, -2.25, 320.0, -kInf, kNan}) {
      const Specimen y = Specimen::of(run, dtype, {{}}, {exponent});
      const Specimen out(run, dtype, flat);
      run([&](Executor e) { csl::pow(e, out, x, y); });
      const std::vector<double> results = out.values();
      const oracle::Promise promise{oracle::Formula::power, false, {exponent, 1, 0}};
      const auto is_right = [&](double base, double result) {
        const bool same_sign =
            std::isnan(result) || std::signbit(result) == std::signbit(std::pow(base, exponent));
        return same_sign &&
               promise.error<long double>(format, base, result) <= promise.bound(format);
      };
      const auto [base, result] =
          std::mismatch(bases.begin(), bases.end() - 1, results.begin(), is_right);
      CAPTURE(dtype, exponent, *base, *result);
      CHECK(is_right(*base, *result));
    }
  }
}

TEST_EVERYWHERE("a number may stand for either input, and is not narrowed", "[eltwise]") {
  const Specimen x = Specimen::of(run, DType::f16, {{2}}, {0x1p-10, -4});
  const auto result_of = [&](const Op& op) {
    const Specimen out(run, DType::f16, {{2}});
    run([&](Executor e) { op(e, out, x, x); });
    return out.values();
  };
  using Doubles = std::vector<double>;
  CHECK(result_of([](Executor e, auto out, auto a, auto) { csl::mul(e, out, a, 0x1p20); }) ==
        Doubles{1024, -kInf});
  CHECK(result_of([](Executor e, auto out, auto a, auto) { csl::div(e, out, 2, a); }) ==
        Doubles{2048, -0.5});
  CHECK(result_of([](Executor e, auto out, auto a, auto) { csl::pow(e, out, a, 2.0F); }) ==
        Doubles{0x1p-20, 16});
}

TEST_EVERYWHERE("max and min propagate NaN and order zeros", "[eltwise]") {
  check_exact(run, "max", csl::max, greater_of);
  check_exact(run, "min", csl::min, [](double a, double b) { return -greater_of(-a, -b); });
}

TEST_EVERYWHERE("axpby survives cancellation and infinities", "[eltwise]") {
  const double a = 1 + 0x1p-20;
  for (const DType dtype : kFloatTypes) {
    const Specimen x = Specimen::of(run, dtype, {{5}}, {3, 1000, kInf, 1, kInf});
    const Specimen y = Specimen::of(run, dtype, {{5}}, {-5, 1000, 1, kInf, kInf});
    const Specimen out(run, dtype, {{5}});
    run([&](Executor e) { csl::axpby(e, out, x, y, 1, -a); });
    const std::vector<double> results = out.values();
    CHECK(std::fabs(results[0] - (3 + 5 * a)) <= ulp(dtype, 8));
    CHECK(results[1] == rounded(dtype, -1000 * 0x1p-20));
    CHECK(results[2] == kInf);
    CHECK(results[3] == -kInf);
    CHECK(std::isnan(results[4]));
  }
}

TEST_EVERYWHERE("operands broadcast as in NumPy", "[eltwise]") {
  const Specimen column = Specimen::of(run, DType::f32, {{2, 1}}, {10, 20});
  const Specimen row = Specimen::of(run, DType::f32, {{3}}, {1, 2, 3});
  const Specimen scalar = Specimen::of(run, DType::f32, {{}}, {2});
  const Specimen out(run, DType::f32, {{1, 2, 3}});
  const Specimen square(run, DType::f32, {{}});
  run([&](Executor e) {
    csl::add(e, out, column, row);
    csl::mul(e, out, scalar, out);
    csl::mul(e, square, scalar, scalar);
  });
  CHECK(out.values() == std::vector<double>{22, 24, 26, 42, 44, 46});
  CHECK(square.values() == std::vector<double>{4});
}

TEST_EVERYWHERE("each pixel's channels get their own values", "[eltwise]") {
  const DType dtype = GENERATE(DType::u8, DType::f16, DType::f32);
  const std::int64_t channels = GENERATE(2, 3, 4, 5);
  const std::int64_t pitch = 37 * channels + GENERATE(0, 3);
  const auto bits = [&](std::uint64_t value) {
    return dtype == DType::u8 ? value : test::encode(dtype, value);
  };
  test::Elements pixels;
  test::Elements expected;
  for (int i = 0; i < 9 * 37 * channels; ++i) {
    pixels.push_back(bits(i % 11));
    expected.push_back(bits(i % 11 + 20 * (channels - 1 - i % channels)));
  }
  const Specimen x(run, dtype, {{9, 37, channels}}, pixels);
  const Specimen offsets(run, dtype, {{5}}, {bits(0), bits(20), bits(40), bits(60), bits(80)});
  const Specimen out(run, dtype, {{9, 37, channels}, {pitch, channels, 1}, 1});
  const csl::AnyView reversed = csl::AnyView(offsets).sliced(0, 0, channels).flipped(0);
  run([&](Executor e) { csl::add(e, out, x, reversed); });
  CHECK(out.elements() == expected);
}

TEST_EVERYWHERE("an empty call succeeds, with null pointers too", "[eltwise]") {
  const Specimen row = Specimen::of(run, DType::f32, {{1, 19}}, std::vector<double>(19));
  const Specimen out(run, DType::f32, {{0, 19}});
  run([&](Executor e) {
    csl::add(e, out, csl::TensorView<float>(nullptr, {0, 19}), row);
    csl::relu(e, csl::TensorSpan<float>(), csl::TensorView<float>());
  });
  CHECK(out.untouched());
}

TEST_EVERYWHERE("each operand may have its own misalignment", "[eltwise]") {
  for (std::int64_t shift = 0; shift < 64; ++shift) {
    const std::int64_t count = 1 + shift * 17;
    std::vector<double> values(count);
    std::vector<double> doubled(count);
    for (std::int64_t i = 0; i < count; ++i) {
      values[i] = static_cast<double>(i % 101);
      doubled[i] = 2 * values[i];
    }
    const Specimen a = Specimen::of(run, DType::bf16, {{count}, {}, shift % 8}, values);
    const Specimen b = Specimen::of(run, DType::bf16, {{count}, {}, shift / 8}, values);
    const Specimen out(run, DType::bf16, {{count}, {}, shift * 5 % 64});
    run([&](Executor e) { csl::add(e, out, a, b); });
    REQUIRE(out.values() == doubled);
    run([&](Executor e) { csl::relu(e, out, a); });
    REQUIRE(out.values() == values);
  }
}

}  // namespace test

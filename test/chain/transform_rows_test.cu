// csl::transform_rows, with functors that are the steps of known ops.

#include "csl/transform_rows.cuh"

#include <catch2/catch_get_random_seed.hpp>

#include "csl/ops/chain.hpp"
#include "support/devices.hpp"
#include "support/errors.hpp"
#include "support/random_layouts.hpp"

namespace test {
namespace {

using csl::Executor;

struct Product {
  __host__ __device__ float operator()(float x, float factor) const { return x * factor; }
};

struct Exponential {
  __host__ __device__ float operator()(float x, float factor, float most) const {
    return std::exp(x * factor - most);
  }
};

struct Share {
  __host__ __device__ float operator()(float x, float factor, float most, float sum) const {
    return Exponential{}(x, factor, most) / sum;
  }
};

struct Same {
  __host__ __device__ double operator()(double x) const { return x; }
};

Specimen random_input(const Runner& run, RandomLayouts& random, DType dtype, const Shape& shape) {
  std::vector<double> values(csl::Layout(shape).size());
  for (double& value : values) {
    value = static_cast<double>(random.between(-300, 300)) / 100;
  }
  return Specimen::of(run, dtype, random.placement(shape, true), values);
}

auto softmax_of_product(std::int64_t axis) {
  return csl::over_axes({axis})
      .reduce(-INFINITY, csl::fn::Max<float>{}, Product{})
      .sum(Exponential{})
      .map(Share{});
}

}  // namespace

TEST_EVERYWHERE("transform_rows on random layouts", "[transform][layouts]") {
  RandomLayouts random(Catch::getSeed());
  for (int trial = 0; trial < 100; ++trial) {
    const Shape shape = random.shape(random.pick({30, 500, 4000, 40000}));
    if (shape.size() > 4) {
      continue;
    }
    const auto axis = static_cast<int>(random.between(0, static_cast<int>(shape.size()) - 1));
    Shape some = shape;
    for (std::int64_t& extent : some) {
      extent = random.one_in(2) ? 1 : extent;
    }
    const Specimen x = random_input(run, random, DType::f16, shape);
    const Specimen factor = random_input(run, random, DType::bf16, some);
    const Specimen expected(run, DType::f64, {shape});
    const Specimen out(run, DType::f32, random.placement(shape, false));
    CAPTURE(trial, axis, shape);
    run.as(with_few_threads(device_for_trial(trial).limits))([&](Executor e) {
      csl::transform_rows(e, out.span().as<float>(), softmax_of_product(axis),
                          x.span().as<__half>(), factor.span().as<__nv_bfloat16>());
      csl::evaluate(e, expected, csl::Chain(x).mul(factor).softmax(axis));
    });
    const std::vector<double> values = out.values();
    const std::vector<double> exact = expected.values();
    // Exponents reach 18, and each has a float's relative error.
    REQUIRE(std::equal(values.begin(), values.end(), exact.begin(),
                       [](double a, double b) { return std::fabs(a - b) <= 32 * 0x1p-23 * b; }));
  }
}

TEST_EVERYWHERE("transform_rows reduces, in double for i32, and checks its call", "[transform]") {
  const auto sum = csl::over_axes({1}).sum(Same{}).result(Same{});
  const Specimen x(run, DType::i32, {{2, 9000}}, counting(18000, 1 << 30));
  const Specimen out(run, DType::f64, {{2}});
  const auto integers = x.span().as<std::int32_t>();
  const auto sums = out.span().as<double>();
  check_error(csl::ErrorCode::shape_mismatch, "the output has shape",
              [&] { csl::transform_rows(run.executor(), sums.sliced(0, 1), sum, integers); });
  CHECK(out.untouched());
  run([&](Executor e) { csl::transform_rows(e, sums, sum, integers); });
  const double first = 9000 * 0x1p30 + 8999 * 4500;
  CHECK(out.values() == std::vector{first, first + 9000 * 9000});
  run([&](Executor e) { csl::transform_rows(e, sums, sum, integers.sliced(1, 0, 0)); });
  CHECK(out.values() == std::vector{0.0, 0.0});
}

}  // namespace test

#include <algorithm>
#include <cmath>

#include "support/errors.hpp"
#include "support/specimen.hpp"

namespace test {
namespace {

using csl::AnySpan;
using csl::AnyView;
using csl::Executor;
using Op = std::function<void(Executor, const AnySpan&, const AnyView&)>;
using Real = long double;  // So that the reference for f64 has digits to spare.
using Reference = std::function<Real(Real)>;

std::vector<double> apply(const Runner& run, const Op& op, DType dtype,
                          const std::vector<double>& values) {
  const Placement flat{{static_cast<std::int64_t>(values.size())}};
  const Specimen x = Specimen::of(run, dtype, flat, values);
  const Specimen out(run, dtype, flat);
  run([&](Executor e) { op(e, out, x); });
  return out.values();
}

/// The bounds of docs/numerics.md.
bool is_accurate(DType dtype, double x, double got, const Reference& reference) {
  const auto exact = static_cast<double>(reference(x));
  if (std::isnan(exact) || std::isnan(got)) {
    return std::isnan(exact) && std::isnan(got);
  }
  const double nearest = rounded(dtype, exact);
  if (got == nearest || (got == 0 && dtype != DType::f64 && std::fabs(exact) < 0x1p-126)) {
    return true;
  }
  if (csl::size_of(dtype) == 2) {
    return std::fabs(got - nearest) <= ulp(dtype, std::min(std::fabs(got), std::fabs(nearest)));
  }
  const auto [lo, hi] = std::minmax({exact, static_cast<double>(reference(x - ulp(dtype, x))),
                                     static_cast<double>(reference(x + ulp(dtype, x)))});
  const bool underflows = got == 0 && std::fabs(exact) < std::numeric_limits<double>::min();
  return underflows || (got >= lo - 4 * ulp(dtype, lo) && got <= hi + 4 * ulp(dtype, hi));
}

void check_sweep(const Runner& run, const char* name, const Op& op, const Reference& reference) {
  for (const DType dtype : kFloatTypes) {
    const std::vector<double> inputs = sweep(dtype);
    const std::vector<double> results = apply(run, op, dtype, inputs);
    std::size_t i = 0;
    while (i < inputs.size() && is_accurate(dtype, inputs[i], results[i], reference)) {
      ++i;
    }
    if (i < inputs.size()) {
      FAIL_CHECK(name << " in " << to_string(dtype) << " of " << std::hexfloat << inputs[i]
                      << " is " << results[i] << ", not "
                      << static_cast<double>(reference(inputs[i])));
    }
    CHECK(i == inputs.size());
  }
}

template <class Function, class... Parameters>
Op with(Function function, Parameters... parameters) {
  return
      [=](Executor e, const AnySpan& out, const AnyView& x) { function(e, out, x, parameters...); };
}

void check_values(const Runner& run, const Op& op, DType dtype, const std::vector<double>& inputs,
                  const std::vector<double>& expected) {
  const std::vector<double> results = apply(run, op, dtype, inputs);
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    CAPTURE(dtype, inputs[i], results[i], expected[i]);
    CHECK(identical(results[i], rounded(dtype, expected[i])));
  }
}

}  // namespace

TEST_EVERYWHERE("piecewise linear activations are accurate", "[activation]") {
  check_sweep(run, "relu", csl::relu, [](Real x) { return x < 0 ? 0 : x; });
  check_sweep(run, "abs", csl::abs, [](Real x) { return std::fabs(x); });
  check_sweep(run, "leaky_relu", with(csl::leaky_relu, 0.1),
              [](Real x) { return x < 0 ? 0.1 * x : x; });
  check_sweep(run, "clip", with(csl::clip, -0.3, 6.0),
              [](Real x) { return std::clamp<Real>(x, -0.3, 6); });
}

TEST_EVERYWHERE("transcendental activations are accurate", "[activation]") {
  check_sweep(run, "tanh", csl::tanh, [](Real x) { return std::tanh(x); });
  check_sweep(run, "sigmoid", csl::sigmoid, [](Real x) { return 1 / (1 + std::exp(-x)); });
  check_sweep(run, "elu", with(csl::elu, 1.7),
              [](Real x) { return x < 0 ? 1.7 * std::expm1(x) : x; });
  check_sweep(run, "softplus", csl::softplus,
              [](Real x) { return x > 1000 ? x : std::log1p(std::exp(x)); });
}

TEST_EVERYWHERE("power is accurate", "[activation]") {
  const double parameters[][3] = {{0.75, 0.25, 2},   {2, 1, 0},    {-3, -1.5, 0.5},
                                  {0, 1, 0},         {-0.5, 1, 0}, {200, 0.0078125, 1},
                                  {1000, 0x1p-10, 1}};
  for (const auto* p : parameters) {
    CAPTURE(p[0], p[1], p[2]);
    // Through log1p where the base is near 1, whose rounding a large exponent would magnify.
    check_sweep(run, "power", with(csl::power, p[0], p[1], p[2]), [=](Real x) {
      const Real base = p[2] == 0 ? p[1] * x : p[2] + p[1] * x;
      return p[2] == 1 && base > 0 ? std::exp(p[0] * std::log1p(p[1] * x))
                                   : std::pow(base, Real{p[0]});
    });
  }
}

TEST_EVERYWHERE("activations keep special values", "[activation]") {
  for (const DType dtype : kFloatTypes) {
    check_values(run, csl::relu, dtype, {-1, -kInf, -0.0, kInf, kNan}, {0, 0, 0, kInf, kNan});
    check_values(run, csl::abs, dtype, {-0.0, -kInf}, {0, kInf});
    check_values(run, with(csl::leaky_relu, 0.0), dtype, {-kInf, kNan}, {0, kNan});
    check_values(run, with(csl::clip, kNan, 1.0), dtype, {0}, {kNan});
    check_values(run, with(csl::clip, 0.0, kNan), dtype, {0}, {kNan});
    check_values(run, with(csl::clip, 2.0, 1.0), dtype, {0, 3}, {1, 1});
    check_values(run, csl::softplus, dtype, {88, 1000, kInf, -kInf}, {88, 1000, kInf, 0});
    check_values(run, csl::sigmoid, dtype, {-kInf, kInf}, {0, 1});
    check_values(run, with(csl::power, 2.0, 1.0, 0.0), dtype, {-1}, {1});
    check_values(run, with(csl::power, 3.0, 1.0, 0.0), dtype, {-2, -0.0}, {-8, -0.0});
  }
}

TEST_EVERYWHERE("parameters are not narrowed to 16 bits", "[activation]") {
  check_values(run, with(csl::leaky_relu, 0x1p-30), DType::f16, {-32768}, {-0x1p-15});
  check_values(run, with(csl::power, 1.0, 0x1p20, 0.0), DType::f16, {0x1p-10}, {1024});
}

TEST_EVERYWHERE("prelu takes the slope of each element's channel", "[activation]") {
  const std::vector<double> slopes = {0.5, -2, 0.25};
  std::vector<double> values(std::size_t{2} * 3 * 49);
  std::vector<double> expected(values.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    values[i] = static_cast<double>(i % 11) - 8;
    expected[i] = values[i] < 0 ? values[i] * slopes[i / 49 % 3] : values[i];
  }
  for (const DType dtype : kFloatTypes) {
    const Specimen x = Specimen::of(run, dtype, {{2, 3, 7, 7}}, values);
    const Specimen slope = Specimen::of(run, dtype, {{3}}, slopes);
    const Specimen by_axis(run, dtype, {{2, 3, 7, 7}});
    const Specimen by_shape(run, dtype, {{2, 3, 7, 7}});
    check_error(csl::ErrorCode::shape_mismatch, "csl::prelu: the slope has shape [3]",
                [&] { csl::prelu(run.executor(), by_axis, x, slope, 2); });
    run([&](Executor e) {
      csl::prelu(e, by_axis, x, slope, -3);
      csl::prelu(e, by_shape, x, slope.span().reshaped({3, 1, 1}));
    });
    CHECK(by_axis.values() == expected);
    CHECK(by_shape.values() == expected);
  }
}

}  // namespace test

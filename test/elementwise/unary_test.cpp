#include <algorithm>
#include <cmath>

#include "oracle/catalog.hpp"
#include "support/errors.hpp"
#include "support/specimen.hpp"

namespace test {
namespace {

using csl::AnySpan;
using csl::AnyView;
using csl::Executor;
using Op = std::function<void(Executor, const AnySpan&, const AnyView&)>;

std::vector<double> apply(const Runner& run, const Op& op, DType dtype,
                          const std::vector<double>& values) {
  const Placement flat{{static_cast<std::int64_t>(values.size())}};
  const Specimen x = Specimen::of(run, dtype, flat, values);
  const Specimen out(run, dtype, flat);
  run([&](Executor e) { op(e, out, x); });
  return out.values();
}

/// Holds an op to docs/numerics.md, with these parameters or else its usual ones.
void check_sweep(const Runner& run, const oracle::Op& op,
                 const std::vector<double>& parameters = {}) {
  for (const DType dtype : kFloatTypes) {
    const oracle::Promise promise = op.promise(dtype, parameters);
    const oracle::FloatFormat format(dtype);
    const std::vector<double>& inputs = sweep(dtype);
    const std::vector<double> results = apply(
        run,
        [&](Executor e, const AnySpan& out, const AnyView& x) {
          op.call(e, out, {x}, promise.parameters);
        },
        dtype, inputs);
    double worst = -1;
    std::size_t at = 0;
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      const double error =
          dtype == DType::f64
              ? static_cast<double>(promise.error<long double>(format, inputs[i], results[i]))
              : promise.error(format, inputs[i], results[i]);
      at = error > worst ? i : at;
      worst = std::max(worst, error);
    }
    INFO(op.name << " in " << to_string(dtype) << " of " << std::hexfloat << inputs[at] << " is "
                 << results[at]);
    CAPTURE(parameters);
    CHECK(worst <= promise.bound(format));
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

TEST_EVERYWHERE("every function is accurate", "[unary]") {
  for (const oracle::Op& op : oracle::catalog()) {
    if (op.is_function()) {
      check_sweep(run, op);
    }
  }
}

TEST_EVERYWHERE("functions are accurate with other parameters", "[unary]") {
  const std::pair<const char*, std::vector<double>> variants[] = {{"clip", {-0.3, 6}},
                                                                  {"elu", {1.7}},
                                                                  {"celu", {-0.3}},
                                                                  {"hardsigmoid", {1.0 / 6, 0.3}},
                                                                  {"exp", {0.01, 9.5}},
                                                                  {"exp", {-3.3, -40}},
                                                                  {"power", {0.75, 0.25, 2}},
                                                                  {"power", {2, 1, 0}},
                                                                  {"power", {2, 0.3, 0.7}},
                                                                  {"power", {-3, -1.5, 0.5}},
                                                                  {"power", {0, 1, 0}},
                                                                  {"power", {-0.5, 1, 0}},
                                                                  {"power", {200, 0.0078125, 1}},
                                                                  {"power", {1000, 0x1p-10, 1}}};
  for (const auto& [name, parameters] : variants) {
    check_sweep(run, oracle::op_named(name), parameters);
  }
}

TEST_CASE("the measure of error sees wrong results", "[unary]") {
  const oracle::FloatFormat half(DType::f16);
  const oracle::FloatFormat single(DType::f32);
  const oracle::Promise cosine = oracle::op_named("cos").promise(DType::f32);
  CHECK(cosine.error(half, 0.0, 1 + 0x1p-9) == 2);
  CHECK(cosine.error(single, 0.0, 1 + 5 * 0x1p-23) == 5);
  CHECK(cosine.error(single, 0.0, kNan) == kInf);
  CHECK(oracle::op_named("sqrt").promise(DType::f32).error(single, 4.0, 2 + 0x1p-22) == 1);
}

TEST_EVERYWHERE("formulas neither overflow nor lose small results", "[unary]") {
  check_values(run, csl::mish, DType::f16, {12, 88, 1000}, {12, 88, 1000});
  check_values(run, csl::softplus, DType::f16, {12, 88, 1000}, {12, 88, 1000});
  check_values(run, csl::gelu, DType::f16, {10.6, kInf, -4}, {10.6, kInf, -1.2668e-4});
  check_values(run, csl::gelu_tanh, DType::f16, {10.6, kInf}, {10.6, kInf});
  check_values(run, csl::sigmoid, DType::f16, {-11.5}, {1.013e-5});
  check_values(run, with(csl::elu, 1.0), DType::f16, {-1e-4}, {-1e-4});
  CHECK(apply(run, csl::sigmoid, DType::f32, {-95})[0] < 1e-40);
  for (const DType dtype : kFloatTypes) {
    for (const Op& op :
         std::vector<Op>{csl::gelu, csl::gelu_tanh, csl::silu, csl::mish, csl::hardswish}) {
      CHECK(apply(run, op, dtype, {-kInf, kInf}) == std::vector{0, kInf});
    }
  }
}

TEST_EVERYWHERE("odd functions keep the sign of zero", "[unary]") {
  for (const DType dtype : kFloatTypes) {
    for (const Op& op :
         std::vector<Op>{csl::sin, csl::tan, csl::asin, csl::atan, csl::sinh, csl::tanh, csl::asinh,
                         csl::atanh, csl::erf, csl::sqrt, csl::round}) {
      check_values(run, op, dtype, {0.0, -0.0}, {0.0, -0.0});
    }
    check_values(run, csl::round, dtype, {0.5, 1.5, 2.5, -0.5, -2.5}, {0, 2, 2, -0.0, -2});
    check_values(run, csl::neg, dtype, {0.0}, {-0.0});
  }
}

TEST_EVERYWHERE("activations keep special values", "[unary]") {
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

TEST_EVERYWHERE("parameters are not narrowed to 16 bits", "[unary]") {
  check_values(run, with(csl::leaky_relu, 0x1p-30), DType::f16, {-32768}, {-0x1p-15});
  check_values(run, with(csl::power, 1.0, 0x1p20, 0.0), DType::f16, {0x1p-10}, {1024});
}

TEST_EVERYWHERE("prelu takes the slope of each element's channel", "[unary]") {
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

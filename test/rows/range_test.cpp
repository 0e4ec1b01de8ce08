// Norms, means, average pooling and LRN on values at the ends of their range, and with outliers.

#include <catch2/generators/catch_generators.hpp>

#include "support/rows.hpp"

namespace test {
namespace {

using csl::Executor;
using oracle::RowKind;
using oracle::RowOp;

constexpr RowKind kNormsAndMean[] = {RowKind::rms_norm,           RowKind::layer_norm,
                                     RowKind::l1_normalize,       RowKind::l2_normalize,
                                     RowKind::mean_variance_norm, RowKind::reduce_mean};

const csl::DeviceLimits& hopper() { return kDevices[3].limits; }

}  // namespace

TEST_EVERYWHERE("norms and means of huge and tiny values, worked out by hand", "[rows][range]") {
  const auto of = [&](RowKind kind, DType dtype, const Values& x) {
    return checked(run, {kind, {0}}, dtype, {static_cast<std::int64_t>(x.size())}, x);
  };
  for (const RowKind kind : {RowKind::rms_norm, RowKind::layer_norm}) {
    CHECK(std::fabs(of(kind, DType::f32, scaled({1, -1, 2, -2}, 1e25))[2] - 1.2649111) < 1e-6);
    CHECK(std::fabs(of(kind, DType::f64, scaled({1, -1, 2, -2}, 1e300))[1] + 0.6324555) < 1e-6);
  }
  CHECK(of(RowKind::rms_norm, DType::bf16, Values(4096, 3e17)) == Values(4096, 1));
  for (const double size : {1e30, 1e-30}) {
    CHECK(std::fabs(of(RowKind::l2_normalize, DType::f32, {size, -size})[0] - 0.7071068) < 1e-6);
  }
  CHECK(of(RowKind::l1_normalize, DType::f32, {1e-39, 1e-39, 0}) == Values{0.5, 0.5, 0});
  CHECK(of(RowKind::reduce_mean, DType::f32, Values(3, 3e38)) == Values{rounded(DType::f32, 3e38)});
  CHECK(of(RowKind::reduce_sum, DType::f32, {0x1p127, 0x1p127, -0x1p127}) == Values{0x1p127});
  CHECK(of(RowKind::reduce_sum, DType::f64, {0x1p1023, 0x1p1023, -0x1p1023}) == Values{0x1p1023});
}

TEST_EVERYWHERE("norms and means over the whole range, in every kernel", "[rows][range]") {
  const DType dtype = GENERATE(DType::f16, DType::bf16, DType::f32, DType::f64);
  const std::int64_t length = GENERATE(3, 19, 197, 1024, 5003);
  const Values x = extreme_rows(dtype, length);
  const Shape shape{static_cast<std::int64_t>(x.size()) / length, length};
  const Specimen scratch(run, DType::u8, {{1 << 16}});
  for (const RowKind kind : kNormsAndMean) {
    CAPTURE(dtype, length, kind);
    for (const double epsilon : {1e-5, 0.0, 1e-60, 1e50}) {
      CAPTURE(epsilon);
      const std::vector<double> results = checked(run, {kind, {1}, 1, epsilon}, dtype, shape, x);
      CHECK((epsilon == 0 ||
             std::ranges::all_of(results, [](double y) { return std::isfinite(y); })));
    }
    checked(run.as(with_shared_bytes(hopper(), 2048)), {kind, {1}}, dtype, shape, x);
    checked(run.as(with_shared_bytes(kDevices[0].limits, 2048)), {kind, {1}}, dtype, shape, x,
            scratch);
    checked(run, {kind, RowOp{kind, {}}.has_weight() ? csl::Dims{0, 1} : csl::Dims{0}}, dtype,
            shape, x);
  }
}

TEST_EVERYWHERE("a huge weight brings back a normalised value that underflows", "[rows][range]") {
  const DType dtype = GENERATE(DType::f16, DType::bf16, DType::f32, DType::f64);
  const std::int64_t length = GENERATE(2, 19, 197, 1024, 5003);
  const double most = largest(dtype);
  const double least = ulp(dtype, 0);
  // In turn, each element of the rows meets a weight from either end of the range.
  const auto weights = GENERATE_COPY(Values{most / 128}, Values{1, most / 128, least},
                                     Values{std::sqrt(most), -most / 128});
  Values spread_weights(length);
  for (std::int64_t i = 0; i < length; ++i) {
    spread_weights[i] = weights[i % weights.size()];
  }
  const Values rows = extreme_rows(dtype, length);
  const Shape shape{static_cast<std::int64_t>(rows.size()) / length, length};
  const Specimen x = Specimen::of(run, dtype, {shape}, rows);
  const Specimen weight = Specimen::of(run, dtype, {{length}}, spread_weights);
  const Values held = x.values();
  const Values held_weights = weight.values();
  for (const double epsilon : {1e-60, 1e-5, 1.0, 1e50, 1e100, 1e150, 1e200, 1e230, 1e300}) {
    CAPTURE(dtype, length, weights, epsilon);
    const RowOp op{RowKind::rms_norm, {1}, 1, epsilon};
    const Specimen out(run, dtype, {shape});
    run([&](Executor e) { csl::rms_norm(e, out, x, weight, epsilon); });
    const oracle::Doubles each_weight(held_weights.data(), {length});
    require_near(out, dtype, op.expect({held.data(), shape}, op.spread(each_weight, shape), {}));
  }
}

TEST_EVERYWHERE("norms that underflow before their weight, worked out by hand", "[rows][range]") {
  // Rows of two elements go to the kernel for short rows, and rows of 64 stay in registers.
  const std::int64_t length = GENERATE(2, 64);
  bool subtracts_mean = false;
  const auto is = [&](double expected, DType dtype, double first, double second, double weight,
                      double epsilon) {
    Values values(length, first);
    std::fill(values.begin() + length / 2, values.end(), second);
    const Specimen x = Specimen::of(run, dtype, {{length}}, values);
    const Specimen weights = Specimen::of(run, dtype, {{length}}, Values(length, weight));
    const Specimen out(run, dtype, {{length}});
    run([&](Executor e) {
      subtracts_mean ? csl::layer_norm(e, out, x, weights, {}, epsilon)
                     : csl::rms_norm(e, out, x, weights, epsilon);
    });
    return std::fabs(out.values()[0] / expected - 1) < 1e-6;
  };
  CHECK(is(1.4142136e-30, DType::f32, 1e-30, 1e30, 1e30, 0));
  CHECK(is(1.4142136e-300, DType::f64, 1e-300, 1e300, 1e300, 0));
  // Epsilon swamps the squares, so the result is x * weight / sqrt(epsilon).
  CHECK(is(0x3p-40, DType::bf16, 0x3p-120, 0, 0x1p120, 0x1p80));
  CHECK(is(0x3p-30, DType::f32, 0x3p-149, 0, 0x1p120, 4));
  CHECK(is(0x3p-200, DType::f64, 0x3p-1000, 0, 0x1p1000, 0x1p400));
  CHECK(is(0x3p-60, DType::f32, 0x3p120, 0, 0x1p120, 0x1p600));
  CHECK(is(0x3p-120, DType::bf16, 0x3p120, 0, 0x1p120, 0x1p720));
  // With a mean of 0 the layer norm gives the same.
  subtracts_mean = true;
  CHECK(is(0x3p-40, DType::bf16, 0x3p-120, -0x3p-120, 0x1p120, 0x1p80));
  CHECK(is(0x3p-30, DType::f32, 0x3p-149, -0x3p-149, 0x1p120, 4));
  CHECK(is(0x3p-90, DType::f32, 0x3p30, -0x3p30, 0x1p120, 0x1p480));
  CHECK(is(0x3p-60, DType::f32, 0x3p120, -0x3p120, 0x1p120, 0x1p600));
  CHECK(is(0x3p-200, DType::f64, 0x3p-1000, -0x3p-1000, 0x1p1000, 0x1p400));
}

TEST_EVERYWHERE("a residual's sum may overflow if it is not stored", "[rows][range][layouts]") {
  const DType dtype = GENERATE(DType::f16, DType::bf16, DType::f32, DType::f64);
  const Shape shape{3, GENERATE(4, 8, 19, 197, 1024, 5003)};
  const Runner limited = run.as(with_shared_bytes(hopper(), GENERATE(1 << 20, 1 << 11)));
  // The first row has one sum that overflows, the second has many, and the third is subnormal.
  Values values = noise(3 * shape[1], 0, 1);
  values[2] = largest(dtype);
  for (std::int64_t i = shape[1]; i < 3 * shape[1]; ++i) {
    values[i] *= i < 2 * shape[1] ? largest(dtype) : 9 * ulp(dtype, 0);
  }
  for (const RowKind kind : {RowKind::add_rms_norm, RowKind::add_layer_norm}) {
    const Specimen x = Specimen::of(run, dtype, {shape}, values);
    const Values held = x.values();
    limited([&](Executor e) { RowOp{kind, {1}, 1, 4e-5}.call(e, {x, {}, {}, x, x, {}, {}}); });
    // Doubling x and the square root of epsilon changes nothing.
    CAPTURE(dtype, shape, kind);
    require_near(x, dtype, RowOp{kind, {1}, 1, 1e-5}.expect({held.data(), shape}, {}, {}));
  }
}

TEST_EVERYWHERE("an outlier may lie anywhere in a row", "[rows][range]") {
  const std::int64_t length = GENERATE(20, 108, 768, 1001, 4096);
  const Shape places{0, 1, 2, 8, 100 % length, length - 1};
  for (const std::int64_t place : places) {
    CAPTURE(length, place);
    Values values = noise(length, 0, 2);
    values[place] = 6e4;
    values[(place + 1) % length] = place == 1 ? 6e4 : 0;

    // The ordinary elements' results are near -1 / sqrt(length), and keep their digits all the
    // same.
    const Values results = checked(run, {RowKind::layer_norm, {0}}, DType::f32, {length}, values);
    const Values floats = Specimen::of(run, DType::f32, {{length}}, values).values();
    const oracle::Expected exact =
        RowOp{RowKind::layer_norm, {0}}.expect({floats.data(), {length}}, {}, {});
    double worst = 0;
    for (std::int64_t i = 0; i < length; ++i) {
      worst = std::max<double>(worst, std::fabs(results[i] / exact[i].value - 1));
    }
    CHECK(worst < 1e-6);

    // A bias that cancels a 16-bit result leaves the float's error in view.
    const RowOp op{RowKind::layer_norm, {0}};
    const Specimen x = Specimen::of(run, DType::f16, {{length}}, values);
    const Values halves = x.values();
    const Specimen bias = Specimen::of(run, DType::f16, {{length}}, scaled(results, -1));
    const Values biases = bias.values();
    const Specimen out(run, DType::f16, {{length}});
    run([&](Executor e) { csl::layer_norm(e, out, x, {}, bias); });
    require_near(out, DType::f16,
                 op.expect({halves.data(), {length}}, {}, {biases.data(), {length}}));
  }
}

TEST_EVERYWHERE("avg_pool of the largest values, beside subnormal ones", "[windows][range]") {
  const DType dtype = GENERATE(DType::bf16, DType::f32, DType::f64);
  const std::int64_t size = GENERATE(2, 3, 4, 5);
  const Shape shape{2 * size, size};
  Values values(size * size, largest(dtype));
  values.resize(2 * size * size, 1024 * ulp(dtype, 0));
  const Specimen x = Specimen::of(run, dtype, {shape}, values);
  const Specimen out(run, dtype, {{2, 1}});
  run([&](Executor e) { csl::avg_pool(e, out, x, {{size, size}, {size, size}}); });
  require_near(out, dtype, {{values.front(), values.front()}, {values.back(), values.back()}});
  CHECK(std::isfinite(out.values()[0]));
}

TEST_EVERYWHERE("lrn of huge and tiny values, and zero to the power zero", "[windows][range]") {
  const DType dtype = GENERATE(DType::f16, DType::bf16, DType::f32, DType::f64);
  const std::int64_t size = GENERATE(2, 3);
  const auto lrn = [&](const Values& values, double beta, double alpha = 1, double bias = 0) {
    const Specimen x = Specimen::of(run, dtype, {{1, 2}}, values);
    const Specimen out(run, dtype, {{1, 2}});
    run([&](Executor e) {
      csl::lrn(e, out, x, size, alpha * static_cast<double>(size), beta, bias);
    });
    return out.values()[0];
  };
  CHECK(lrn({0, 0}, 0) == 0);
  CHECK(lrn({0, 0}, 0.5, 1, 1e-60) == 0);
  CHECK(lrn({1, 0}, 0x1p-6, 0x1p-256) == 16);
  CHECK(lrn({largest(dtype), 1}, 0) == largest(dtype));
  for (const double unit : {std::exp2(std::ilogb(largest(dtype)) - 2), ulp(dtype, 0)}) {
    CHECK(std::fabs(lrn({3 * unit, 4 * unit}, 0.5) - 0.6) <= 4 * ulp(dtype, 0.6));
  }
}

}  // namespace test

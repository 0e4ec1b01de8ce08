#include <algorithm>
#include <catch2/generators/catch_generators.hpp>
#include <cmath>

#include "oracle/catalog.hpp"
#include "support/errors.hpp"
#include "support/expect.hpp"

namespace test {
namespace {

using csl::Chain;
using csl::Executor;
using Doubles = std::vector<double>;

/// From -6 on, in steps that every float type holds.
Doubles ramp(std::int64_t count, int period = 97) {
  Doubles values(count);
  for (std::int64_t i = 0; i < count; ++i) {
    values[i] = static_cast<double>(i % period) / 8 - 6;
  }
  return values;
}

Doubles evaluated(const Runner& run, DType dtype, const Shape& shape, const Chain& chain) {
  csl::DryRun plan;
  const Specimen out(run, dtype, {shape});
  csl::evaluate(plan, out, chain);
  CHECK(plan.launches.size() == 1);
  run([&](Executor e) { csl::evaluate(e, out, chain); });
  return out.values();
}

void check_close(DType dtype, const Doubles& results,
                 const std::function<double(std::size_t)>& exact) {
  std::size_t i = 0;
  const auto is_close = [&] {
    return std::fabs(results[i] - rounded(dtype, exact(i))) <= ulp(dtype, exact(i));
  };
  while (i + 1 < results.size() && is_close()) {
    ++i;
  }
  CAPTURE(dtype, i, results[i], exact(i));
  CHECK(is_close());
}

double function(oracle::Formula formula, double x) {
  constexpr double kNoParameters[3] = {};
  return oracle::unary(formula, kNoParameters, x);
}

}  // namespace

TEST_EVERYWHERE("a chain's unary step gives what its op does", "[chain]") {
  using Append = void (*)(Chain&);
#define STEP(name, ...)                                  \
  {                                                      \
    #name, [](Chain& chain) { chain.name(__VA_ARGS__); } \
  }
  const std::pair<const char*, Append> steps[] = {
      STEP(relu, ), STEP(leaky_relu, ), STEP(clip, 0, 6),    STEP(sigmoid, ),
      STEP(tanh, ), STEP(silu, ),       STEP(gelu, ),        STEP(gelu_tanh, ),
      STEP(mish, ), STEP(hardswish, ),  STEP(hardsigmoid, ), STEP(elu, ),
      STEP(selu, ), STEP(softplus, ),   STEP(softsign, ),    STEP(abs, ),
      STEP(neg, ),  STEP(exp, ),        STEP(log, ),         STEP(erf, ),
      STEP(sqrt, ), STEP(rsqrt, ),      STEP(reciprocal, ),  STEP(round, )};
#undef STEP
  for (const DType dtype : kFloatTypes) {
    Doubles values = ramp(97);
    values.insert(values.end(), {-90, -10.25, kInf, -kInf, kNan});
    const Specimen x = Specimen::of(run, dtype, {{102}}, values);
    for (const auto& [name, append] : steps) {
      const oracle::Op& op = oracle::op_named(name);
      const Specimen alone(run, dtype, {{102}});
      run([&](Executor e) { op.call(e, alone, {x}, op.promise(dtype).parameters); });
      Chain chain(x);
      append(chain);
      const Doubles results = evaluated(run, dtype, {102}, chain);
      const Doubles expected = alone.values();
      CAPTURE(name, dtype);
      CHECK(std::equal(results.begin(), results.end(), expected.begin(), identical));
    }
  }
}

TEST_EVERYWHERE("the other steps give what their ops do on f32 and f64", "[chain]") {
  const DType dtype = GENERATE(DType::f32, DType::f64);
  Doubles values = ramp(97);
  values.insert(values.end(), {-90, -10.25, kInf, -kInf, kNan});
  const Specimen x = Specimen::of(run, dtype, {{102}}, values);
  const csl::AnyView y = x.span().flipped(0);
  const auto check = [&](const char* name, const Chain& chain, DType result,
                         const std::function<void(Executor, const csl::AnySpan&)>& op) {
    const Specimen alone(run, result, {{102}});
    const Specimen chained(run, result, {{102}});
    run([&](Executor e) {
      op(e, alone);
      csl::evaluate(e, chained, chain);
    });
    const Doubles expected = numbers(alone);
    const Doubles results = numbers(chained);
    CAPTURE(name, dtype);
    // An op may have a fast path that rounds otherwise. Both are within 4 ULP.
    CHECK(std::equal(results.begin(), results.end(), expected.begin(), [&](double a, double b) {
      return identical(a, b) || std::fabs(a - b) <= 4 * ulp(dtype, b);
    }));
  };
  // clang-format off
#define UNARY(name, result) \
  check(#name, Chain(x).name(), result, [&](Executor e, const csl::AnySpan& out) { csl::name(e, out, x); })
#define BINARY(name, result) \
  check(#name, Chain(x).name(y), result, [&](Executor e, const csl::AnySpan& out) { csl::name(e, out, x, y); })
  UNARY(sign, dtype); UNARY(floor, dtype); UNARY(ceil, dtype); UNARY(celu, dtype);
  UNARY(thresholded_relu, dtype); UNARY(shrink, dtype);
  UNARY(sin, dtype); UNARY(cos, dtype); UNARY(tan, dtype);
  UNARY(asin, dtype); UNARY(acos, dtype); UNARY(atan, dtype);
  UNARY(sinh, dtype); UNARY(cosh, dtype); UNARY(asinh, dtype); UNARY(acosh, dtype); UNARY(atanh, dtype);
  UNARY(isnan, DType::boolean); UNARY(isinf, DType::boolean);
  BINARY(mod, dtype); BINARY(fmod, dtype); BINARY(pow, dtype);
  BINARY(equal, DType::boolean); BINARY(not_equal, DType::boolean);
  BINARY(less, DType::boolean); BINARY(less_equal, DType::boolean);
  BINARY(greater, DType::boolean); BINARY(greater_equal, DType::boolean);
#undef UNARY
#undef BINARY
  // clang-format on
  const Specimen a = Specimen::of(run, dtype, {{4}}, {0, 0, -2, 3});
  const Specimen b = Specimen::of(run, dtype, {{4}}, {0, 5, 0, 1});
  CHECK(evaluated(run, dtype, {4}, Chain(a).logical_and(b)) == Doubles{0, 0, 0, 1});
  CHECK(evaluated(run, dtype, {4}, Chain(a).logical_or(b)) == Doubles{0, 1, 1, 1});
  CHECK(evaluated(run, dtype, {4}, Chain(a).logical_xor(b).logical_not()) == Doubles{1, 0, 0, 1});
  CHECK(evaluated(run, dtype, {4}, Chain(a).square().where(b, -1)) == Doubles{-1, 0, -1, 9});
  Chain twice = Chain(a).add(1);
  CHECK(evaluated(run, dtype, {4}, twice.mul(twice)) == Doubles{1, 1, 1, 16});
}

TEST_EVERYWHERE("a chain's binary steps take tensors and numbers", "[chain]") {
  const Specimen x = Specimen::of(run, DType::f32, {{2}}, {6, -3});
  const Specimen two = Specimen::of(run, DType::e4m3, {{}}, {2});
  for (const csl::ViewOrScalar& b : {csl::ViewOrScalar(two), csl::ViewOrScalar(2)}) {
    const auto result = [&](const Chain& chain) { return evaluated(run, DType::f64, {2}, chain); };
    CHECK(result(Chain(x).add(b)) == Doubles{8, -1});
    CHECK(result(Chain(x).sub(b)) == Doubles{4, -5});
    CHECK(result(Chain(x).mul(b)) == Doubles{12, -6});
    CHECK(result(Chain(x).div(b)) == Doubles{3, -1.5});
    CHECK(result(Chain(x).max(b)) == Doubles{6, 2});
    CHECK(result(Chain(x).min(b)) == Doubles{2, -3});
    CHECK(result(Chain(x).prelu(b)) == Doubles{6, -6});
    CHECK(result(Chain(x).subtract_from(b)) == Doubles{-4, 5});
    CHECK(result(Chain(x).divide_into(b)) == Doubles{2.0 / 6, 2.0 / -3});
  }
}

TEST_EVERYWHERE("bias, residual and an activation fuse in either order", "[chain]") {
  const Shape shape{2, 5, 7, 7};
  const Doubles xs = ramp(490);
  const Doubles residuals = ramp(490, 61);
  const Doubles biases = {-1, 0.25, 3, 0, 7};
  for (const DType dtype : {DType::f16, DType::bf16}) {
    const Specimen x = Specimen::of(run, dtype, {shape}, xs);
    const Specimen residual = Specimen::of(run, dtype, {shape}, residuals);
    const Specimen bias = Specimen::of(run, DType::f32, {{5, 1, 1}}, biases);
    const auto biased = [&](std::size_t i) { return xs[i] + biases[i / 49 % 5]; };
    check_close(
        dtype, evaluated(run, dtype, shape, Chain(x).add(bias).add(residual).silu()),
        [&](std::size_t i) { return function(oracle::Formula::silu, biased(i) + residuals[i]); });
    check_close(dtype, evaluated(run, dtype, shape, Chain(x).add(bias).relu().add(residual)),
                [&](std::size_t i) { return std::max(biased(i), 0.0) + residuals[i]; });
    check_close(dtype, evaluated(run, dtype, shape, Chain(x).mul(bias).add(bias).mish()),
                [&](std::size_t i) {
                  return function(oracle::Formula::mish, (xs[i] + 1) * biases[i / 49 % 5]);
                });
  }
}

TEST_EVERYWHERE("SwiGLU and GeGLU on the halves of a row, in place too", "[chain]") {
  const Doubles values = ramp(600);
  const Specimen x = Specimen::of(run, DType::bf16, {{3, 200}}, values);
  const csl::AnySpan gate = x.span().sliced(1, 0, 100);
  const csl::AnySpan up = x.span().sliced(1, 100);
  const auto gated = [&](oracle::Formula formula) {
    return [&, formula](std::size_t i) {
      return function(formula, values[i + i / 100 * 100]) * values[i + i / 100 * 100 + 100];
    };
  };
  check_close(DType::bf16, evaluated(run, DType::bf16, {3, 100}, Chain(gate).gelu().mul(up)),
              gated(oracle::Formula::gelu));
  run([&](Executor e) { csl::evaluate(e, gate, Chain(gate).silu().mul(up)); });
  check_close(DType::bf16, evaluated(run, DType::bf16, {3, 100}, Chain(gate)),
              gated(oracle::Formula::silu));
}

TEST_EVERYWHERE("a u8 NHWC image becomes normalised f16 NCHW", "[chain]") {
  constexpr std::int64_t kPixels = 61 * 83;
  Elements bytes = counting(kPixels * 3);
  std::ranges::transform(bytes, bytes.begin(), [](auto i) { return i % 251; });
  const Specimen image(run, DType::u8, {{1, 61, 83, 3}}, bytes);
  const Doubles means = {123.5, 116.25, 103.5};
  const Doubles deviations = {58.5, 57, 57.25};
  const Specimen mean = Specimen::of(run, DType::f32, {{3, 1, 1}}, means);
  const Specimen deviation = Specimen::of(run, DType::f16, {{3, 1, 1}}, deviations);
  const Chain chain = Chain(image.span().permuted({0, 3, 1, 2})).sub(mean).div(deviation);
  check_close(DType::f16, evaluated(run, DType::f16, {1, 3, 61, 83}, chain), [&](std::size_t i) {
    const std::size_t channel = i / kPixels;
    return (static_cast<double>(bytes[i % kPixels * 3 + channel]) - means[channel]) /
           deviations[channel];
  });
}

TEST_EVERYWHERE("a chain reads and writes every dtype, and rounds once", "[chain]") {
  for (const DType from : kAllTypes) {
    const Specimen x(run, from, {{40}}, Elements(40, converted(from, DType::u8, 1)));
    for (const DType to : kAllTypes) {
      const Specimen out(run, to, {{40}});
      run([&](Executor e) { csl::evaluate(e, out, Chain(x).add(1e6).add(x).sub(1e6).mul(3)); });
      CAPTURE(from, to);
      require_equal(out.elements(), Elements(40, converted(to, DType::u8, 6)));
    }
  }
}

TEST_EVERYWHERE("a chain works up to its limits, and refuses to pass them", "[chain]") {
  const Specimen x = Specimen::of(run, DType::f32, {{2}}, {1, 2});
  Chain chain(x);
  for (int input = 1; input < Chain::kMaxInputs; ++input) {
    CHECK(evaluated(run, DType::f32, {2}, chain.add(x)) == Doubles{input + 1.0, 2 * input + 2.0});
  }
  check_error(csl::ErrorCode::unsupported, "csl::Chain: more than 10 tensors",
              [&] { chain.add(x); });
  check_error(csl::ErrorCode::unsupported, "more than 10 tensors", [&] { chain.where(1, x); });
  for (int step = Chain::kMaxInputs - 1; step < Chain::kMaxSteps; ++step) {
    chain.mul(2);
  }
  check_error(csl::ErrorCode::unsupported, "csl::Chain: more than 32 steps", [&] { chain.relu(); });
  CHECK(evaluated(run, DType::f32, {2}, chain) == Doubles{10 * 0x1p23, 20 * 0x1p23});
}

}  // namespace test

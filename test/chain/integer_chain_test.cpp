// Fusing does not change an integer answer, and a chain with an integer output loses no digit.

#include <algorithm>
#include <catch2/catch_get_random_seed.hpp>

#include "support/random_layouts.hpp"

namespace test {
namespace {

using csl::Chain;
using csl::Executor;
using Integers = std::vector<std::int64_t>;

constexpr std::int64_t k53 = std::int64_t{1} << 53;

Specimen integers(const Runner& run, DType dtype, const Integers& values) {
  Elements elements(values.size());
  std::ranges::transform(values, elements.begin(),
                         [&](std::int64_t value) { return converted(dtype, DType::i64, value); });
  return {run, dtype, {{static_cast<std::int64_t>(values.size())}}, elements};
}

Integers evaluated(const Runner& run, DType dtype, const Chain& chain) {
  const csl::Dims& shape = chain.inputs()[0].shape();
  const Specimen out(run, dtype, {Shape(shape.begin(), shape.end())});
  run([&](Executor e) { csl::evaluate(e, out, chain); });
  Integers values;
  for (const std::uint64_t bits : out.elements()) {
    values.push_back(static_cast<std::int64_t>(value_of(dtype, bits)));
  }
  return values;
}

/// Appends a step to the chain, and runs its single op on `value`.
void take_step(std::int64_t kind, Chain& chain, Executor e, const csl::AnySpan& value,
               const csl::ViewOrScalar& b, std::int64_t lo, std::int64_t hi) {
  switch (kind) {  // clang-format off
    case 0: chain.add(b); csl::add(e, value, value, b); break;
    case 1: chain.sub(b); csl::sub(e, value, value, b); break;
    case 2: chain.mul(b); csl::mul(e, value, value, b); break;
    case 3: chain.div(b); csl::div(e, value, value, b); break;
    case 4: chain.max(b); csl::max(e, value, value, b); break;
    case 5: chain.min(b); csl::min(e, value, value, b); break;
    case 6: chain.subtract_from(b); csl::sub(e, value, b, value); break;
    case 7: chain.divide_into(b); csl::div(e, value, b, value); break;
    case 8: chain.relu(); csl::relu(e, value, value); break;
    case 9: chain.abs(); csl::abs(e, value, value); break;
    case 10: chain.neg(); csl::neg(e, value, value); break;
    default: chain.clip(lo, hi); csl::clip(e, value, value, lo, hi); break;
  }  // clang-format on
}

}  // namespace

TEST_EVERYWHERE("a chain on one integer dtype gives what the single ops do", "[chain][layouts]") {
  RandomLayouts random(Catch::getSeed());
  for (int trial = 0; trial < 240; ++trial) {
    const DType dtype = kIntegerTypes[trial % 4];
    const Shape shape = random.shape(1L << random.between(0, 14));
    const std::vector<std::uint64_t> samples = integer_samples(dtype);
    const auto sample = [&] {
      return samples[random.between(0, static_cast<std::int64_t>(samples.size()) - 1)];
    };
    const auto number = [&](DType of) {
      return static_cast<std::int64_t>(value_of(of, wrapped(of, sample())));
    };
    std::vector<Specimen> inputs;
    for (std::int64_t count = random.between(1, Chain::kMaxInputs); count > 0; --count) {
      Elements elements(csl::Layout(shape).size());
      std::ranges::generate(elements, sample);
      inputs.emplace_back(run, dtype, random.placement(shape, true), elements);
    }
    const Specimen one_by_one(run, dtype, {shape});
    const Specimen fused(run, dtype, random.placement(shape));
    run([&](Executor e) {
      Chain chain(inputs[0]);
      csl::copy(e, one_by_one, inputs[0]);
      for (std::int64_t left = random.between(1, 6); left > 0; --left) {
        const auto next = static_cast<std::size_t>(chain.inputs().size());
        const csl::ViewOrScalar b =
            next < inputs.size() ? csl::ViewOrScalar(inputs[next]) : number(dtype);
        const std::int64_t lo = number(DType::i8) - 100;
        take_step(random.between(0, 11), chain, e, one_by_one, b, lo, number(DType::i64));
      }
      csl::evaluate(e, fused, chain);
    });
    CAPTURE(trial, dtype, shape);
    require_equal(fused.elements(), one_by_one.elements());
  }
}

TEST_EVERYWHERE("integer chains wrap and truncate, and real ones saturate", "[chain]") {
  const Specimen ints = integers(run, DType::i32, {4097, 7});
  CHECK(evaluated(run, DType::i32, Chain(ints).mul(4097).add(1)) == Integers{16785410, 28680});
  CHECK(evaluated(run, DType::i32, Chain(ints).div(2).mul(2.0)) == Integers{4096, 6});
  CHECK(evaluated(run, DType::i32, Chain(ints).round().div(2).mul(2)) == Integers{4097, 7});
  CHECK(evaluated(run, DType::i32, Chain(ints).reciprocal().mul(100)) == Integers{0, 14});

  const Specimen bytes = integers(run, DType::u8, {3, 250});
  CHECK(evaluated(run, DType::u8, Chain(bytes).sub(5)) == Integers{254, 245});
  CHECK(evaluated(run, DType::u8, Chain(bytes).round().sub(5)) == Integers{0, 245});
  CHECK(evaluated(run, DType::u8, Chain(bytes).mul(1.2)) == Integers{3, 255});
  CHECK(evaluated(run, DType::u8, Chain(bytes).mul(300).div(400)) == Integers{2, 187});
}

TEST_EVERYWHERE("integer parameters do not pass through a double", "[chain]") {
  const Specimen x = integers(run, DType::i64, {k53 + 3, -k53 - 3});
  const Specimen out(run, DType::i64, {{2}});
  run([&](Executor e) { csl::clip(e, out, x, -kInf, k53 + 1); });
  require_equal(out.elements(), integers(run, DType::i64, {k53 + 1, -k53 - 3}).elements());
  CHECK(evaluated(run, DType::i64, Chain(x).clip(-k53 - 1, k53 + 1)) ==
        Integers{k53 + 1, -k53 - 1});
  CHECK(evaluated(run, DType::i64, Chain(x).round().clip(-k53 - 1, k53 + 1)) ==
        Integers{k53 + 1, -k53 - 1});
  CHECK(evaluated(run, DType::u8, Chain(x).sub(k53 + 1)) == Integers{2, 0});
}

TEST_EVERYWHERE("real chains keep every digit of an integer output", "[chain]") {
  const Specimen floats = Specimen::of(run, DType::f32, {{2}}, {4097, kNan});
  CHECK(evaluated(run, DType::i32, Chain(floats).mul(4097).add(1)) == Integers{16785410, 0});
  CHECK(evaluated(run, DType::i64, Chain(floats).mul(k53 / 8).add(1)) ==
        Integers{4097 * (k53 / 8) + 1, 0});

  const Specimen bytes = integers(run, DType::u8, {255});
  CHECK(evaluated(run, DType::i32, Chain(bytes).mul(bytes).mul(bytes).mul(101)) ==
        Integers{1674718875});

  const Specimen ints = integers(run, DType::i32, {INT32_MAX, 16777217});
  CHECK(evaluated(run, DType::i32, Chain(ints).mul(1.5)) == Integers{INT32_MAX, 25165825});
  CHECK(evaluated(run, DType::i8, Chain(ints).sub(16777216)) == Integers{127, 1});
  CHECK(evaluated(run, DType::i64, Chain(ints).mul(ints)) ==
        Integers{4611686014132420609, 281475010265089});

  const Specimen longs = integers(run, DType::i64, {INT64_MAX, INT64_MIN, -k53 - 3, 10});
  CHECK(evaluated(run, DType::i64, Chain(longs).mul(0.5)) ==
        Integers{INT64_MAX / 2, INT64_MIN / 2, -k53 / 2 - 1, 5});
  CHECK(evaluated(run, DType::i64, Chain(longs).mul(0.5).round()) ==
        Integers{INT64_MAX / 2 + 1, INT64_MIN / 2, -k53 / 2 - 2, 5});
  CHECK(evaluated(run, DType::i64, Chain(longs).leaky_relu(3)) ==
        Integers{INT64_MAX, INT64_MIN, -3 * k53 - 9, 10});
  CHECK(evaluated(run, DType::i64, Chain(longs).silu().max(-kInf)) == Integers{INT64_MAX, 0, 0, 9});
  CHECK(evaluated(run, DType::i64, Chain(longs).mul(0.7))[3] == 7);
  const Specimen small = integers(run, DType::i64, {2, 7});
  constexpr std::int64_t kQuintillion = 1000000000000000000;
  CHECK(evaluated(run, DType::i64, Chain(small).round().div(3).mul(3 * kQuintillion)) ==
        Integers{2 * kQuintillion, 7 * kQuintillion});
  CHECK(evaluated(run, DType::i64, Chain(small).sqrt().mul(kQuintillion)) ==
        Integers{1414213562373095048, 2645751311064590590});
  const Specimen square = integers(run, DType::i64, {(1L << 62) - 1, 1L << 62});
  CHECK(evaluated(run, DType::i64, Chain(square).sqrt()) == Integers{INT32_MAX, 1L << 31});
}

TEST_EVERYWHERE("a product of mixed integers is divided exactly", "[chain]") {
  RandomLayouts random(Catch::getSeed());
  Integers values[3];
  Integers expected;
  for (int i = 0; i < 3000; ++i) {
    const std::int64_t factor = random.between(1, 1L << random.between(1, 30));
    const std::int64_t divisor = i % 3 == 0 ? factor : random.between(factor, INT32_MAX);
    const std::int64_t whole = random.between(-(1L << 61), 1L << 61) >> random.between(0, 40);
    const std::int64_t x = i % 3 == 1 ? whole / divisor * divisor : whole;
    values[0].push_back(x);
    values[1].push_back(factor);
    values[2].push_back(divisor);
    expected.push_back(x / divisor * factor + x % divisor * factor / divisor);
  }
  const Specimen x = integers(run, DType::i64, values[0]);
  const Specimen factors = integers(run, DType::i32, values[1]);
  const Specimen divisors = integers(run, DType::i32, values[2]);
  const Integers results = evaluated(run, DType::i64, Chain(x).mul(factors).div(divisors));
  require_equal({results.begin(), results.end()}, {expected.begin(), expected.end()});
}

}  // namespace test

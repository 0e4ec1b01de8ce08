// The steps that only chains have: rope, masks and dynamic_scale; and row steps at their edges.

#include <algorithm>
#include <catch2/generators/catch_generators.hpp>

#include "chain/model.hpp"
#include "support/errors.hpp"
#include "support/rows.hpp"

namespace test {
namespace {

using csl::Chain;
using csl::ErrorCode;
using csl::Executor;
using std::int64_t;

constexpr double kUnit = 0x1p-23;

Specimen random_tensor(const Runner& run, DType dtype, const Placement& placement, int seed = 1) {
  RandomLayouts random(seed);
  return RandomInput(run, random, dtype, placement).specimen;
}

Specimen evaluated(const Runner& run, DType dtype, const Placement& placement, const Chain& chain) {
  Specimen out(run, dtype, placement);
  run([&](Executor e) { csl::evaluate(e, out, chain); });
  return out;
}

/// Plans as a DryRun does, for a GPU that has clusters.
Runner with_clusters(const Runner& run) {
  csl::DryRun plan;
  return run.as(csl::device_limits(plan));
}

Specimen integers(const Runner& run, DType dtype, const Shape& shape, const Shape& values) {
  Elements elements;
  for (const int64_t value : values) {
    elements.push_back(wrapped(dtype, value));
  }
  return {run, dtype, {shape}, elements};
}

std::string plan_of(const csl::AnySpan& out, const Chain& chain) {
  csl::DryRun plan;
  csl::evaluate(plan, out, chain);
  REQUIRE(plan.launches.size() == 1);
  return plan.launches[0].detail;
}

}  // namespace

TEST_EVERYWHERE("rope rotates halves or neighbours, of all or part of a head", "[chain]") {
  const auto [head, rotated] = GENERATE(std::pair{128, 128}, std::pair{64, 64}, std::pair{128, 64},
                                        std::pair{96, 96}, std::pair{80, 20}, std::pair{7, 6});
  const auto [dtype, table_dtype] =
      GENERATE(std::pair{DType::bf16, DType::f32}, std::pair{DType::f16, DType::f16},
               std::pair{DType::f64, DType::f32});
  const bool interleaved = GENERATE(false, true);
  CAPTURE(head, rotated, dtype, interleaved);
  const Shape shape{5, 3, head};
  const Shape places{8, 0, 3, -1, 9};
  const Specimen x = random_tensor(run, dtype, {shape, {4 * head, head, 1}});
  const Specimen table = random_tensor(run, table_dtype, {{9, rotated}}, 2);
  const Specimen positions = integers(run, interleaved ? DType::i32 : DType::i64, {5}, places);
  const Values angles = table.values();

  Model model(x, shape, x.values());
  model.map_rows(2, 2, [&, pairs = rotated / 2](Model::Row& row, const Shape& index) {
    const int64_t place = places[index[0]];
    if (place < 0 || place >= 9) {
      std::ranges::fill(row, Bounded{kNan});
      return;
    }
    for (int i = 0; i < pairs; ++i) {
      Bounded& a = row[interleaved ? 2 * i : i];
      Bounded& b = row[interleaved ? 2 * i + 1 : i + pairs];
      const double cosine = angles[2 * pairs * place + i];
      const double sine = angles[2 * pairs * place + pairs + i];
      const long double first = a.value * cosine - b.value * sine;
      b = {b.value * cosine + a.value * sine, 32};
      a = {first, 32};
    }
  });
  run([&](Executor e) { csl::evaluate(e, x, model.chain.rope(table, positions, interleaved)); });
  require_near(x, model.elements, kUnit);
}

TEST_EVERYWHERE("masks hide NaN, and an empty row can give zeros", "[chain]") {
  const int64_t keys = GENERATE(5, 64, 203, 2048, 20000);
  const int kind = GENERATE(0, 1, 2);
  const DType dtype = GENERATE(DType::f16, DType::f32);
  CAPTURE(keys, kind, dtype);
  const Shape shape{4, 3, keys};
  const Shape given{keys / 2, 1, keys + 9, -2};
  const auto length_of = [&](const Shape& index) {
    const int64_t all = kind == 1 ? keys : std::clamp<int64_t>(given[index[0]], 0, keys);
    return kind == 0 ? all : all - (2 - index[1]);
  };
  Values values = noise(12 * keys, 0, 4);
  for_each_index(shape, [&](const Shape& index) {
    values[row_major(shape, index)] += index[2] < length_of(index) ? 0 : kNan;
  });
  const Specimen x = Specimen::of(run, dtype, {shape}, values);
  const Specimen lengths = integers(run, DType::i32, {4}, given);

  Model model(x, shape, x.values());
  model.chain.mul(0.5);
  kind == 0 ? model.chain.mask_lengths(lengths)
            : model.chain.mask_causal(kind == 1 ? csl::AnyView() : lengths);
  Model::Row with_nan;
  model.map_rows(2, 2, [&](Model::Row& row, const Shape& index) {
    for (int64_t i = 0; i < keys; ++i) {
      row[i].value = i < length_of(index) ? row[i].value / 2 : -kInf;
    }
    take_softmax(row);
    with_nan.insert(with_nan.end(), row.begin(), row.end());
    if (length_of(index) <= 0) {
      std::ranges::fill(row, Bounded{0});
    }
  });
  require_near(evaluated(run, dtype, {shape}, Chain(model.chain).softmax()), with_nan, kUnit);
  require_near(evaluated(run, dtype, {shape}, model.chain.softmax(-1, true)), model.elements,
               kUnit);
}

TEST_EVERYWHERE("dynamic_scale of rows and of groups, alone and after a norm", "[chain]") {
  const auto [length, groups] = GENERATE(std::pair{4096, 1}, std::pair{77, 1}, std::pair{896, 7},
                                         std::pair{64, 2}, std::pair{20480, 80});
  const DType dtype = GENERATE(DType::e4m3, DType::i8);
  const bool normalises = GENERATE(false, true);
  CAPTURE(length, groups, dtype, normalises);
  const double limit = dtype == DType::i8 ? 127 : 448;
  const int64_t group = length / groups;
  const Shape shape{3, length};
  Values values = noise(3 * length, 0, 4);
  std::fill_n(values.begin() + length, group, 0);
  const Specimen x = Specimen::of(run, DType::bf16, {shape}, values);
  const Specimen scales(run, DType::f32, {{3, groups}, {1, 3}});
  Model model(x, shape, x.values());
  if (normalises) {
    model.chain.rms_norm();
    model.map_rows(1, 1,
                   [](Model::Row& row, const Shape& /*index*/) { normalise(row, false, 1e-5); });
  }
  const Values codes =
      numbers(evaluated(run, dtype, {shape}, model.chain.dynamic_scale(scales, limit)));
  const Values written = scales.values();
  double worst_scale = 0;
  double worst_code = 0;
  for (int64_t g = 0; g < 3 * groups; ++g) {
    double most = 0;
    for (int64_t i = g * group; i < (g + 1) * group; ++i) {
      const auto exact = static_cast<double>(model.elements[i].value);
      const double step = dtype == DType::i8 ? 1 : ulp(dtype, exact / written[g]);
      most = std::max(most, std::fabs(exact));
      worst_code = std::max(std::fabs(codes[i] - exact / written[g]) / step, worst_code);
    }
    REQUIRE(std::isnormal(written[g]));
    worst_scale = std::max(worst_scale, most == 0 ? 0 : std::fabs(written[g] * limit / most - 1));
  }
  CHECK(worst_scale < 1e-5);
  CHECK(worst_code < 0.501);
}

TEST_EVERYWHERE("a chain's norms and sums are right over the whole range", "[chain][range]") {
  const DType dtype = GENERATE(DType::bf16, DType::f32, DType::f64);
  const int64_t length = GENERATE(3, 40, 1024, 17001);
  const bool is_strided = GENERATE(false, true);
  const Values rows = extreme_rows(dtype, length);
  const Shape shape{static_cast<int64_t>(rows.size()) / length, length};
  const Placement placement{shape, is_strided ? Shape{1, shape[0]} : Shape{}};
  const Specimen x = Specimen::of(run, dtype, placement, rows);
  const Values held = x.values();
  const auto check = [&](const oracle::RowOp& op, const Chain& chain) {
    CAPTURE(dtype, length, is_strided, op.kind, op.epsilon());
    const Placement out = op.reduces() ? Placement{{shape[0]}} : placement;
    require_near(evaluated(run, dtype, out, chain), dtype, op.expect({held.data(), shape}, {}, {}));
  };
  for (const double epsilon : {1e-5, 0.0, 1e-60}) {
    check({oracle::RowKind::rms_norm, {1}, 1, epsilon}, Chain(x).rms_norm(epsilon));
    check({oracle::RowKind::layer_norm, {1}, 1, epsilon}, Chain(x).layer_norm(epsilon));
  }
  check({oracle::RowKind::reduce_mean, {1}}, Chain(x).reduce_mean({1}));
}

TEST_EVERYWHERE("group_norm in a chain, in either order of channels", "[chain]") {
  // Groups, channels in a group, and the width.
  const auto [groups, size, width] = GENERATE(table<int64_t, int64_t, int64_t>(
      {{3, 4, 5}, {3, 4, 8}, {4, 2, 1}, {8, 3, 30}, {12, 10, 100}, {4, 30, 90}, {2, 16, 2500}}));
  const int64_t channels = groups * size;
  const Shape shape{2, channels, 4, width};
  const Shape last{channels * 4 * width, 1, channels * width, channels};
  const bool is_last = GENERATE(false, true);
  const Placement placement{shape, is_last ? last : Shape{}};
  // A mean that is far from 0 takes the norm's second path.
  const double mean = GENERATE(0, 9);
  CAPTURE(groups, size, width, is_last, mean);
  const Specimen x = Specimen::of(run, DType::f16, placement, noise(8 * channels * width, mean, 2));
  const Specimen weight = random_tensor(run, DType::f32, {{channels, 1, 1}}, 2);
  const Values weights = weight.values();
  Model model(x, {2, groups, size * 4 * width}, x.values());
  model.map_rows(2, 2, [](Model::Row& row, const Shape& /*index*/) { normalise(row, true, 1e-5); });
  model.map([&, area = 4 * width](Bounded y, std::size_t i) {
    return Bounded{y.value * weights[i / area % channels], 4 * y.error};
  });
  model.chain.group_norm(groups).mul(weight);
  for (const Runner& planned : {run, with_clusters(run)}) {
    require_near(evaluated(planned, DType::f16, placement, model.chain), model.elements, kUnit);
  }
}

TEST_EVERYWHERE("a cluster shares a row that is too long for a block", "[chain][layouts]") {
  const auto [count, length] =
      GENERATE(table<int64_t, int64_t>({{9, 16400}, {5, 70001}, {2, 300000}}));
  const bool is_strided = GENERATE(false, true);
  CAPTURE(count, length, is_strided);
  const Shape shape{count, length};
  const Placement placement{shape, is_strided ? Shape{1, count} : Shape{}};
  const Specimen x = random_tensor(run, DType::bf16, placement);
  Model model(x, shape, x.values());
  model.map_rows(1, 1, [](Model::Row& row, const Shape& /*index*/) {
    normalise(row, false, 1e-5);
    take_softmax(row);
  });
  model.chain.rms_norm().softmax();
  const Specimen out = evaluated(with_clusters(run), DType::f32, placement, model.chain);
  require_near(out, model.elements, kUnit);
  csl::DryRun plan;
  csl::evaluate(plan, out, model.chain);
  CHECK(plan.launches[0].cluster_blocks > 1);
}

TEST_EVERYWHERE("a row's bits depend on nothing but the row", "[chain]") {
  const int64_t length = GENERATE(24, 100, 128, 1024, 3000, 4096, 20000);
  const DType dtype = GENERATE(DType::bf16, DType::f16, DType::f32);
  const int kind = GENERATE(0, 1, 2, 3);
  CAPTURE(length, dtype, kind);
  const Specimen weight = random_tensor(run, dtype, {{length}}, 2);
  const Values row = noise(length, 1, 4);
  const auto bits_among = [&](int64_t rows, int64_t place, int64_t offset) {
    // The other rows are zeros, which take a norm's second path.
    Values values(rows * length);
    std::ranges::copy(row, values.begin() + place * length);
    const Specimen x = Specimen::of(run, dtype, {{rows, length}, {}, offset}, values);
    Chain chain(x);
    switch (kind) {  // clang-format off
      case 0: chain.rms_norm().mul(weight); break;
      case 1: chain.layer_norm().mul(weight).add(weight); break;
      case 2: chain.mul(0.125).mask_causal().softmax(); break;
      default: chain.mul(weight).reduce_sum({1});
    }  // clang-format on
    const int64_t results = kind == 3 ? 1 : length;
    const Elements all =
        evaluated(with_clusters(run), dtype, {{rows, results}, {}, offset}, chain).elements();
    return Elements(all.begin() + place * results, all.begin() + (place + 1) * results);
  };
  const Elements alone = bits_among(1, 0, 0);
  const int64_t many = 50000 / length + 2;
  require_equal(bits_among(many, many - 1, 0), alone);
  require_equal(bits_among(3, 2, 1), alone);
}

TEST_EVERYWHERE("reductions in a chain are exact for integers, and take no elements", "[chain]") {
  const auto result = [&](DType dtype, const Chain& chain) {
    return evaluated(run, dtype, {{}}, chain).elements()[0];
  };
  constexpr int64_t kHuge = (int64_t{1} << 61) + 1;
  const Specimen huge = integers(run, DType::i64, {3}, {kHuge, kHuge, -3});
  CHECK(result(DType::i64, Chain(huge).reduce_sum()) == 2 * kHuge - 3);
  CHECK(result(DType::i64, Chain(huge).reduce_max()) == kHuge);
  const Specimen bytes = integers(run, DType::u8, {3}, {200, 100, 7});
  CHECK(result(DType::u8, Chain(bytes).reduce_sum()) == 307 % 256);
  CHECK(result(DType::i32, Chain(bytes).reduce_sum_square()) == 50049);
  CHECK(result(DType::i32, Chain(bytes).greater(50).reduce_sum()) == 2);
  const Specimen words = integers(run, DType::i32, {2}, {INT32_MAX, INT32_MAX});
  CHECK(result(DType::i64, Chain(words).reduce_prod()) == int64_t{INT32_MAX} * INT32_MAX);
  CHECK(result(DType::u8, Chain(bytes).bitwise_not().shift_left(1).reduce_min()) == 54);

  const Specimen none(run, DType::f32, {{0}});
  CHECK(decode(DType::f32, result(DType::f32, Chain(none).reduce_sum().add(2))) == 2);
  CHECK(decode(DType::f32, result(DType::f32, Chain(none).reduce_max())) == -kInf);
}

TEST_EVERYWHERE("a causal mask fits in a chain of the most tensors", "[chain]") {
  const bool has_lengths = GENERATE(false, true);
  const Specimen ones = Specimen::of(run, DType::f32, {{1, 2, 3}}, Values(6, 1));
  const Specimen lengths = integers(run, DType::i32, {1}, {2});
  const int terms = Chain::kMaxInputs - (has_lengths ? 1 : 0);
  Chain chain(ones);
  for (int term = 1; term < terms; ++term) {
    chain.add(ones);
  }
  has_lengths ? chain.mask_causal(lengths) : chain.mask_causal();
  const double sum = terms;
  const double none = -INFINITY;
  CHECK(evaluated(run, DType::f32, {{1, 2, 3}}, chain).values() ==
        (has_lengths ? Values{sum, none, none, sum, sum, none}
                     : Values{sum, sum, none, sum, sum, sum}));
}

TEST_EVERYWHERE("a long row is stored, and added to a total in place", "[chain]") {
  const Specimen x = Specimen::of(run, DType::f32, {{2, 30000}}, Values(60000, 1));
  const Specimen total = Specimen::of(run, DType::f32, {{2}}, {5, 7});
  run([&](Executor e) {
    csl::evaluate(e, total, Chain(x).add(1).store(x).reduce_sum({1}).add(total));
  });
  CHECK(total.values() == Values{60005, 60007});
  CHECK(x.values() == Values(60000, 2));
}

TEST_EVERYWHERE("rows along more axes than a launch can index take several", "[chain]") {
  const Shape shape{2, 3, 2, 3, 2, 3, 4, 5};
  const Specimen x = random_tensor(run, DType::f32, {shape}, 1);
  // The weight is broadcast along every other axis, so that no two axes merge.
  const Specimen weight = random_tensor(run, DType::f32, {{1, 3, 1, 3, 1, 3, 1, 5}}, 2);
  const Specimen product = evaluated(run, DType::f32, {shape}, Chain(x).mul(weight));
  const Chain chain = Chain(x).mul(weight).softmax();
  CHECK(run.plan([&](csl::Executor e) { csl::evaluate(e, product, chain); }).launches.size() == 2);
  require_equal(evaluated(run, DType::f32, {shape}, chain).elements(),
                evaluated(run, DType::f32, {shape}, Chain(product).softmax()).elements());
}

TEST_CASE("a dry run says whether a chain's steps are known", "[chain]") {
  const Runner run(Mode::host);
  const Specimen x(run, DType::bf16, {{4, 512}});
  const Specimen weight(run, DType::bf16, {{512}});
  using Catch::Matchers::StartsWith;
  CHECK_THAT(plan_of(x, Chain(x).rms_norm().mul(weight)), StartsWith("steps known"));
  CHECK_THAT(plan_of(x, Chain(x).rms_norm().sub(weight)), StartsWith("steps read at run time"));
}

TEST_CASE("a chain that one launch cannot do says why, and writes nothing", "[chain]") {
  const Runner run(Mode::host);
  const Specimen x(run, DType::f32, {{4, 24}});
  const Specimen out(run, DType::f32, {{4, 24}});
  const Specimen scales(run, DType::f32, {{4, 2}});
  const Specimen positions(run, DType::i64, {{4}});
  const auto refuses = [&](ErrorCode code, const char* words, const Chain& chain) {
    check_error(code, words, [&] { csl::evaluate(csl::host, out, chain); });
  };
  refuses(ErrorCode::unsupported, "different axes", Chain(x).softmax(0).rms_norm());
  refuses(ErrorCode::unsupported, "follows a reduction", Chain(x).reduce_sum({0}).softmax());
  refuses(ErrorCode::unsupported, "not 12", Chain(x).rms_norm().dynamic_scale(scales, 448));
  refuses(ErrorCode::unsupported, "only one step", Chain(x).mask_causal().mask_causal());
  refuses(ErrorCode::invalid_argument, "epsilon", Chain(x).layer_norm(-1));
  refuses(ErrorCode::invalid_argument, "axis 2 is out of range", Chain(x).softmax(2));
  refuses(ErrorCode::invalid_argument, "into 5 groups", Chain(x).group_norm(5));
  refuses(ErrorCode::invalid_argument, "the limit", Chain(x).dynamic_scale(scales, 0));
  refuses(ErrorCode::shape_mismatch, "the output has shape", Chain(x).reduce_sum({1}));
  refuses(ErrorCode::shape_mismatch, "tensor 1 has shape [4, 2]", Chain(x).store(scales));
  refuses(ErrorCode::shape_mismatch, "the table of rope",
          Chain(x).rope(x.span().reshaped({2, 48}), positions));
  refuses(ErrorCode::shape_mismatch, "the lengths",
          Chain(x).mask_lengths(positions.span().sliced(0, 1)));
  refuses(ErrorCode::dtype_mismatch, "bitwise", Chain(x).bitwise_and(1));
  refuses(ErrorCode::overlap, "overlaps", Chain(x).store(out));
  refuses(ErrorCode::overlap, "overlaps", Chain(x).store(x.span().flipped(0)));
  check_error(ErrorCode::unsupported, "2^52",
              [&] { csl::evaluate(csl::host, positions, Chain(positions).sqrt().floor()); });
  CHECK((out.untouched() && scales.untouched() && x.untouched()));
}

}  // namespace test

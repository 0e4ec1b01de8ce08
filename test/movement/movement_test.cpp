// The meaning of each data movement op, on values small enough to read.

#include <algorithm>

#include "support/specimen.hpp"

namespace test {
namespace {

using csl::AnySpan;
using csl::AnyView;
using csl::Executor;
using csl::PadMode;

/// Runs `op` from 1, 2, 3... in shape `from` to an output of shape `to`, in every dtype.
void check_moves(const Runner& run, const Shape& from, const Shape& to,
                 const std::function<void(Executor, const AnySpan&, const AnyView&)>& op,
                 const Elements& expected) {
  for (const DType dtype : kAllTypes) {
    const Specimen x(run, dtype, {from}, counting(csl::Layout(from).size(), 1));
    const Specimen out(run, dtype, {to});
    run([&](Executor e) { op(e, out, x); });
    CAPTURE(dtype);
    CHECK(out.elements() == expected);
  }
}

void check_pad(const Runner& run, int before, int after, PadMode mode, const Elements& expected) {
  check_moves(
      run, {3}, {3 + before + after},
      [&](Executor e, auto out, auto x) { csl::pad(e, out, x, {before}, {after}, mode); },
      expected);
}

}  // namespace

TEST_EVERYWHERE("permute and transpose", "[movement]") {
  check_moves(run, {2, 3, 2}, {2, 2, 3},
              [](Executor e, auto out, auto x) { csl::permute(e, out, x, {-1, 0, 1}); },
              {1, 3, 5, 7, 9, 11, 2, 4, 6, 8, 10, 12});
  check_moves(run, {2, 3}, {3, 2}, [](Executor e, auto out, auto x) { csl::transpose(e, out, x); },
              {1, 4, 2, 5, 3, 6});
  check_moves(run, {1, 1}, {1, 1}, [](Executor e, auto out, auto x) { csl::transpose(e, out, x); },
              {1});
  check_moves(run, {}, {}, [](Executor e, auto out, auto x) { csl::permute(e, out, x, {}); }, {1});
}

TEST_EVERYWHERE("shapes that would pass a limit of a grid's second axis", "[movement]") {
  constexpr std::int64_t kRows = 3000000;
  const Specimen x(run, DType::i32, {{kRows, 3}}, counting(3 * kRows));
  const Specimen planes(run, DType::i32, {{3, kRows}});
  const Specimen back(run, DType::i32, {{kRows, 3}});
  run([&](Executor e) {
    csl::transpose(e, planes, x);
    csl::transpose(e, back, planes);
  });
  CHECK(planes.elements()[2 * kRows - 1] == 3 * kRows - 2);
  require_equal(back.elements(), counting(3 * kRows));

  csl::Tensor<std::uint8_t> rows(run.executor(), {262144, 64});
  const Specimen bias(run, DType::u8, {{64}}, counting(64));
  run([&](Executor e) {
    csl::fill(e, rows, 1);
    csl::add(e, rows, rows, bias);
  });
  const std::vector<std::uint8_t> sums = rows.download();
  CHECK(std::ranges::all_of(sums, [i = 0](int sum) mutable { return sum == i++ % 64 + 1; }));
}

TEST_EVERYWHERE("permute at the highest rank", "[movement]") {
  const Shape shape(csl::kMaxRank, 2);
  Shape order;
  for (int axis = csl::kMaxRank - 1; axis >= 0; --axis) {
    order.push_back(axis);
  }
  Elements bit_reversed;
  for_each_index(shape, [&](const Shape& index) {
    std::uint64_t value = 0;
    for (const std::int64_t axis : order) {
      value = 2 * value + index[axis];
    }
    bit_reversed.push_back(value);
  });
  const Specimen x(run, DType::i32, {shape}, counting(1 << csl::kMaxRank));
  const Specimen out(run, DType::i32, {shape});
  run([&](Executor e) { csl::permute(e, out, x, order); });
  require_equal(out.elements(), bit_reversed);
}

TEST_EVERYWHERE("slice, tile and repeat", "[movement]") {
  check_moves(run, {2, 5}, {2, 2},
              [](Executor e, auto out, auto x) {
                csl::slice(e, out, x, {-1, 1}, {csl::kReverseEnd, 99}, {-1, 2});
              },
              {7, 9, 2, 4});
  check_moves(run, {5}, {2}, [](Executor e, auto out, auto x) { csl::slice(e, out, x, {2}, {-1}); },
              {3, 4});
  check_moves(run, {2, 2}, {4, 4},
              [](Executor e, auto out, auto x) { csl::tile(e, out, x, {2, 2}); },
              {1, 2, 1, 2, 3, 4, 3, 4, 1, 2, 1, 2, 3, 4, 3, 4});
  check_moves(run, {2, 2}, {2, 6},
              [](Executor e, auto out, auto x) { csl::repeat(e, out, x, {1, 3}); },
              {1, 1, 1, 2, 2, 2, 3, 3, 3, 4, 4, 4});
  check_moves(run, {2}, {0}, [](Executor e, auto out, auto x) { csl::tile(e, out, x, {0}); }, {});
}

TEST_EVERYWHERE("place writes only its window", "[movement]") {
  check_moves(run, {2, 1}, {3, 3},
              [](Executor e, auto out, auto x) {
                csl::fill(e, out, 0);
                csl::place(e, out, x, {1, 1});
              },
              {0, 0, 0, 0, 1, 0, 0, 2, 0});
}

TEST_EVERYWHERE("pad has ONNX's modes", "[movement]") {
  check_pad(run, 2, 1, PadMode::constant, {0, 0, 1, 2, 3, 0});
  check_pad(run, 2, 2, PadMode::edge, {1, 1, 1, 2, 3, 3, 3});
  check_pad(run, 5, 5, PadMode::reflect, {2, 1, 2, 3, 2, 1, 2, 3, 2, 1, 2, 3, 2});
  check_pad(run, 4, 4, PadMode::wrap, {3, 1, 2, 3, 1, 2, 3, 1, 2, 3, 1});
  check_pad(run, -1, 1, PadMode::edge, {2, 3, 3});
  check_pad(run, 1, -1, PadMode::wrap, {2, 1, 2});
  check_pad(run, -1, 0, PadMode::constant, {2, 3});
  check_pad(run, -3, 2, PadMode::constant, {0, 0});
  check_pad(run, -4, 2, PadMode::constant, {0});
  check_pad(run, 3, -4, PadMode::constant, {0, 0});
}

TEST_EVERYWHERE("concat takes negative axes, and empty and broadcast inputs", "[movement]") {
  check_moves(run, {2, 2}, {2, 5},
              [](Executor e, auto out, auto x) {
                const AnyView corner = x.window({1, 1}, {1, 1}).broadcast_to({2, 1});
                csl::concat(e, out, {x.sliced(1, 0, 0), x, corner, x.flipped(0)}, -1);
              },
              {1, 2, 4, 3, 4, 3, 4, 4, 1, 2});
  check_moves(run, {2, 3}, {2, 3},
              [](Executor e, auto out, auto x) { csl::concat(e, out, {x.sliced(1, 0, 0), x}, 1); },
              {1, 2, 3, 4, 5, 6});
}

TEST_EVERYWHERE("a large transposed part, among others", "[movement]") {
  constexpr std::int64_t kRows = 1100;
  const std::vector<Placement> placements = {
      {{kRows, 3}}, {{kRows, 5}}, {{kRows, 2001}}, {{kRows, 7}}, {{kRows, 300}, {1, kRows}}};
  const Elements numbers = counting(kRows * 2316);
  Elements expected(numbers.size());
  std::ranges::transform(numbers, expected.begin(), [](auto n) { return n % 65521; });
  const Specimen x(run, DType::f16, {{kRows, 2316}}, expected);
  const Specimen back(run, DType::f16, {{kRows, 2316}});
  std::vector<Specimen> parts;
  parts.reserve(placements.size());
  for (const Placement& placement : placements) {
    parts.emplace_back(run, DType::f16, placement);
  }
  csl::DryRun plan;
  csl::split(plan, parts, x, 1);
  REQUIRE(plan.launches.size() == 2);
  CHECK(plan.launches[1].kernel == csl::Kernel::tiled);
  run([&](Executor e) {
    csl::split(e, parts, x, 1);
    csl::concat(e, back, parts, 1);
  });
  CHECK(parts[2].elements()[2001] == 2316 + 8);
  CHECK(parts[4].elements()[300] == 2316 + 2016);
  require_equal(back.elements(), expected);
}

TEST_EVERYWHERE("hundreds of narrow parts, alike or not", "[movement]") {
  constexpr std::int64_t kRows = 37;
  for (const DType dtype : {DType::u8, DType::f16, DType::f32}) {
    for (const std::int64_t kinds : {1, 3}) {
      std::vector<Specimen> parts;
      std::int64_t columns = 0;
      for (std::int64_t p = 0; p < 300; ++p) {
        parts.emplace_back(run, dtype, Placement{{kRows, 5 + p % kinds}});
        columns += 5 + p % kinds;
      }
      Elements expected = counting(kRows * columns);
      std::ranges::transform(expected, expected.begin(), [](auto n) { return n % 251; });
      const Specimen x(run, dtype, {{kRows, columns}}, expected);
      const Specimen back(run, dtype, {{kRows, columns}});
      run([&](Executor e) {
        csl::split(e, parts, x, 1);
        csl::concat(e, back, parts, 1);
      });
      CHECK(parts.back().elements().back() == expected.back());
      CHECK(parts[1].elements()[5 + 1 % kinds] == expected[columns + 5]);
      require_equal(back.elements(), expected);
    }
  }
}

TEST_EVERYWHERE("narrow parts that are pitched, flipped or misaligned go through slabs",
                "[movement]") {
  constexpr std::int64_t kRows = 301;
  constexpr std::int64_t kParts = 40;
  for (const DType dtype : {DType::u8, DType::f16, DType::f32}) {
    std::vector<Specimen> parts;
    Elements expected(kRows * kParts * 3);
    for (std::int64_t p = 0; p < kParts; ++p) {
      Elements elements(kRows * 3);
      for (std::int64_t i = 0; i < kRows * 3; ++i) {
        elements[i] = expected[i / 3 * kParts * 3 + p * 3 + i % 3] = (i + 7 * p) % 251;
      }
      parts.emplace_back(run, dtype, Placement{{kRows, 3}, {3 + p % 3, p % 4 == 3 ? -1 : 1}, p % 5},
                         elements);
    }
    const Specimen out(run, dtype, {{kRows, kParts * 3}});
    csl::DryRun plan;
    csl::concat(plan, out, parts, 1);
    CHECK(plan.launches.at(0).kernel == csl::Kernel::slab);
    run([&](Executor e) { csl::concat(e, out, parts, 1); });
    require_equal(out.elements(), expected);
  }
}

TEST_EVERYWHERE("pad of an image's long rows repeats whole pixels", "[movement]") {
  constexpr std::int64_t kWidth = 1001;
  Elements pixels;
  for_each_index({3, kWidth, 3},
                 [&](const Shape& /*index*/) { pixels.push_back(pixels.size() % 251); });
  Elements expected;
  for_each_index({3, kWidth + 3, 3}, [&](const Shape& i) {
    expected.push_back(pixels[(i[0] * kWidth + std::clamp(i[1] - 1, 0L, kWidth - 1)) * 3 + i[2]]);
  });
  const Specimen x(run, DType::u8, {{3, kWidth, 3}, {}, 5}, pixels);
  const Specimen out(run, DType::u8, {{3, kWidth + 3, 3}, {}, 2});
  const auto pad = [&](Executor e) { csl::pad(e, out, x, {0, 1, 0}, {0, 2, 0}, PadMode::edge); };
  csl::DryRun plan;
  pad(plan);
  CHECK(plan.launches.at(0).kernel == csl::Kernel::runs);
  run(pad);
  require_equal(out.elements(), expected);
}

TEST_EVERYWHERE("split may write interleaved views of one buffer", "[movement]") {
  check_moves(run, {6}, {6},
              [](Executor e, auto out, auto x) {
                csl::split(e, {out.sliced(0, 0, 6, 2), out.sliced(0, 1, 6, 2)}, x, 0);
              },
              {1, 4, 2, 5, 3, 6});
}

TEST_EVERYWHERE("concat of more inputs than one launch holds, and a second concat after it",
                "[movement]") {
  constexpr std::int64_t kInputs = 1500;
  const Specimen x(run, DType::i32, {{kInputs, 3, 2}}, counting(kInputs * 6));
  const Specimen forwards(run, DType::i32, {{1, 3, kInputs * 2}});
  const Specimen backwards(run, DType::i32, {{1, 3, kInputs * 2}});
  run([&](Executor e) {
    std::vector<AnyView> inputs(kInputs);
    for (std::int64_t i = 0; i < kInputs; ++i) {
      inputs[i] = x.span().sliced(0, i, i + 1);
    }
    csl::concat(e, forwards, inputs, 2);
    std::ranges::reverse(inputs);
    csl::concat(e, backwards, inputs, 2);
  });
  Elements in_order;
  Elements reversed;
  for_each_index({3, kInputs, 2}, [&](const Shape& i) {
    in_order.push_back(i[1] * 6 + i[0] * 2 + i[2]);
    reversed.push_back((kInputs - 1 - i[1]) * 6 + i[0] * 2 + i[2]);
  });
  require_equal(forwards.elements(), in_order);
  require_equal(backwards.elements(), reversed);
}

}  // namespace test

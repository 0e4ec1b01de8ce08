#include <algorithm>
#include <cmath>

#include "support/specimen.hpp"

namespace test {
namespace {

using csl::Executor;

/// The values of `from` at and around each point where rounding to `to` changes.
std::vector<double> near_ties(DType from, DType to) {
  std::vector<double> values = sweep(from);
  for (const double value : sweep(to)) {
    const double tie = value + std::copysign(ulp(to, value) / 2, value);
    for (const double nudge : {-1.0, 0.0, 1.0}) {
      values.push_back(rounded(from, tie + nudge * ulp(from, tie)));
    }
  }
  return values;
}

std::uint64_t filled(const Runner& run, DType dtype, csl::Scalar value) {
  const Specimen out(run, dtype, {{37}, {}, 3});
  run([&](Executor e) { csl::fill(e, out, value); });
  const Elements elements = out.elements();
  require_equal(elements, Elements(37, elements[0]));
  return elements[0];
}

}  // namespace

TEST_EVERYWHERE("convert rounds once, to nearest even", "[convert]") {
  for (const DType from : kFloatTypes) {
    for (const DType to : kFloatTypes) {
      const std::vector<double> values = near_ties(from, to);
      const Placement flat{{static_cast<std::int64_t>(values.size())}};
      const Specimen x = Specimen::of(run, from, flat, values);
      const Specimen out(run, to, flat);
      run([&](Executor e) { csl::convert(e, out, x); });
      const std::vector<double> results = out.values();
      const auto wrong =
          std::mismatch(values.begin(), values.end(), results.begin(),
                        [&](double a, double b) { return identical(rounded(to, a), b); });
      CAPTURE(from, to, wrong.first - values.begin());
      CHECK(wrong.first == values.end());
    }
  }
}

TEST_EVERYWHERE("convert overflows f16 at 65520", "[convert]") {
  const Specimen x = Specimen::of(run, DType::f64, {{3}}, {65519, 65520, 63343.99805});
  const Specimen out(run, DType::f16, {{3}});
  run([&](Executor e) { csl::convert(e, out, x); });
  CHECK(out.values() == std::vector<double>{65504, kInf, 63328});
}

TEST_EVERYWHERE("fill converts its value to any dtype", "[fill]") {
  for (const DType dtype :
       {DType::f16, DType::bf16, DType::f32, DType::f64, DType::e4m3, DType::e5m2}) {
    CHECK(decode(dtype, filled(run, dtype, -1.5)) == -1.5);
    CHECK(decode(dtype, filled(run, dtype, 3)) == 3);
  }
  CHECK(decode(DType::e4m3, filled(run, DType::e4m3, 1000.0)) == 448);
  CHECK(decode(DType::f16, filled(run, DType::f16, 1e9)) == kInf);
  CHECK(decode(DType::f32, filled(run, DType::f32, __float2half(0.5F))) == 0.5);
  CHECK(filled(run, DType::i8, -3.9) == 0xFD);
  CHECK(filled(run, DType::u8, 300.0) == 255);
  CHECK(filled(run, DType::u8, -1.0) == 0);
  CHECK(filled(run, DType::u8, 300) == 44);
  CHECK(filled(run, DType::i32, kNan) == 0);
  CHECK(filled(run, DType::i32, kInf) == 0x7FFFFFFF);
  CHECK(filled(run, DType::i64, -kInf) == 1ULL << 63);
  CHECK(filled(run, DType::boolean, 0.5) == 1);
  CHECK(filled(run, DType::boolean, false) == 0);
}

TEST_EVERYWHERE("fill keeps every bit of an int64", "[fill]") {
  const std::int64_t odd = (std::int64_t{1} << 62) + 1;
  CHECK(filled(run, DType::i64, odd) == static_cast<std::uint64_t>(odd));
  // Just above a tie of bf16, which a detour through double would land on.
  CHECK(decode(DType::bf16, filled(run, DType::bf16, odd + (std::int64_t{1} << 54))) == 0x1.02p62);
}

}  // namespace test

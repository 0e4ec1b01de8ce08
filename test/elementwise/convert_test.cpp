#include <algorithm>
#include <cmath>

#include "support/specimen.hpp"

namespace test {
namespace {

using csl::Executor;

/// Elements of `from`: a spread of all, and those around each point where rounding to `to` changes.
Elements telling_elements(DType from, DType to) {
  Elements elements =
      is_integer(from) || csl::size_of(from) == 1 ? integer_samples(from) : Elements();
  if (csl::size_of(from) == 1) {
    return elements;
  }
  for (const double value : is_integer(from) ? std::vector<double>() : sweep(from)) {
    elements.push_back(encode(from, value));
  }
  const auto add_around = [&](double point) {
    const std::uint64_t bits = converted(from, DType::f64, encode(DType::f64, point));
    elements.insert(elements.end(), {wrapped(from, bits - 1), bits, wrapped(from, bits + 1)});
  };
  if (csl::size_of(from) == 2) {
    return elements;
  }
  if (!is_integer(to) && csl::size_of(to) > 1) {
    for (const double value : sweep(to)) {
      add_around(value + std::copysign(ulp(to, value) / 2, value));
    }
    return elements;
  }
  for (const std::uint64_t bits : integer_samples(to)) {
    const auto value = static_cast<double>(value_of(to, bits));
    add_around(is_integer(to) ? value : value + std::copysign(ulp(to, value) / 2, value));
  }
  return elements;
}

std::uint64_t convert_one(const Runner& run, DType to, DType from, double value) {
  const Specimen x = Specimen::of(run, from, {{}}, {value});
  const Specimen out(run, to, {{}});
  run([&](Executor e) { csl::convert(e, out, x); });
  return out.elements()[0];
}

std::uint64_t filled(const Runner& run, DType dtype, csl::Scalar value) {
  const Specimen out(run, dtype, {{37}, {}, 3});
  run([&](Executor e) { csl::fill(e, out, value); });
  const Elements elements = out.elements();
  require_equal(elements, Elements(37, elements[0]));
  return elements[0];
}

}  // namespace

TEST_EVERYWHERE("convert is bit-exact between any two dtypes", "[convert]") {
  for (const DType from : kAllTypes) {
    for (const DType to : kAllTypes) {
      const Elements elements = telling_elements(from, to);
      const Placement flat{{static_cast<std::int64_t>(elements.size())}};
      const Specimen x(run, from, flat, elements);
      const Specimen out(run, to, flat);
      run([&](Executor e) { csl::convert(e, out, x); });
      const Elements results = out.elements();
      const auto is_right = [&](std::uint64_t element, std::uint64_t result) {
        const std::uint64_t expected = from == to ? element : converted(to, from, element);
        return result == expected ||
               (std::isnan(value_of(to, result)) && std::isnan(value_of(to, expected)));
      };
      const auto [element, result] =
          std::mismatch(elements.begin(), elements.end() - 1, results.begin(), is_right);
      CAPTURE(from, to, *element, *result);
      CHECK(is_right(*element, *result));
    }
  }
}

TEST_EVERYWHERE("convert at the ends of a range", "[convert]") {
  CHECK(decode(DType::f16, convert_one(run, DType::f16, DType::f32, 65519)) == 65504);
  CHECK(decode(DType::f16, convert_one(run, DType::f16, DType::f32, 65520)) == kInf);
  CHECK(decode(DType::f16, convert_one(run, DType::f16, DType::f64, 63343.99805)) == 63328);
  CHECK(decode(DType::e4m3, convert_one(run, DType::e4m3, DType::f32, 1000)) == 448);
  CHECK(convert_one(run, DType::i32, DType::f32, kNan) == 0);
  CHECK(convert_one(run, DType::i32, DType::f32, kInf) == 0x7FFFFFFF);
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

#include "support/numbers.hpp"

#include <algorithm>
#include <cmath>
#include <random>

namespace test {
namespace {

struct Format {
  int exponent_bits;
  int fraction_bits;

  [[nodiscard]] int min_exponent() const { return 2 - (1 << (exponent_bits - 1)); }
  [[nodiscard]] std::uint64_t sign() const { return 1ULL << (exponent_bits + fraction_bits); }
  [[nodiscard]] std::uint64_t infinity() const { return sign() - (1ULL << fraction_bits); }

  [[nodiscard]] int exponent_of(double value) const {
    return std::max(std::ilogb(value), min_exponent());
  }
};

Format format_of(DType dtype) {
  switch (dtype) {  // clang-format off
    case DType::f16: return {5, 10};
    case DType::bf16: return {8, 7};
    case DType::f32: return {8, 23};
    case DType::e4m3: return {4, 3};
    case DType::e5m2: return {5, 2};
    default: return {11, 52};
  }  // clang-format on
}

}  // namespace

double decode(DType dtype, std::uint64_t bits) {
  const Format format = format_of(dtype);
  const std::uint64_t magnitude = bits & (format.sign() - 1);
  const std::uint64_t one = 1ULL << format.fraction_bits;
  const auto exponent = static_cast<int>(magnitude / one);
  double value =
      std::ldexp(static_cast<double>(magnitude % one + (exponent > 0 ? one : 0)),
                 std::max(exponent - 1, 0) + format.min_exponent() - format.fraction_bits);
  if (dtype == DType::e4m3) {  // It has no infinity, and one NaN.
    value = magnitude == format.sign() - 1 ? kNan : value;
  } else if (magnitude >= format.infinity()) {
    value = magnitude == format.infinity() ? kInf : kNan;
  }
  return (bits & format.sign()) != 0 ? -value : value;
}

std::uint64_t encode(DType dtype, double value) {
  const Format format = format_of(dtype);
  if (std::isnan(value)) {
    return format.sign() - 1;
  }
  std::uint64_t magnitude = format.infinity();
  if (std::isfinite(value)) {
    const int exponent = format.exponent_of(value);
    const double units =
        std::nearbyint(std::ldexp(std::fabs(value), format.fraction_bits - exponent));
    const std::uint64_t binade = exponent - format.min_exponent();
    magnitude =
        std::min(magnitude, (binade << format.fraction_bits) + static_cast<std::uint64_t>(units));
  }
  return magnitude | (std::signbit(value) ? format.sign() : 0);
}

double ulp(DType dtype, double value) {
  const Format format = format_of(dtype);
  return std::isfinite(value) ? std::ldexp(1.0, format.exponent_of(value) - format.fraction_bits)
                              : 0;
}

bool identical(double a, double b) {
  return std::isnan(a) ? std::isnan(b) : a == b && std::signbit(a) == std::signbit(b);
}

std::vector<double> sweep(DType dtype) {
  constexpr std::uint64_t kPatterns = 65536;
  const int spare_bits = 8 * csl::size_of(dtype) - 16;
  std::mt19937_64 random(1);
  std::vector<double> values = {0.0, -0.0, 1, -1, kInf, -kInf, kNan};
  for (std::uint64_t top = 0; top < kPatterns; ++top) {
    values.push_back(decode(dtype, top << spare_bits | random() % (1ULL << spare_bits)));
    if (spare_bits > 0) {  // And more where the functions bend.
      values.push_back(rounded(dtype, std::ldexp(static_cast<double>(random()), -59) - 16));
    }
  }
  return values;
}

}  // namespace test

#include "support/numbers.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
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

template <class Real>
std::uint64_t encode_real(DType dtype, Real value) {
  const Format format = format_of(dtype);
  if (std::isnan(value)) {
    return format.sign() - 1;
  }
  const std::uint64_t fp8_limit = dtype == DType::e4m3 ? format.sign() - 2 : format.infinity() - 1;
  std::uint64_t magnitude = csl::size_of(dtype) == 1 ? fp8_limit : format.infinity();
  if (std::isfinite(value)) {
    const int exponent = std::max(std::ilogb(value), format.min_exponent());
    const Real units =
        std::nearbyint(std::ldexp(std::fabs(value), format.fraction_bits - exponent));
    const std::uint64_t binade = exponent - format.min_exponent();
    magnitude =
        std::min(magnitude, (binade << format.fraction_bits) + static_cast<std::uint64_t>(units));
  }
  return magnitude | (std::signbit(value) ? format.sign() : 0);
}

template std::uint64_t encode_real(DType, double);

long double value_of(DType dtype, std::uint64_t bits) {
  switch (dtype) {  // clang-format off
    case DType::boolean: return bits != 0 ? 1 : 0;
    case DType::u8: return static_cast<std::uint8_t>(bits);
    case DType::i8: return static_cast<std::int8_t>(bits);
    case DType::i32: return static_cast<std::int32_t>(bits);
    case DType::i64: return static_cast<long double>(static_cast<std::int64_t>(bits));
    default: return decode(dtype, bits);
  }  // clang-format on
}

std::uint64_t converted(DType to, DType from, std::uint64_t bits) {
  long double value = value_of(from, bits);
  if (!is_integer(to)) {
    return encode_real(to, value);
  }
  if (to == DType::boolean) {
    return value != 0 ? 1 : 0;
  }
  if (!is_integer(from)) {
    const long double count = std::ldexp(1.0L, 8 * csl::size_of(to));
    const long double least = to == DType::u8 ? 0 : -count / 2;
    value = std::isnan(value) ? 0 : std::clamp(value, least, least + count - 1);
  }
  return wrapped(to, static_cast<std::int64_t>(value));
}

std::vector<std::uint64_t> integer_samples(DType dtype) {
  std::vector<std::uint64_t> samples;
  if (csl::size_of(dtype) == 1) {
    samples.resize(256);
    std::ranges::iota(samples, 0);
    return samples;
  }
  std::mt19937_64 random(1);
  for (int shift = 0; shift < 8 * csl::size_of(dtype);
       shift += shift < 8 || shift % 32 > 28 ? 1 : 3) {
    for (const std::uint64_t value :
         {1UL << shift, (1UL << shift) - 1, (1UL << shift) + 1, random() >> shift}) {
      samples.push_back(wrapped(dtype, value));
      samples.push_back(wrapped(dtype, -value));
    }
  }
  return samples;
}

double ulp(DType dtype, double value) {
  const Format format = format_of(dtype);
  return std::isfinite(value) ? std::ldexp(1.0, format.exponent_of(value) - format.fraction_bits)
                              : 0;
}

bool identical(double a, double b) {
  return std::isnan(a) ? std::isnan(b) : a == b && std::signbit(a) == std::signbit(b);
}

const std::vector<double>& sweep(DType dtype) {
  static std::map<DType, std::vector<double>> made;
  std::vector<double>& values = made[dtype];
  if (!values.empty()) {
    return values;
  }
  constexpr std::uint64_t kPatterns = 65536;
  const int spare_bits = 8 * csl::size_of(dtype) - 16;
  std::mt19937_64 random(1);
  values = {0.0, -0.0, 1, -1, kInf, -kInf, kNan};
  for (std::uint64_t top = 0; top < kPatterns; ++top) {
    values.push_back(decode(dtype, top << spare_bits | random() % (1ULL << spare_bits)));
    if (spare_bits > 0) {  // And more where the functions bend.
      values.push_back(rounded(dtype, std::ldexp(static_cast<double>(random()), -59) - 16));
    }
  }
  return values;
}

}  // namespace test

#include <algorithm>
#include <cmath>

#include "oracle/formulas.hpp"
#include "support/specimen.hpp"

namespace test {
namespace {

using csl::Executor;
using oracle::Formula;

constexpr DType kRealTypes[] = {DType::f16, DType::bf16, DType::f32};
constexpr DType kQuantizedTypes[] = {DType::i8, DType::u8, DType::e4m3, DType::e5m2};

/// Quantizes or dequantizes `elements` once for each of three channels, in every way to call it.
class Channels {
 public:
  Channels(const Runner& run, DType to, DType from, const Elements& elements)
      : run_(run),
        to_(to),
        from_(from),
        elements_(elements),
        x_(run, from, {{static_cast<std::int64_t>(elements.size())}}, elements) {}

  void check() const {
    const DType quantized = quantizes() ? to_ : from_;
    const std::vector<double> zeros = {0, 3, 112};
    Elements zero_bits(3);
    std::ranges::transform(zeros, zero_bits.begin(), [&](double zero) {
      return converted(quantized, DType::f64, encode(DType::f64, zero));
    });
    const Specimen zero_points(run_, quantized, {{3}}, zero_bits);
    for (const DType scale_type : {DType::f32, quantizes() ? from_ : to_}) {
      const Specimen scale = Specimen::of(run_, scale_type, {{3}}, {0.5, 0.037, 7});
      const std::vector<double> scales = scale.values();
      check_channels(scale_type, scales, zeros, scale, zero_points, 0);
      check_channels(scale_type, scales, {0, 0, 0}, scale, -2);
      check_channels(scale_type, std::vector(3, scales[1]), {3, 3, 3}, scale.span().sliced(0, 1, 2),
                     zero_points.span().sliced(0, 1, 2));
      check_channels(DType::f32, std::vector(3, scales[1]), {3, 3, 3}, scales[1], 3.0);
    }
  }

 private:
  [[nodiscard]] bool quantizes() const { return csl::size_of(to_) == 1; }

  template <class... Arguments>
  void check_channels(DType scale_type, const std::vector<double>& scales,
                      const std::vector<double>& zeros, const Arguments&... arguments) const {
    const Specimen out(run_, to_, {{3, x_.span().size()}});
    const csl::AnyView x = x_.span().broadcast_to(out.span().shape());
    run_([&](Executor e) {
      quantizes() ? csl::quantize(e, out, x, arguments...)
                  : csl::dequantize(e, out, x, arguments...);
    });
    Elements results = out.elements();
    Elements expected;
    const double parameters[3] = {static_cast<double>(oracle::significand_bits(scale_type))};
    for (int channel = 0; channel < 3; ++channel) {
      for (const std::uint64_t element : elements_) {
        const double exact = oracle::evaluate(
            quantizes() ? Formula::quantize : Formula::dequantize, parameters, is_integer(to_),
            static_cast<double>(value_of(from_, element)), scales[channel], zeros[channel]);
        const std::uint64_t result = results[expected.size()];
        const std::uint64_t bits = converted(to_, DType::f64, encode(DType::f64, exact));
        const bool alike = value_of(to_, result) == value_of(to_, bits) ||
                           (std::isnan(exact) && std::isnan(value_of(to_, result)));
        expected.push_back(alike ? result : bits);
      }
    }
    CAPTURE(to_, from_, scales, zeros);
    require_equal(results, expected);
  }

  const Runner& run_;
  DType to_;
  DType from_;
  const Elements& elements_;
  Specimen x_;
};

}  // namespace

TEST_EVERYWHERE("quantize divides exactly, rounds halves to even and saturates", "[quantize]") {
  for (const DType real : kRealTypes) {
    Elements elements;
    for (int quarter = -1100; quarter <= 1100; ++quarter) {
      elements.push_back(encode(real, quarter / 4.0));
      elements.push_back(encode(real, (quarter + 0.5) * 0.037));
    }
    for (const double value : {kInf, -kInf, kNan, 6e4, -6e4, 1e30, 1e-7}) {
      elements.push_back(encode(real, value));
    }
    for (const DType quantized : kQuantizedTypes) {
      Channels(run, quantized, real, elements).check();
    }
  }
}

TEST_EVERYWHERE("dequantize of every value", "[quantize]") {
  for (const DType real : kRealTypes) {
    for (const DType quantized : kQuantizedTypes) {
      Channels(run, real, quantized, counting(256)).check();
    }
  }
}

TEST_EVERYWHERE("a pack of wide scales may straddle the end of a row", "[quantize]") {
  const std::vector<double> row{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12};
  const Specimen x(run, DType::u8, {{2, 12}}, Elements(24, 1));
  const Specimen scales = Specimen::of(run, DType::f32, {{12}}, row);
  const Specimen out(run, DType::f16, {{2, 12}});
  run([&](Executor e) { csl::dequantize(e, out, x, scales, 1); });
  std::vector<double> expected = row;
  expected.insert(expected.end(), row.begin(), row.end());
  CHECK(out.values() == expected);
}

TEST_EVERYWHERE("quantize divides in the dtype of its scale", "[quantize]") {
  const Specimen x = Specimen::of(run, DType::f16, {{1}}, {3.625});
  const auto with = [&](DType scale_type) {
    const Specimen scale = Specimen::of(run, scale_type, {{}}, {rounded(DType::f16, 0.05)});
    const Specimen out(run, DType::u8, {{1}});
    run([&](Executor e) { csl::quantize(e, out, x, scale); });
    return out.elements()[0];
  };
  CHECK(with(DType::f16) == 72);
  CHECK(with(DType::f32) == 73);
}

TEST_EVERYWHERE("the zero point is added after rounding", "[quantize]") {
  const Specimen x = Specimen::of(run, DType::f32, {{5}}, {1, 3, 5, 1000, -1000});
  const Specimen out(run, DType::u8, {{5}});
  run([&](Executor e) { csl::quantize(e, out, x, 2.0, 127); });
  CHECK(out.elements() == Elements{127, 129, 129, 255, 0});
}

}  // namespace test

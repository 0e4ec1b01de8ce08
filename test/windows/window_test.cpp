// Pooling, resizing and LRN: known values, special values and bad calls.

#include <catch2/generators/catch_generators.hpp>
#include <numeric>

#include "oracle/window_ops.hpp"
#include "support/errors.hpp"
#include "support/expect.hpp"

namespace test {
namespace {

using csl::ErrorCode;
using csl::Executor;
using csl::ResizeCoordinates;
using Values = std::vector<double>;

/// The result of `call(executor, out, x)` on contiguous f32 tensors.
template <class Call>
Values result_of(const Runner& run, const Shape& out_shape, const Shape& shape,
                 const Values& values, const Call& call) {
  const Specimen x = Specimen::of(run, DType::f32, {shape}, values);
  const Specimen out(run, DType::f32, {out_shape});
  run([&](Executor e) { call(e, out.span(), x.span()); });
  return out.values();
}

}  // namespace

TEST_CASE("pooled shapes follow ONNX", "[windows]") {
  CHECK(csl::pooled_shape({8, 64, 112, 111}, {{3, 3}, {2, 2}, {1, 1}}) == csl::Dims{8, 64, 56, 56});
  CHECK(csl::pooled_shape({4, 9}, {{3, 3}, {2, 2}, {0, 0}, {0, 1}, {1, 2}}) == csl::Dims{1, 3});
  CHECK(csl::pooled_shape({4, 4}, {{3, 3}, {2, 2}, {0, 0}, {0, 0}, {1, 1}, true}) ==
        csl::Dims{2, 2});
  // No window starts in the padding.
  CHECK(csl::pooled_shape({2, 2}, {{3, 3}, {3, 3}, {1, 1}, {1, 1}, {1, 1}, true}) ==
        csl::Dims{1, 1});
}

TEST_EVERYWHERE("pooling gives the values worked out by hand", "[windows]") {
  const csl::PoolWindow window{{2, 2}, {2, 2}, {0, 1}, {0, 0}};
  const Values x{-1, 2, 3, -5, 6, 9};
  const auto average = [&](bool counts_padding) {
    return result_of(run, {1, 2}, {2, 3}, x, [&](Executor e, auto out, auto in) {
      csl::avg_pool(e, out, in, window, counts_padding);
    });
  };
  const auto maximum = [&](const Values& values) {
    return result_of(run, {1, 2}, {2, 3}, values,
                     [&](Executor e, auto out, auto in) { csl::max_pool(e, out, in, window); });
  };
  CHECK(average(false) == Values{-3, 5});
  CHECK(average(true) == Values{-1.5, 5});
  CHECK(maximum(x) == Values{-1, 9});
  const Values special = maximum({-kInf, 2, kNan, -kInf, 6, 9});
  CHECK((special[0] == -kInf && std::isnan(special[1])));
}

TEST_EVERYWHERE("f16 max_pool gives exact indices past 2048", "[windows]") {
  Values values(3 * 70 * 70, 1);
  values[14699] = 2;
  values[4971] = kNan;
  const Specimen x = Specimen::of(run, DType::f16, {{3, 70, 70}}, values);
  const Specimen out(run, DType::f16, {{3, 35, 35}});
  const Specimen indices(run, GENERATE(DType::i32, DType::i64), {{3, 35, 35}});
  run([&](Executor e) { csl::max_pool(e, out, indices, x, {{2, 2}, {2, 2}}); });
  const Values found = numbers(indices);
  CHECK(Values{found[1224], found[1225], found[3673], found[3674]} ==
        Values{4828, 4971, 14626, 14699});
}

TEST_EVERYWHERE("resizing gives the values worked out by hand", "[windows]") {
  const auto linear = [&](std::int64_t width, const Values& x, const csl::ResizeOptions& options) {
    return result_of(
        run, {1, width}, {1, static_cast<std::int64_t>(x.size())}, x,
        [&](Executor e, auto out, auto in) { csl::resize_bilinear(e, out, in, options); });
  };
  const auto nearest = [&](std::int64_t width, const csl::ResizeOptions& options) {
    return result_of(run, {1, width}, {1, 4}, {0, 1, 2, 3}, [&](Executor e, auto out, auto in) {
      csl::resize_nearest(e, out, in, options);
    });
  };
  CHECK(linear(4, {0, 4}, {}) == Values{0, 1, 3, 4});
  CHECK(linear(5, {0, 4}, {ResizeCoordinates::align_corners}) == Values{0, 1, 2, 3, 4});
  CHECK(linear(4, {0, 4}, {ResizeCoordinates::asymmetric}) == Values{0, 2, 4, 4});
  CHECK(linear(2, {0, 1, 2, 3, 4}, {ResizeCoordinates::half_pixel, {}, {1, 0.5}}) ==
        Values{0.5, 2.5});
  CHECK(linear(2, {0, 1, 2, 3, 4}, {ResizeCoordinates::half_pixel_symmetric, {}, {1, 0.5}}) ==
        Values{1, 3});
  CHECK(linear(3, {1, kInf, 2}, {}) == Values{1, kInf, 2});
  CHECK(linear(6, {1, kInf}, {ResizeCoordinates::asymmetric}) ==
        Values{1, kInf, kInf, kInf, kInf, kInf});
  CHECK(nearest(2, {}) == Values{0, 2});
  CHECK(nearest(2, {ResizeCoordinates::half_pixel, csl::NearestRounding::half_up}) == Values{1, 3});
  CHECK(nearest(6, {ResizeCoordinates::asymmetric, csl::NearestRounding::floor}) ==
        Values{0, 0, 1, 2, 2, 3});
  CHECK(nearest(6, {ResizeCoordinates::asymmetric, csl::NearestRounding::ceil}) ==
        Values{0, 1, 2, 2, 3, 3});
}

TEST_EVERYWHERE("nearest resizing takes a scale for the fraction that it stands for", "[windows]") {
  const auto [up, down] = GENERATE(
      std::pair(1L, 5L), std::pair(13L, 10L), std::pair(1L, 3L), std::pair(7L, 3L),
      std::pair(3L, 5L), std::pair(29L, 100L), std::pair(2469L, 2000L), std::pair(8193L, 8192L),
      std::pair(7339L, 1000L), std::pair(5433L, 10000L), std::pair(7726L, 7215L));
  const double exact = static_cast<double>(up) / static_cast<double>(down);
  const double scale = GENERATE_COPY(exact, static_cast<double>(static_cast<float>(exact)));
  const std::int64_t inputs = 2 * down + (down < 1000 ? 1 : 0);
  const std::int64_t outputs = inputs * up / down;
  Values x(inputs);
  std::ranges::iota(x, 0);
  for (const bool is_asymmetric : {true, false}) {
    for (const int rounding : {0, 1, 2, 3}) {
      // Position = numerator / denominator, in whole numbers.
      const std::int64_t denominator = 2 * up;
      const std::int64_t shifts[] = {up - 1, up, 0, denominator - 1};
      Values expected;
      for (std::int64_t i = 0; i < outputs; ++i) {
        const std::int64_t numerator = is_asymmetric ? 2 * i * down : (2 * i + 1) * down - up;
        expected.push_back(
            x[std::clamp((numerator + shifts[rounding]) / denominator, 0L, inputs - 1)]);
      }
      const csl::ResizeOptions options{
          is_asymmetric ? ResizeCoordinates::asymmetric : ResizeCoordinates::half_pixel,
          static_cast<csl::NearestRounding>(rounding),
          {0, scale}};
      CAPTURE(up, down, scale, is_asymmetric, rounding);
      const bool is_right = expected == result_of(run, {1, outputs}, {1, inputs}, x,
                                                  [&](Executor e, auto out, auto in) {
                                                    csl::resize_nearest(e, out, in, options);
                                                  });
      CHECK(is_right);
    }
  }
}

TEST_EVERYWHERE("lrn squares and sums in float", "[windows]") {
  const Specimen x = Specimen::of(run, DType::f16, {{1, 3}}, {300, 400, 1200});
  const Specimen odd(run, DType::f16, {{1, 3}});
  const Specimen even(run, DType::f16, {{1, 3}});
  run([&](Executor e) {
    csl::lrn(e, odd, x, 3, 3, 0.5, 0);
    csl::lrn(e, even, x, 2, 2, 0.5, 0);
  });
  const auto half = [](double value) { return rounded(DType::f16, value); };
  CHECK(odd.values() == Values{half(0.6), half(4 / 13.0), half(std::sqrt(0.9))});
  CHECK(even.values() == Values{half(0.6), half(std::sqrt(0.1)), 1});
}

TEST_EVERYWHERE("lrn over many channels and odd planes", "[windows][layouts]") {
  RandomLayouts random(Catch::getSeed());
  const oracle::WindowOp op{oracle::WindowKind::lrn, {{GENERATE(3, 5, 7, 9, 11, 13), 1}}};
  const Shape shape = GENERATE(Shape{2, 19, 27, 27}, Shape{1, 500, 3, 3});
  const DType dtype = random.pick({DType::f16, DType::f32});
  const RandomInput x(run, random, dtype, {shape});
  const Specimen out(run, dtype, {shape});
  run([&](Executor e) { op.call(e, out, nullptr, x.specimen); });
  require_near(out, dtype, op.expect(x.doubles(), shape));
}

TEST_EVERYWHERE("bad calls of window ops write nothing", "[windows][errors]") {
  const Specimen x = Specimen::of(run, DType::f32, {{2, 4, 4}}, Values(32, 1));
  const Specimen out(run, DType::f32, {{2, 2, 2}});
  const Specimen same(run, DType::f32, {{2, 4, 4}});
  const Specimen halves(run, DType::f16, {{2, 2, 2}});
  const csl::PoolWindow window{{2, 2}, {2, 2}};
  const Executor e = run.executor();
  check_error(ErrorCode::shape_mismatch, "the result has [2, 3, 3]",
              [&] { csl::max_pool(e, out, x, {{2, 2}}); });
  check_error(ErrorCode::invalid_argument, "the stride",
              [&] { csl::max_pool(e, out, x, {{2, 2}, {0, 2}}); });
  check_error(ErrorCode::invalid_argument, "the padding",
              [&] { csl::avg_pool(e, out, x, {{2, 2}, {4, 4}, {2, 2}}); });
  check_error(ErrorCode::shape_mismatch, "does not fit",
              [&] { csl::avg_pool(e, out, x, {{5, 2}}); });
  check_error(ErrorCode::shape_mismatch, "two axes",
              [&] { csl::avg_pool(e, out, x.span().reshaped({32}), window); });
  check_error(ErrorCode::dtype_mismatch, "the output is f16",
              [&] { csl::avg_pool(e, halves, x, window); });
  check_error(ErrorCode::dtype_mismatch, "use i64",
              [&] { csl::max_pool(e, out, halves, x, window); });
  check_error(ErrorCode::shape_mismatch, "the output has shape",
              [&] { csl::resize_nearest(e, out, x.span().sliced(0, 1)); });
  check_error(ErrorCode::shape_mismatch, "no element",
              [&] { csl::resize_nearest(e, out, x.span().sliced(1, 0, 0)); });
  check_error(ErrorCode::shape_mismatch, "a scale of 2",
              [&] { csl::resize_bilinear(e, out, x, {{}, {}, {2, 2}}); });
  check_error(ErrorCode::overlap, "overlaps the input", [&] { csl::lrn(e, same, same, 3); });
  check_error(ErrorCode::invalid_argument, "the size", [&] { csl::lrn(e, same, x, 0); });
  check_error(ErrorCode::invalid_argument, "alpha must be 0 or more",
              [&] { csl::lrn(e, same, x, 3, -1); });
  CHECK((out.untouched() && same.untouched() && halves.untouched()));
}

}  // namespace test

#include <numeric>

#include "csl/csl.hpp"
#include "support/errors.hpp"
#include "support/random_layouts.hpp"

namespace test {
namespace {

using csl::Dims;
using csl::ErrorCode;
using IntView = csl::TensorView<int>;
using Ints = std::vector<int>;

/// A view of 0, 1, 2...
IntView numbered(const Dims& shape) {
  static const Ints kNumbers = [] {
    Ints numbers(1 << 20);
    std::ranges::iota(numbers, 0);
    return numbers;
  }();
  return {kNumbers.data(), shape};
}

Ints contents(const IntView& view) {
  Ints values(view.size());
  for (std::int64_t i = 0; i < view.size(); ++i) {
    values[i] = view[i];
  }
  return values;
}

static_assert(std::is_trivially_copyable_v<IntView> && std::is_trivially_copyable_v<csl::AnySpan>);
static_assert(std::is_convertible_v<csl::TensorSpan<float>, csl::AnySpan>);
static_assert(std::is_convertible_v<csl::Span<float>, csl::AnyView>);
static_assert(!std::is_convertible_v<csl::TensorView<float>, csl::AnySpan>);
static_assert(!std::is_convertible_v<csl::AnyView, csl::TensorView<float>>);
static_assert(!std::is_convertible_v<csl::TensorSpan<int>, csl::TensorSpan<float>>);

}  // namespace

TEST_CASE("slices follow Python", "[views]") {
  const IntView x = numbered({6});
  CHECK(contents(x.sliced(0, 1, 5, 2)) == Ints{1, 3});
  CHECK(contents(x.sliced(-1, -2)) == Ints{4, 5});
  CHECK(contents(x.sliced(0, -99, 99, 4)) == Ints{0, 4});
  CHECK(contents(x.sliced(0, 99, 0, -2)) == Ints{5, 3, 1});
  CHECK(contents(x.sliced(0, 2, csl::kReverseEnd, -1)) == Ints{2, 1, 0});
  CHECK(contents(x.sliced(0, 3, csl::kEnd, csl::kEnd)) == Ints{3});
  CHECK(x.sliced(0, 4, 2).empty());
  CHECK(contents(numbered({2, 2}).flipped(0)) == Ints{2, 3, 0, 1});
  CHECK(contents(numbered({3, 3}).window({1, 1}, {2, 1})) == Ints{4, 7});
}

TEST_CASE("axes are rearranged without moving data", "[views]") {
  const IntView x = numbered({2, 3, 4});
  CHECK(x.permuted({2, 0, 1}).strides() == Dims{1, 12, 4});
  CHECK(x.transposed()(1, 3, 2) == x(1, 2, 3));
  CHECK(x.unsqueezed(-1).shape() == Dims{2, 3, 4, 1});
  CHECK(contents(x.transposed().unsqueezed(1).squeezed(1)) == contents(x.transposed()));
  CHECK(x.reshaped({-1, 6}).shape() == Dims{4, 6});
  CHECK(contents(numbered({2, 1}).broadcast_to({2, 2, 2})) == Ints{0, 0, 1, 1, 0, 0, 1, 1});
  CHECK(contents(numbered({7}).sliding_windows(0, 2, 2, 3)) == Ints{0, 3, 2, 5});
  CHECK(csl::broadcast_shape({3, 1}, {2, 1, 0}) == Dims{2, 3, 0});
  CHECK(x.flat().subspan(5, 2)[1] == 6);
  CHECK_FALSE(x.transposed().is_contiguous());
  CHECK(numbered({}).size() == 1);
}

TEST_CASE("a reshape keeps the order of elements or is refused", "[views]") {
  RandomLayouts random(1);
  int strided_reshapes = 0;
  for (int trial = 0; trial < 2000; ++trial) {
    const Placement from = random.placement(random.shape(200), true);
    const IntView x(numbered({}).data() + (1 << 19), from.shape, from.strides);
    Dims shape;
    for (std::int64_t left = x.size(); left > 1 && shape.size() < 8;) {
      const std::int64_t extent = std::gcd(left, random.between(1, 60));
      shape.push_back(extent);
      left /= extent;
    }
    shape.push_back(-1);
    try {
      const IntView reshaped = x.reshaped(shape);
      REQUIRE(contents(reshaped) == contents(x));
      strided_reshapes += x.is_contiguous() ? 0 : 1;
    } catch (const csl::Error&) {
      REQUIRE_FALSE(x.is_contiguous());
    }
  }
  CHECK(strided_reshapes > 100);
}

TEST_CASE("type-erased views keep their dtype", "[views]") {
  const csl::AnyView any = numbered({2, 3});
  CHECK(any.dtype() == DType::i32);
  CHECK(any.sliced(0, 1).as<int>()(0, 2) == 5);
  check_error(ErrorCode::dtype_mismatch, "holds i32, not f32", [&] { (void)any.as<float>(); });
  int value = 0;
  for (const DType dtype : kAllTypes) {
    CHECK(static_cast<int>(dtype) == value++);
  }
  CHECK(csl::dtype_of<const __nv_bfloat16> == DType::bf16);
  CHECK(csl::dtype_of<__nv_fp8_e5m2> == DType::e5m2);
}

TEST_CASE("impossible views are refused", "[views]") {
  const IntView x = numbered({2, 3});
  const std::int64_t huge = std::int64_t{1} << 40;
  constexpr ErrorCode kInvalid = ErrorCode::invalid_argument;
  check_error(kInvalid, "negative extent", [] { numbered({2, -1}); });
  check_error(kInvalid, "more than 2^56", [&] { numbered({huge, 0, huge}); });
  check_error(kInvalid, "reach past 2^56", [&] { (void)IntView(x.data(), {huge}, {huge}); });
  check_error(kInvalid, "more than 12 axes", [] { numbered(Shape(13, 1)); });
  check_error(kInvalid, "one value per axis", [&] { (void)IntView(x.data(), {2, 3}, {1}); });
  check_error(kInvalid, "copy it first", [&] { (void)x.transposed().reshaped({6}); });
  check_error(kInvalid, "not contiguous", [&] { (void)x.transposed().flat(); });
  check_error(kInvalid, "no window of size 4", [&] { (void)x.sliding_windows(1, 4); });
  check_error(kInvalid, "do not fit in 6", [&] { (void)x.flat().subspan(5, 2); });
  check_error(ErrorCode::shape_mismatch, "axis 1 of [2, 3] is not 1", [&] { (void)x.squeezed(1); });
  check_error(ErrorCode::shape_mismatch, "cannot reshape", [&] { (void)x.reshaped({4, -1}); });
  check_error(ErrorCode::shape_mismatch, "does not broadcast", [&] { (void)x.broadcast_to({3}); });
}

}  // namespace test

#include "support/errors.hpp"

#include "csl/engine/core/operand.hpp"
#include "support/specimen.hpp"

namespace test {
namespace {

using csl::AnySpan;
using csl::AnyView;
using csl::ErrorCode;
using csl::Executor;

/// A 4x6 f32 output and input, for calls that must be refused.
class Refusals {
 public:
  explicit Refusals(const Runner& run)
      : run_(run),
        output_(run, DType::f32, {{4, 6}}),
        input_(run, DType::f32, {{4, 6}}, counting(24)) {}

  void check(
      ErrorCode code, const std::string& words,
      const std::function<void(Executor, const AnySpan& out, const AnyView& x)>& call) const {
    check_error(code, words, [&] { run_([&](Executor e) { call(e, output_, input_); }); });
    CHECK(output_.untouched());
  }

 private:
  const Runner& run_;
  Specimen output_;
  Specimen input_;
};

template <class Any>
Any retyped(const Any& view, DType dtype) {
  return {view.data(), dtype, view.shape()};
}

/// Whether `call(arguments...)` compiles.
template <class... Arguments, class Call>
constexpr bool compiles_with(const Call& /*call*/) {
  return std::is_invocable_v<Call, Executor, AnySpan, AnyView, Arguments...>;
}

}  // namespace

TEST_CASE("a real number or a byte is not taken for an axis", "[errors]") {
  const auto quantize = [](auto... all) -> decltype(csl::quantize(all...)) {};
  const auto normalize = [](auto... all) -> decltype(csl::l2_normalize(all...)) {};
  CHECK(compiles_with<AnyView, std::int64_t>(quantize));
  CHECK_FALSE(compiles_with<AnyView, double>(quantize));
  CHECK_FALSE(compiles_with<AnyView, std::uint8_t>(quantize));
  CHECK(compiles_with<std::size_t, double>(normalize));
  CHECK_FALSE(compiles_with<double>(normalize));
}

TEST_EVERYWHERE("no argument is clamped, wrapped or ignored", "[errors]") {
  const Refusals r(run);
  constexpr ErrorCode kCode = ErrorCode::invalid_argument;
  r.check(kCode, "csl::quantize: axis 128 is out of range", [](Executor e, auto out, auto x) {
    csl::quantize(e, retyped(out, DType::u8), x, x.reshaped({-1}).sliced(0, 0, 1), 128);
  });
  r.check(kCode, "csl::quantize: a scale of 1e-300 is outside", [](Executor e, auto out, auto x) {
    csl::quantize(e, retyped(out, DType::u8), x, 1e-300);
  });
  r.check(kCode, "csl::softmax: axis 4294967296 is out of range",
          [](Executor e, auto out, auto x) { csl::softmax(e, out, x, 1L << 32); });
  r.check(
      ErrorCode::shape_mismatch, "csl::pad: the output has shape [4, 6]",
      [](Executor e, auto out, auto x) { csl::pad(e, out, x, {1L << 57, 0}, {-(1L << 56), 0}); });
  r.check(kCode, "add up to more than an extent can hold", [](Executor e, auto out, auto x) {
    csl::pad(e, out, x, {INT64_MIN, 0}, {INT64_MIN, 0});
  });
}

TEST_EVERYWHERE("views that reach outside the address space are refused", "[errors]") {
  const Refusals r(run);
  const auto refused = [&](const auto& make_input) {
    for (const char* words : {"csl::relu: the input (shape [4, 6]", "outside the address space"}) {
      r.check(ErrorCode::invalid_argument, words,
              [&](Executor e, auto out, auto x) { csl::relu(e, out, make_input(x)); });
    }
  };
  refused([](auto x) { return AnyView(csl::detail::pointer_to(-8), DType::f32, x.shape()); });
  refused([](auto x) { return AnyView(x.data(), DType::f32, x.shape(), {-(1L << 50), 1}); });
}

TEST_CASE("errors name the function and the argument, with numbers that can be read", "[errors]") {
  const csl::Dims huge{1L << 40, 1L << 40};
  const AnyView one(nullptr, DType::f32, {1, 1});
  const AnyView widest(nullptr, DType::f32, csl::Dims::filled(csl::kMaxRank, 1));
  const AnySpan bytes(nullptr, DType::u8, {1});
  const auto check = [](const char* words, const std::function<void()>& call) {
    check_error(ErrorCode::invalid_argument, words, call);
  };
  check("csl::Tensor: the tensor of shape", [&] { csl::Tensor<float>(csl::host, huge); });
  check("csl::TensorSpan: the view of shape", [&] { AnyView(nullptr, DType::f32, huge); });
  check("csl::broadcast_to: the result of shape",
        [&] { static_cast<void>(one.broadcast_to(huge)); });
  check("csl::reshaped: the result of shape", [&] { static_cast<void>(one.reshaped(huge)); });
  check("csl::unsqueezed: the input has shape", [&] { static_cast<void>(widest.unsqueezed(0)); });
  check("the number 2.0000000000000004 given as input 1",
        [&] { csl::add(csl::host, bytes, bytes, 2 + 0x1p-51); });
  check("not 0.5 for hi", [&] { csl::clip(csl::host, bytes, bytes, 0, 0.5); });
  check("csl::resize_nearest: a scale of 1e-300", [&] {
    csl::resize_nearest(csl::host, {nullptr, DType::f32, {1, 1}}, one, {{}, {}, {1e-300, 0}});
  });
}

TEST_EVERYWHERE("shapes that do not fit are refused", "[errors]") {
  const Refusals r(run);
  constexpr ErrorCode kCode = ErrorCode::shape_mismatch;
  r.check(kCode,
          "csl::add: input 1 has shape [4, 2], which does not broadcast to the output's [4, 6]",
          [](Executor e, auto out, auto x) { csl::add(e, out, x, x.sliced(1, 0, 2)); });
  r.check(kCode, "csl::transpose: the output has shape [4, 6] but the result has [6, 4]",
          [](Executor e, auto out, auto x) { csl::transpose(e, out, x); });
  r.check(kCode, "csl::concat: input 1 has shape [3, 3]", [](Executor e, auto out, auto x) {
    csl::concat(e, out, {x.sliced(1, 0, 3), x.window({0, 0}, {3, 3})}, 1);
  });
  r.check(kCode, "csl::concat: input 0 has shape [24]",
          [](Executor e, auto out, auto x) { csl::concat(e, out, {x.reshaped({-1})}, 1); });
  r.check(kCode, "csl::split: the outputs add up to 2 along axis 0",
          [](Executor e, auto out, auto x) { csl::split(e, {out.sliced(0, 2)}, x, 0); });
  r.check(kCode, "csl::place: shape [4, 6] at offsets [0, 1] does not fit in [4, 6]",
          [](Executor e, auto out, auto x) { csl::place(e, out, x, {0, 1}); });
  r.check(kCode, "csl::pad: the output has shape [4, 6] but the result has [5, 6]",
          [](Executor e, auto out, auto x) { csl::pad(e, out, x, {1, 0}, {0, 0}); });
  r.check(kCode, "csl::tile: the output has shape",
          [](Executor e, auto out, auto x) { csl::tile(e, out, x, {1, 2}); });
}

TEST_EVERYWHERE("numbers and dtypes that an op cannot take are refused", "[errors]") {
  const Refusals r(run);
  const auto ints = [](const auto& view) { return retyped(view, DType::i32); };
  const auto bytes = [](const auto& view) { return retyped(view, DType::u8); };
  constexpr ErrorCode kCode = ErrorCode::invalid_argument;
  r.check(kCode, "csl::add: both inputs are numbers",
          [](Executor e, auto out, auto /*x*/) { csl::add(e, out, 1, 2); });
  r.check(kCode, "csl::mul: i32 cannot hold the number 0.5",
          [&](Executor e, auto out, auto x) { csl::mul(e, ints(out), ints(x), 0.5); });
  r.check(kCode, "csl::sub: u8 cannot hold the number -1",
          [&](Executor e, auto out, auto x) { csl::sub(e, bytes(out), -1, bytes(x)); });
  r.check(kCode, "csl::clip: i32 takes whole numbers",
          [&](Executor e, auto out, auto x) { csl::clip(e, ints(out), ints(x), 0, 1.5); });
  r.check(kCode, "csl::celu: alpha is 0",
          [](Executor e, auto out, auto x) { csl::celu(e, out, x, 0); });
  r.check(kCode, "csl::quantize: u8 cannot hold the number 300",
          [&](Executor e, auto out, auto x) { csl::quantize(e, bytes(out), x, 1.0, 300); });
  r.check(ErrorCode::dtype_mismatch, "csl::less: the output is f32 but the result is bool",
          [](Executor e, auto out, auto x) { csl::less(e, out, x, x); });
  r.check(ErrorCode::dtype_mismatch, "csl::where: the condition is f32, not bool",
          [](Executor e, auto out, auto x) { csl::where(e, out, x, x, 0); });
  r.check(ErrorCode::unsupported, "csl::bitwise_and: no kernel for f32",
          [](Executor e, auto out, auto x) { csl::bitwise_and(e, out, x, x); });
  r.check(ErrorCode::shape_mismatch, "csl::greater: input 0 has shape [4, 2]",
          [](Executor e, auto out, auto x) {
            csl::greater(e, retyped(out, DType::boolean), x.sliced(1, 0, 2), x);
          });
  r.check(ErrorCode::shape_mismatch, "csl::quantize: the scale has shape [4]",
          [&](Executor e, auto out, auto x) {
            csl::quantize(e, bytes(out), x, x.reshaped({-1}).sliced(0, 0, 4));
          });
  r.check(ErrorCode::overlap, "csl::evaluate: the output", [](Executor e, auto out, auto x) {
    csl::evaluate(e, out, csl::Chain(x).add(out.flipped(0)));
  });
}

TEST_EVERYWHERE("bad arguments are refused", "[errors]") {
  const Refusals r(run);
  constexpr ErrorCode kCode = ErrorCode::invalid_argument;
  r.check(kCode, "csl::permute: permutation [0, 0] repeats axis 0",
          [](Executor e, auto out, auto x) { csl::permute(e, out, x, {0, 0}); });
  r.check(kCode, "csl::permute: permutation [0] must have one value per axis",
          [](Executor e, auto out, auto x) { csl::permute(e, out, x, {0}); });
  r.check(kCode, "csl::concat: axis -3 is out of range for rank 2",
          [](Executor e, auto out, auto x) { csl::concat(e, out, {x}, -3); });
  r.check(kCode, "csl::concat: there is no input",
          [](Executor e, auto out, auto /*x*/) { csl::concat(e, out, {}, 0); });
  r.check(kCode, "csl::slice: the step on axis 1 is 0",
          [](Executor e, auto out, auto x) { csl::slice(e, out, x, {0, 0}, {4, 6}, {1, 0}); });
  r.check(kCode, "crop more than shape [4, 6] holds",
          [](Executor e, auto out, auto x) { csl::pad(e, out, x, {-5, 0}, {0, 0}); });
  r.check(kCode, "has no element to pad with", [](Executor e, auto out, auto x) {
    csl::pad(e, out, x.sliced(0, 0, 0), {4, 0}, {0, 0}, csl::PadMode::edge);
  });
  r.check(kCode, "csl::relu: the input (shape [6], strides [1]) is a null pointer",
          [](Executor e, auto out, auto /*x*/) {
            csl::relu(e, out, AnyView(nullptr, DType::f32, {6}));
          });
  r.check(kCode, "csl::fill: the output is not aligned", [](Executor e, auto out, auto /*x*/) {
    csl::fill(e, AnySpan(static_cast<char*>(out.data()) + 2, DType::f32, {3}), 1);
  });
}

TEST_EVERYWHERE("wrong dtypes are refused", "[errors]") {
  const Refusals r(run);
  r.check(ErrorCode::dtype_mismatch, "csl::mul: input 1 is f16 but the output is f32",
          [](Executor e, auto out, auto x) { csl::mul(e, out, x, retyped(x, DType::f16)); });
  r.check(ErrorCode::dtype_mismatch, "csl::copy: the input is i32 but the output is f32",
          [](Executor e, auto out, auto x) { csl::copy(e, out, retyped(x, DType::i32)); });
  r.check(ErrorCode::unsupported, "csl::tanh: no kernel for i32; it takes f16 bf16 f32 f64",
          [](Executor e, auto out, auto x) {
            csl::tanh(e, retyped(out, DType::i32), retyped(x, DType::i32));
          });
}

TEST_EVERYWHERE("overlapping operands are refused", "[errors]") {
  const Refusals r(run);
  constexpr ErrorCode kCode = ErrorCode::overlap;
  r.check(kCode, "overlaps input 1", [](Executor e, auto out, auto /*x*/) {
    const AnySpan square = out.sliced(1, 0, 4);
    csl::add(e, square, square, square.transposed());
  });
  r.check(kCode, "overlaps the input", [](Executor e, auto out, auto /*x*/) {
    csl::copy(e, out.sliced(1, 1), out.sliced(1, 0, 5));
  });
  r.check(kCode, "overlaps input 1",
          [](Executor e, auto out, auto x) { csl::add(e, out, x, out.sliced(0, 0, 1)); });
  r.check(kCode, "overlaps the input",
          [](Executor e, auto out, auto /*x*/) { csl::convert(e, retyped(out, DType::f16), out); });
  r.check(kCode, "the output (shape [4, 6], strides [0, 1]) overlaps itself",
          [](Executor e, auto out, auto x) {
            csl::relu(e, out.sliced(0, 0, 1).broadcast_to({4, 6}), x);
          });
  r.check(kCode, "overlaps input 1", [](Executor e, auto out, auto x) {
    csl::concat(e, out, {x.sliced(0, 2), out.sliced(0, 2)}, 0);
  });
  r.check(kCode, "overlaps output 0", [](Executor e, auto out, auto x) {
    csl::split(e, {out.sliced(0, 0, 2), out.sliced(0, 1, 3)}, x, 0);
  });
}

TEST_EVERYWHERE("disjoint views that interleave are accepted", "[errors]") {
  const Specimen rows = Specimen::of(run, DType::f16, {{2, 4}}, {-1, 2, 9, 9, 3, -4, 9, 9});
  run([&](Executor e) { csl::relu(e, rows.span().sliced(1, 2), rows.span().sliced(1, 0, 2)); });
  CHECK(rows.values() == std::vector<double>{-1, 2, 0, 2, 3, -4, 3, 0});
}

TEST_CASE("a stale CUDA error is neither reported nor cleared", "[errors][gpu]") {
  const Runner run(Mode::gpu);
  const Specimen out(run, DType::u8, {{3}});
  REQUIRE(cudaSetDevice(-1) == cudaErrorInvalidDevice);
  run([&](Executor e) { csl::fill(e, out, 7); });
  CHECK(csl::capabilities().has_code());
  CHECK(cudaGetLastError() == cudaErrorInvalidDevice);
  CHECK(out.elements() == Elements{7, 7, 7});
}

}  // namespace test

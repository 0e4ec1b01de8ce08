// The row ops on several dtypes at once, and on integers and bools.

#include <catch2/generators/catch_generators.hpp>

#include "support/errors.hpp"
#include "support/expect.hpp"
#include "support/rows.hpp"

namespace test {
namespace {

using csl::Executor;
using oracle::RowKind;
using Reduce = void (*)(Executor, const csl::AnySpan&, const csl::AnyView&, const csl::Dims&,
                        const csl::AnySpan&);

double reduced(const Runner& run, Reduce reduce, DType dtype, const Specimen& x) {
  const Specimen out(run, dtype, {{}});
  run([&](Executor e) { reduce(e, out, x, {}, {}); });
  return numbers(out)[0];
}

}  // namespace

TEST_EVERYWHERE("softmax, norms and sums take f16 to f32, with bf16 weights", "[rows]") {
  const Shape shape{3, 8, GENERATE(5, 64)};
  RandomLayouts random(1);
  const RandomInput x(run, random, DType::f16, {shape});
  const RandomInput weight(run, random, DType::bf16, {{shape[2]}});
  const RandomInput channels(run, random, DType::bf16, {{8}});
  const Specimen out(run, DType::f32, {shape});
  const auto check = [&](const Specimen& result, const oracle::RowOp& op,
                         const oracle::Doubles& weights, const oracle::Doubles& biases) {
    CAPTURE(op.kind);
    const auto spread = [&](const oracle::Doubles& view) {
      return view.empty() ? view : op.spread(view, shape);
    };
    require_near(result, DType::f32,
                 op.expect(spread(x.doubles()), spread(weights), spread(biases)));
  };
  run([&](Executor e) { csl::softmax(e, out, x.specimen, 1); });
  check(out, {RowKind::softmax, {1}}, {}, {});
  run([&](Executor e) { csl::log_softmax(e, out, x.specimen); });
  check(out, {RowKind::log_softmax, {2}}, {}, {});
  run([&](Executor e) { csl::rms_norm(e, out, x.specimen, weight.specimen, 0.5, 1); });
  check(out, {RowKind::rms_norm, {1, 2}, 1, 0.5}, weight.doubles(), {});
  run([&](Executor e) { csl::layer_norm(e, out, x.specimen, weight.specimen, weight.specimen); });
  check(out, {RowKind::layer_norm, {2}, 1, 1e-5}, weight.doubles(), weight.doubles());
  run([&](Executor e) { csl::group_norm(e, out, x.specimen, 2, channels.specimen, {}); });
  check(out, {RowKind::group_norm, {2, 3}, 2, 1e-5}, channels.doubles(), {});
  const Specimen sums(run, DType::f32, {{8}});
  run([&](Executor e) { csl::reduce_sum(e, sums, x.specimen, {0, 2}); });
  check(sums, {RowKind::reduce_sum, {0, 2}}, {}, {});
}

TEST_EVERYWHERE("an f32 residual keeps what f16 would round away", "[rows]") {
  const Specimen x = Specimen::of(run, DType::f16, {{1, 2}}, {1, -1});
  const Specimen hidden = Specimen::of(run, DType::f32, {{1, 2}}, {4096, -4096});
  const Specimen weight = Specimen::of(run, DType::f32, {{2}}, {2, 3});
  const Specimen out(run, DType::f16, {{1, 2}});
  run([&](Executor e) { csl::add_rms_norm(e, out, hidden, x, hidden, weight); });
  CHECK(hidden.values() == Values{4097, -4097});
  CHECK(out.values() == Values{2, -3});
}

TEST_EVERYWHERE("reductions take integers and bools", "[rows]") {
  const Specimen bytes(run, DType::u8, {{3}}, {200, 100, 7});
  CHECK(reduced(run, csl::reduce_sum, DType::u8, bytes) == 307 % 256);
  CHECK(reduced(run, csl::reduce_sum, DType::i64, bytes) == 307);
  CHECK(reduced(run, csl::reduce_mean, DType::u8, bytes) == 102);
  CHECK(reduced(run, csl::reduce_min, DType::u8, bytes) == 7);
  CHECK(reduced(run, csl::reduce_prod, DType::i32, bytes) == 140000);
  CHECK(reduced(run, csl::reduce_sum_square, DType::f32, bytes) == 50049);
  CHECK(reduced(run, csl::reduce_log_sum_exp, DType::f32, bytes) == 200);
  const Specimen flags(run, DType::boolean, {{3}}, {1, 0, 1});
  CHECK(reduced(run, csl::reduce_sum, DType::i32, flags) == 2);
  CHECK(reduced(run, csl::reduce_max, DType::boolean, flags) == 1);
  CHECK(reduced(run, csl::reduce_min, DType::boolean, flags) == 0);

  const auto of_nothing = [&](Reduce reduce, DType dtype) {
    return reduced(run, reduce, dtype, Specimen(run, dtype, {{0}}));
  };
  CHECK(of_nothing(csl::reduce_max, DType::i32) == INT32_MIN);
  CHECK(of_nothing(csl::reduce_max, DType::boolean) == 0);
  CHECK(of_nothing(csl::reduce_min, DType::boolean) == 1);
  CHECK(of_nothing(csl::reduce_prod, DType::i64) == 1);
  CHECK(of_nothing(csl::reduce_log_sum_exp, DType::f16) == -kInf);
}

TEST_EVERYWHERE("dequantize takes i32", "[quantize]") {
  const Specimen x(run, DType::i32, {{2, 2}}, {100000, 3, 70000, 1});
  const Specimen scales = Specimen::of(run, DType::f32, {{2}}, {0.5, 4});
  const Specimen zero_points(run, DType::i32, {{2}}, {10, 2});
  const Specimen out(run, DType::f32, {{2, 2}});
  check_error(csl::ErrorCode::dtype_mismatch, "dequantize: the zero point is f32",
              [&] { csl::dequantize(run.executor(), out, x, scales, scales); });
  run([&](Executor e) { csl::dequantize(e, out, x, 0.25, 1); });
  CHECK(out.values() == Values{24999.75, 0.5, 17499.75, 0});
  run([&](Executor e) { csl::dequantize(e, out, x, scales, 0); });
  CHECK(out.values() == Values{50000, 1.5, 280000, 4});
  run([&](Executor e) { csl::dequantize(e, out, x, scales, zero_points); });
  CHECK(out.values() == Values{49995, 4, 34995, -4});
}

}  // namespace test

// Softmax, the norms and the reductions: known values, special values, long rows and bad calls.

#include <catch2/generators/catch_generators.hpp>

#include "csl/engine/core/operand.hpp"
#include "support/errors.hpp"
#include "support/rows.hpp"

namespace test {
namespace {

using csl::ErrorCode;
using csl::Executor;
using csl::Kernel;
using oracle::RowKind;
using oracle::RowOp;

std::vector<csl::Launch> launches(const RowOp& op, const csl::Dims& shape, bool has_scratch) {
  const auto at = [](std::uintptr_t place) { return csl::detail::pointer_to(place << 40); };
  csl::DryRun plan;
  op.call(plan,
          {{at(1), DType::f16, op.output_shape(shape)},
           {},
           has_scratch ? csl::AnySpan(at(2), DType::u8, {csl::kScratchBytes}) : csl::AnySpan(),
           {at(3), DType::f16, shape},
           {},
           {},
           {}});
  return plan.launches;
}

}  // namespace

TEST_EVERYWHERE("row ops give the values worked out by hand", "[rows]") {
  const Values x{1, 2, 3, 6, 0, -3};
  const auto of = [&](RowKind kind, const csl::Dims& axes) {
    return checked(run, {kind, axes}, DType::f16, {2, 3}, x);
  };
  CHECK(of(RowKind::reduce_sum, {1}) == Values{6, 3});
  CHECK(of(RowKind::reduce_mean, {0, 1}) == Values{1.5});
  CHECK(of(RowKind::reduce_min, {0}) == Values{1, 0, -3});
  CHECK(of(RowKind::argmax, {0, 1}) == Values{3});
  CHECK(of(RowKind::softmax, {1})[2] == rounded(DType::f16, 0.66524));
  CHECK(of(RowKind::log_softmax, {1})[0] == rounded(DType::f16, -2.40761));
  CHECK(of(RowKind::layer_norm, {1})[0] == rounded(DType::f16, -1.22474));
  CHECK(of(RowKind::rms_norm, {1})[3] == rounded(DType::f16, 1.54919));
  CHECK(of(RowKind::l1_normalize, {1})[2] == 0.5);
  CHECK(of(RowKind::l2_normalize, {0})[2] == rounded(DType::f16, 0.70711));
}

TEST_EVERYWHERE("softmax of large logits and of masks", "[rows]") {
  const DType dtype = GENERATE(DType::f16, DType::bf16, DType::f32, DType::f64);
  const std::int64_t length = GENERATE(3, 21, 197, 4096, 40001);
  const double large = dtype == DType::f16 ? 60000 : 1e30;
  Values x = noise(5 * length, 0, 4);
  x[1] = x[length - 1] = large;
  x[0] = -large;
  std::fill_n(&x[length], length - 1, -kInf);
  std::fill_n(&x[2 * length], length, -kInf);
  x[3 * length + 2] = kNan;
  x[4 * length + 1] = kInf;
  const Values y = checked(run, {RowKind::softmax, {1}}, dtype, {5, length}, x);
  CHECK(Values{y[0], y[1], y[length], y[2 * length - 1]} == Values{0, 0.5, 0, 1});
  CHECK(std::all_of(y.begin() + 2 * length, y.end(), [](double p) { return std::isnan(p); }));
  const Values logs = checked(run, {RowKind::log_softmax, {1}}, dtype, {5, length}, x);
  CHECK(Values{logs[length], logs[2 * length - 1]} == Values{-kInf, 0});
}

TEST_EVERYWHERE("the log of a likely class keeps its digits", "[rows]") {
  const auto [dtype, margin] = GENERATE(std::pair(DType::f16, 16), std::pair(DType::bf16, 40),
                                        std::pair(DType::f32, 40), std::pair(DType::f64, 80));
  const std::int64_t length = GENERATE(3, 197, 4096, 40001);
  Values x(2 * length, -margin);
  x[1] = x[length] = x[2 * length - 1] = 0;
  const Values logs = checked(run, {RowKind::log_softmax, {1}}, dtype, {2, length}, x);
  CHECK(logs[1] < 0);
  CHECK(logs[length] == logs[2 * length - 1]);
}

TEST_EVERYWHERE("variance does not cancel far from zero", "[rows]") {
  const std::int64_t length = GENERATE(7, 768, 1023, 50000);
  const Values y = checked(run, {RowKind::layer_norm, {1}}, DType::f32, {2, length},
                           noise(2 * length, 10000, 0.1));
  CHECK(*std::ranges::max_element(y) > 1);
  checked(run, {RowKind::mean_variance_norm, {0}}, DType::f32, {length, 2},
          noise(2 * length, 10000, 0.1));
  CHECK(checked(run, {RowKind::layer_norm, {0}}, DType::f16, {length}, Values(length, 1001)) ==
        Values(length, 0));

  Values outlier = noise(length, 0, 1);
  outlier[0] = 30000;
  checked(run, {RowKind::layer_norm, {0}}, DType::f16, {length}, outlier);
}

TEST_EVERYWHERE("16-bit rows add up in float", "[rows]") {
  CHECK(checked(run, {RowKind::reduce_mean, {0}}, DType::f16, {5000}, Values(5000, 60000)) ==
        Values{60000});
  CHECK(checked(run, {RowKind::reduce_sum, {0}}, DType::bf16, {4096}, Values(4096, 1)) ==
        Values{4096});
  CHECK(checked(run, {RowKind::rms_norm, {0}}, DType::f16, {64}, Values(64, 60000)) ==
        Values(64, 1));
  CHECK(checked(run, {RowKind::l2_normalize, {0}}, DType::f16, {5}, Values(5, 0)) == Values(5, 0));
}

TEST_EVERYWHERE("extremes take the first NaN, or else the first among ties", "[rows]") {
  const DType dtype = GENERATE(DType::f16, DType::bf16, DType::f32, DType::f64);
  const std::int64_t length = GENERATE(5, 77, 4096, 70001);
  Values x(3 * length, -kInf);
  x[length + 2] = x[2 * length - 1] = 3;
  x[2 * length + 1] = kInf;
  x[2 * length + 3] = x[3 * length - 1] = kNan;
  CHECK(checked(run, {RowKind::argmax, {1}}, dtype, {3, length}, x) == Values{0, 2, 3});
  CHECK(checked(run, {RowKind::argmin, {1}}, dtype, {3, length}, x) == Values{0, 0, 3});
  CHECK(std::isnan(checked(run, {RowKind::reduce_max, {1}}, dtype, {3, length}, x)[2]));
  CHECK(std::isnan(checked(run, {RowKind::reduce_min, {1}}, dtype, {3, length}, x)[2]));
}

TEST_EVERYWHERE("long rows, with scratch memory and without, give the same bits each time",
                "[rows][layouts]") {
  const RowOp op = GENERATE(RowOp{RowKind::softmax, {1}}, RowOp{RowKind::softmax, {0}},
                            RowOp{RowKind::layer_norm, {0, 1}}, RowOp{RowKind::reduce_sum, {0, 1}},
                            RowOp{RowKind::argmax, {0}});
  const Shape shape = op.axes == csl::Dims{1} ? Shape{2, 250000} : Shape{9001, 37};
  const Runner limited =
      run.as(with_shared_bytes(kDevices[GENERATE(0, 3)].limits, GENERATE(1 << 20, 1 << 11)));
  const Specimen scratch(run, DType::u8, {{GENERATE(0, 1 << 18)}});
  const Values x = noise(shape[0] * shape[1], 0, 4);
  const Values first = checked(limited, op, DType::f32, shape, x, scratch);
  const bool is_the_same_again = checked(limited, op, DType::f32, shape, x, scratch) == first;
  CHECK(is_the_same_again);
}

TEST_EVERYWHERE("a block loads one long run after another", "[rows][layouts]") {
  // Each is a TMA copy on Hopper, so this is what racecheck needs to see the barrier's phases.
  const Runner whole = run.as(with_shared_bytes(kDevices[3].limits, 32 << 10));
  CHECK(checked(whole, {RowKind::reduce_sum, {0}}, DType::f32, {512000}, Values(512000, 1)) ==
        Values{512000});
}

TEST_EVERYWHERE("norms in place", "[rows]") {
  const Shape shape{3, GENERATE(6, 768, 1001, 70000)};
  const Runner limited =
      run.as(with_shared_bytes(kDevices[GENERATE(0, 3)].limits, GENERATE(1 << 20, 1 << 11)));
  const Specimen x = Specimen::of(run, DType::f16, {shape}, noise(3 * shape[1], 0, 4));
  const Specimen residual = Specimen::of(run, DType::f16, {shape}, noise(3 * shape[1], 1, 2));
  const Specimen sum(run, DType::f16, {shape});
  limited([&](Executor e) {
    csl::add(e, sum, x, residual);
    csl::add_rms_norm(e, x, residual, x, residual, {});
  });
  require_equal(residual.elements(), sum.elements());
  const Values sums = sum.values();
  require_near(x, DType::f16, RowOp{RowKind::rms_norm, {1}}.expect({sums.data(), shape}, {}, {}));

  limited([&](Executor e) { csl::softmax(e, sum, sum, 0); });
  require_near(sum, DType::f16, RowOp{RowKind::softmax, {0}}.expect({sums.data(), shape}, {}, {}));
}

TEST_EVERYWHERE("instance norm, global pooling and dropped axes", "[rows]") {
  const Shape shape{2, 3, 4, 5};
  const Specimen x = Specimen::of(run, DType::f32, {shape}, noise(120, 0, 4));
  const Values values = x.values();
  const oracle::Doubles doubles(values.data(), shape);
  const Specimen out(run, DType::f32, {shape});
  const Specimen means(run, DType::f32, {{2, 3}});
  const Specimen maxima(run, DType::f32, {{2, 3, 1, 1}});
  const Specimen total(run, DType::f32, {{}});
  const Specimen places(run, DType::i32, {{3, 4}});
  run([&](Executor e) {
    csl::instance_norm(e, out, x, {}, {});
    csl::global_avg_pool(e, means, x);
    csl::global_max_pool(e, maxima, x);
    csl::reduce_sum(e, total, x);
    csl::argmin(e, places, x, {-1, 0});
  });
  require_near(out, DType::f32, RowOp{RowKind::layer_norm, {2, 3}}.expect(doubles, {}, {}));
  require_near(means, DType::f32, RowOp{RowKind::reduce_mean, {2, 3}}.expect(doubles, {}, {}));
  require_near(maxima, DType::f32, RowOp{RowKind::reduce_max, {2, 3}}.expect(doubles, {}, {}));
  require_near(total, DType::f32, RowOp{RowKind::reduce_sum, {0, 1, 2, 3}}.expect(doubles, {}, {}));
  require_near(places, DType::f32, RowOp{RowKind::argmin, {0, 3}}.expect(doubles, {}, {}));
}

TEST_EVERYWHERE("group_norm of aligned planes", "[rows][layouts]") {
  RandomLayouts random(Catch::getSeed());
  const Shape shape{2, 6, GENERATE(1, 9, 1500), 8};
  const RowOp op{RowKind::group_norm, {2, 3, 4}, GENERATE(1, 2, 6)};
  const DType dtype = random.pick({DType::f16, DType::f32});
  const RandomInput x(run, random, dtype, {shape});
  const RandomInput weight(run, random, dtype, random.placement({6}));
  const RandomInput bias(run, random, dtype, random.placement({6}, true));
  const Specimen out(run, dtype, {shape});
  run([&](Executor e) {
    csl::group_norm(e, out, x.specimen, op.groups, weight.specimen, bias.specimen);
  });
  require_near(out, dtype,
               op.expect(op.spread(x.doubles(), shape), op.spread(weight.doubles(), shape),
                         op.spread(bias.doubles(), shape)));
}

TEST_EVERYWHERE("reductions of nothing, and of rank 0", "[rows]") {
  const Specimen nothing(run, DType::f32, {{1, 0}});
  const Specimen out(run, DType::f32, {{4}});
  const auto part = [&](int index) { return out.span().sliced(0, index, index + 1); };
  run([&](Executor e) {
    csl::softmax(e, nothing, nothing);
    csl::reduce_sum(e, part(0), nothing, {1});
    csl::reduce_max(e, part(1), nothing, {1});
    csl::reduce_min(e, part(2), nothing, {1});
    csl::reduce_mean(e, part(3), nothing, {1});
  });
  const Values values = out.values();
  CHECK(Values(values.begin(), values.end() - 1) == Values{0, -kInf, kInf});
  CHECK(std::isnan(values[3]));

  const Specimen one = Specimen::of(run, DType::f32, {{}}, {7});
  const Specimen result(run, DType::f32, {{}});
  run([&](Executor e) { csl::reduce_mean(e, result, one); });
  CHECK(result.values() == Values{7});
}

TEST_EVERYWHERE("bad calls of row ops write nothing", "[rows][errors]") {
  const Specimen x = Specimen::of(run, DType::f32, {{4, 4}}, Values(16, 1));
  const Specimen out(run, DType::f32, {{4, 4}});
  const Specimen halves(run, DType::f16, {{4}});
  const Specimen integers(run, DType::i32, {{4, 4}});
  const csl::AnySpan row = out.span().sliced(0, 0, 1).squeezed(0);
  const csl::AnyView three = x.span().reshaped({16}).sliced(0, 0, 3);
  const Executor e = run.executor();
  check_error(ErrorCode::invalid_argument, "softmax: axis 2", [&] { csl::softmax(e, out, x, 2); });
  check_error(ErrorCode::shape_mismatch, "the output has shape [4]",
              [&] { csl::softmax(e, row, x); });
  check_error(ErrorCode::unsupported, "no kernel for i32",
              [&] { csl::softmax(e, integers, integers); });
  check_error(ErrorCode::overlap, "overlaps the input",
              [&] { csl::softmax(e, out, out.span().transposed()); });
  check_error(ErrorCode::overlap, "scratch memory", [&] { csl::softmax(e, out, x, 0, row); });
  check_error(ErrorCode::invalid_argument, "not contiguous",
              [&] { csl::softmax(e, out, x, 0, integers.span().transposed()); });
  check_error(ErrorCode::unsupported, "as the weight", [&] { csl::rms_norm(e, out, x, integers); });
  check_error(ErrorCode::dtype_mismatch, "the input is f16",
              [&] { csl::l2_normalize(e, row, halves); });
  check_error(ErrorCode::shape_mismatch, "the bias has shape [3]",
              [&] { csl::layer_norm(e, out, x, {}, three); });
  check_error(ErrorCode::overlap, "overlaps the weight", [&] { csl::rms_norm(e, out, x, row); });
  check_error(ErrorCode::overlap, "the sum", [&] { csl::add_rms_norm(e, out, out, x, x, {}); });
  check_error(ErrorCode::invalid_argument, "epsilon", [&] { csl::rms_norm(e, out, x, {}, -1); });
  check_error(ErrorCode::invalid_argument, "into 3 groups",
              [&] { csl::group_norm(e, out, x, 3, {}, {}); });
  check_error(ErrorCode::shape_mismatch, "the weight has shape [3]",
              [&] { csl::group_norm(e, out, x, 2, three, {}); });
  check_error(ErrorCode::invalid_argument, "twice", [&] { csl::reduce_sum(e, row, x, {1, -1}); });
  check_error(ErrorCode::shape_mismatch, "the result has [4, 1]",
              [&] { csl::reduce_sum(e, out, x, {1}); });
  check_error(ErrorCode::dtype_mismatch, "use i64", [&] { csl::argmax(e, row, x, {1}); });
  check_error(ErrorCode::invalid_argument, "no elements",
              [&] { csl::argmax(e, integers, x.span().sliced(1, 0, 0), {1}); });
  check_error(ErrorCode::invalid_argument, "null pointer",
              [&] { csl::softmax(e, out, {nullptr, DType::f32, {4, 4}}); });
  CHECK((out.untouched() && integers.untouched()));
}

TEST_CASE("the planner gives a row a thread, a thread group, a cluster or the whole GPU",
          "[rows][planner]") {
  const RowOp softmax{RowKind::softmax, {1}};
  CHECK(launches(softmax, {1 << 20, 10}, false).at(0).kernel == Kernel::short_rows);
  CHECK(launches(softmax, {65536, 1024}, false).at(0).kernel == Kernel::register_rows);
  CHECK(launches(softmax, {65536, 1001}, false).at(0).kernel == Kernel::rows);
  const std::string long_rows = launches(softmax, {256, 250000}, false).at(0).detail;
  CHECK_THAT(long_rows, Catch::Matchers::ContainsSubstring("blocks a row") &&
                            !Catch::Matchers::ContainsSubstring("steps"));

  const RowOp sum{RowKind::reduce_sum, {0}};
  CHECK(launches(sum, {1 << 26}, false).size() == 1);
  CHECK(launches(sum, {1 << 26}, true).at(0).blocks > 1000);
  CHECK(launches({RowKind::softmax, {0}}, {1 << 26}, true).size() == 3);
}

}  // namespace test

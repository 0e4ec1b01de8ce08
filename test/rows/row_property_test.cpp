// Every row op on random shapes, axes and layouts.

#include <optional>
#include <set>

#include "oracle/row_ops.hpp"
#include "support/expect.hpp"

namespace test {
namespace {

using oracle::RowKind;
using oracle::RowOp;

RowOp draw_op(RandomLayouts& random, Shape& shape) {
  RowOp op{static_cast<RowKind>(random.between(0, std::size(oracle::kRowNames) - 1)), {}};
  if (op.kind == RowKind::group_norm) {
    op.groups = random.between(1, 5);
    shape.insert(shape.begin() + 1, op.groups * random.between(1, 4));
  }
  const auto rank = static_cast<std::int64_t>(shape.size());
  const bool is_grouped = op.kind == RowKind::group_norm;
  const std::int64_t chosen = is_grouped ? 2 : random.between(0, rank - 1);
  for (std::int64_t axis = 0; axis < rank + (is_grouped ? 1 : 0); ++axis) {
    if (axis == chosen ||
        (op.has_weight() ? axis > chosen : !op.takes_one_axis() && random.one_in(2))) {
      op.axes.push_back(axis);
    }
  }
  return op;
}

/// Sometimes values lie at the very ends of their type's range, but not where a result would
/// overflow.
double draw_unit(RandomLayouts& random, DType dtype, const RowOp& op) {
  const bool may_overflow = op.kind == RowKind::reduce_sum || op.kind <= RowKind::log_softmax;
  return may_overflow ? 1 : any_unit(random, dtype);
}

/// A random call.
class Trial {
 public:
  Trial(const Runner& run, RandomLayouts& random, std::int64_t elements)
      : run_(run),
        random_(random),
        dtype_(random.pick({DType::f16, DType::bf16, DType::f32, DType::f64})),
        shape_(random.shape(elements)),
        op_(draw_op(random, shape_)),
        placement_(random.placement(shape_, true)),
        x_(run, random, dtype_, placement_, draw_unit(random, dtype_, op_)) {}

  /// Returns its plan.
  csl::DryRun check() {
    const std::optional<RandomInput> weight = parameter(op_.has_weight());
    const std::optional<RandomInput> bias = parameter(op_.has_bias());
    const csl::Dims out_shape = op_.output_shape(shape_);
    const Specimen out(run_, op_.gives_indices() ? random_.pick({DType::i32, DType::i64}) : dtype_,
                       placed(Shape(out_shape.begin(), out_shape.end())));
    const Specimen scratch(run_, DType::u8, {{random_.pick({0, 0, 100, 20000})}, {}, 3});
    oracle::RowViews views{out, {}, scratch, x_.specimen, {}, view_of(weight), view_of(bias)};

    std::vector<double> sums = x_.values;
    std::optional<RandomInput> residual;
    std::optional<Specimen> sum;
    if (op_.adds()) {
      views.residual = residual.emplace(run_, random_, dtype_, placed(shape_)).specimen;
      for (std::size_t i = 0; i < sums.size(); ++i) {
        sums[i] = rounded(dtype_, sums[i] + residual->values[i]);
      }
      if (!random_.one_in(4)) {
        views.sum = sum.emplace(run_, dtype_, placed(shape_));
      }
    }

    const auto call = [&](csl::Executor executor) { op_.call(executor, views); };
    csl::DryRun plan = run_.plan(call);
    INFO(oracle::kRowNames[static_cast<int>(op_.kind)] << " over " << to_string(op_.axes) << " of "
                                                       << describe(views.x) << " into "
                                                       << describe(views.out) << "\n"
                                                       << to_string(plan));
    run_(call);
    require_near(out, dtype_,
                 op_.expect(op_.spread(oracle::Doubles(sums.data(), shape_), shape_),
                            doubles_of(weight), doubles_of(bias)));
    REQUIRE((!sum || sum->values() == sums));
    REQUIRE(scratch.elements().size() == static_cast<std::size_t>(scratch.span().size()));
    return plan;
  }

 private:
  /// Often as the input lies, if that is not broadcast.
  Placement placed(const Shape& shape) {
    const bool may_match =
        shape == shape_ && std::count(placement_.strides.begin(), placement_.strides.end(), 0) == 0;
    return may_match && random_.one_in(2) ? placement_ : random_.placement(shape);
  }

  std::optional<RandomInput> parameter(bool exists) {
    if (!exists || random_.one_in(5)) {
      return std::nullopt;
    }
    const Shape shape =
        op_.kind == RowKind::group_norm
            ? Shape{shape_[1]}
            : Shape(shape_.begin() + (random_.one_in(5) ? 0 : op_.axes[0]), shape_.end());
    return RandomInput(run_, random_, dtype_, random_.placement(shape, true));
  }

  static csl::AnyView view_of(const std::optional<RandomInput>& input) {
    return input ? csl::AnyView(input->specimen) : csl::AnyView();
  }

  [[nodiscard]] oracle::Doubles doubles_of(const std::optional<RandomInput>& input) const {
    return input ? op_.spread(input->doubles(), shape_) : oracle::Doubles();
  }

  const Runner& run_;
  RandomLayouts& random_;
  DType dtype_;
  Shape shape_;
  RowOp op_;
  Placement placement_;
  RandomInput x_;
};

}  // namespace

TEST_EVERYWHERE("row ops on random layouts", "[rows][layouts]") {
  RandomLayouts random(Catch::getSeed());
  std::set<csl::Kernel> kernels;
  bool reached_clusters = false;
  bool reached_steps = false;
  bool reached_scratch = false;
  for (int trial = 0; trial < (run.mode() == Mode::host ? 1500 : 600); ++trial) {
    const Device& device = device_for_trial(trial);
    const std::int64_t most_shared_bytes = 1L << random.pick({11, 11, 12, 20, 20});
    const Runner as_device = run.as(with_shared_bytes(device.limits, most_shared_bytes));
    CAPTURE(trial, device.name, most_shared_bytes);
    const std::int64_t elements =
        1L << random.between(trial % 11 == 0 ? 13 : 0, trial % 11 == 0 ? 17 : 12);
    const csl::DryRun plan = Trial(as_device, random, elements).check();
    for (const csl::Launch& launch : plan.launches) {
      kernels.insert(launch.kernel);
      reached_clusters = reached_clusters || launch.cluster_blocks > 1;
      reached_steps = reached_steps || launch.detail.contains("steps");
    }
    reached_scratch = reached_scratch || plan.launches.size() > 1;
  }
  CHECK(kernels ==
        std::set{csl::Kernel::register_rows, csl::Kernel::short_rows, csl::Kernel::rows});
  CHECK(reached_clusters ==
        (run.mode() == Mode::host || csl::device_limits(run.executor()).cluster_blocks > 1));
  CHECK(reached_steps);
  CHECK(reached_scratch);
}

}  // namespace test

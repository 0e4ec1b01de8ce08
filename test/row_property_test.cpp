// Every row op on random shapes, axes and layouts.

#include <optional>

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
        x_(run, random, dtype_, placement_) {}

  void check() {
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

    csl::DryRun plan;
    op_.call(plan, views);
    INFO(oracle::kRowNames[static_cast<int>(op_.kind)] << " over " << to_string(op_.axes) << " of "
                                                       << describe(views.x) << " into "
                                                       << describe(views.out) << "\n"
                                                       << to_string(plan));
    run_([&](csl::Executor executor) { op_.call(executor, views); });
    require_near(out, dtype_,
                 op_.expect(op_.spread(oracle::Doubles(sums.data(), shape_), shape_),
                            doubles_of(weight), doubles_of(bias)));
    REQUIRE((!sum || sum->values() == sums));
    REQUIRE(scratch.elements().size() == static_cast<std::size_t>(scratch.span().size()));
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
  for (int trial = 0; trial < 600; ++trial) {
    CAPTURE(trial);
    const BoxLimit limit(1L << random.pick({7, 9, 11, 20, 20}));
    Trial(run, random, 1L << random.between(0, trial % 20 == 0 ? 17 : 12)).check();
  }
}

}  // namespace test

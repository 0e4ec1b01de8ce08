// Softmax, the norms and the reductions. The inputs are x, then the residual, the weight and the
// bias where the op has them. The outputs are the result, then the sum, then the scratch memory.

#include "oracle/row_ops.hpp"
#include "placement.hpp"
#include "sample.hpp"

namespace bench {
namespace {

using oracle::RowKind;
using oracle::RowOp;

std::string axes_key(const RowOp& op) {
  if (op.kind == RowKind::group_norm) {
    return "groups";
  }
  return op.reduces() || op.kind == RowKind::mean_variance_norm ? "axes" : "axis";
}

RowOp describe(const Case& spec, RowKind kind) {
  RowOp op{kind, {}, spec.integer("groups", 1)};
  const int rank = spec.inputs[0].layout.rank();
  const auto resolve = [&](std::int64_t axis) {
    return csl::detail::resolve_axis(spec.op.c_str(), axis, rank);
  };
  if (axes_key(op) == "axes") {
    for (const std::int64_t axis : spec.integers("axes")) {
      op.axes.push_back(resolve(axis));
    }
    return op;
  }
  const bool is_grouped = kind == RowKind::group_norm;
  const int first = is_grouped ? 2 : resolve(spec.integer("axis", -1));
  const int last = op.takes_one_axis() ? first : rank - (is_grouped ? 0 : 1);
  for (int axis = first; axis <= last; ++axis) {
    op.axes.push_back(axis);
  }
  return op;
}

oracle::RowViews name_views(const RowOp& op, const Operands& o) {
  auto input = o.inputs.begin();
  auto output = o.outputs.begin();
  const auto next = [](auto& view, bool exists) {
    return exists ? *view++ : std::decay_t<decltype(*view)>();
  };
  return {
      next(output, true),        next(output, op.adds()), next(output, output != o.outputs.end()),
      next(input, true),         next(input, op.adds()),  next(input, op.has_weight()),
      next(input, op.has_bias())};
}

std::uint64_t verify(cudaStream_t stream, const RowOp& op, const oracle::RowViews& views) {
  op.call(stream, views);
  const csl::Dims& shape = views.x.shape();
  const csl::AnyView x = op.spread(op.adds() ? csl::AnyView(views.sum) : views.x, shape);
  std::uint64_t wrong = 0;
  if (op.adds()) {
    wrong = count_wrong(stream, {Formula::add, {}, {}}, views.sum, {views.x, views.residual});
  }
  for (const bool at_end : {false, true}) {
    Sample sample(stream, x.shape(), [&](int axis) { return op.is_reduced(axis); }, at_end);
    const auto optional = [&](const csl::AnyView& view) {
      return view.empty() ? oracle::Doubles() : sample.of(op.spread(view, shape));
    };
    const oracle::Doubles inputs = sample.of(x);
    wrong += count_wrong(op.expect(inputs, optional(views.weight), optional(views.bias)), x.dtype(),
                         sample.of(op.spread(views.out, views.out.shape())));
    if (inputs.size() == x.size()) {
      break;
    }
  }
  return wrong;
}

Workload make_row(const Case& spec, RowKind kind) {
  const RowOp op = describe(spec, kind);
  const std::vector shapes(op.adds() ? 2 : 1, op.output_shape(spec.inputs[0].layout.shape()));
  Workload work = with_outputs(spec, shapes);
  if (spec.integer("scratch", 0) != 0) {
    work.traffic = imagine_placement(work).traffic();
    work.outputs.push_back({csl::Layout(csl::Dims{csl::kScratchBytes}), 0, csl::DType::u8});
  }
  work.call = [=](csl::Executor executor, const Operands& o) {
    op.call(executor, name_views(op, o));
  };
  work.verify = [=](cudaStream_t stream, const Operands& o) {
    return verify(stream, op, name_views(op, o));
  };
  return work;
}

}  // namespace

Recipes row_recipes() {
  Recipes recipes;
  for (std::size_t number = 0; number < std::size(oracle::kRowNames); ++number) {
    const RowOp op{static_cast<RowKind>(number), {}};
    const int inputs =
        1 + (op.adds() ? 1 : 0) + (op.has_weight() ? 1 : 0) + (op.has_bias() ? 1 : 0);
    recipes[oracle::kRowNames[number]] = {
        inputs, {axes_key(op), "scratch", "layout"}, [op](const Case& spec) {
          return make_row(spec, op.kind);
        }};
  }
  return recipes;
}

}  // namespace bench

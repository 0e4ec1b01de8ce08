// Pooling, resizing and LRN. A second output is max_pool's indices.

#include "oracle/window_ops.hpp"
#include "sample.hpp"
#include "workload.hpp"

namespace bench {
namespace {

using oracle::WindowKind;
using oracle::WindowOp;

/// One number for both axes, or two.
csl::PoolWindow::Pair read_pair(const Case& spec, const std::string& key,
                                std::optional<int> fallback = {}) {
  const auto values = fallback && !spec.options.contains(key) ? std::vector<std::int64_t>{*fallback}
                                                              : spec.integers(key);
  if (values.size() > 2) {
    throw std::runtime_error(key + "= takes one number or two");
  }
  return {values.front(), values.back()};
}

void call(csl::Executor executor, const WindowOp& op, const Operands& o) {
  op.call(executor, o.outputs[0], o.outputs.size() > 1 ? &o.outputs[1] : nullptr, o.inputs[0]);
}

std::uint64_t verify(cudaStream_t stream, const WindowOp& op, const Operands& o) {
  call(stream, op, o);
  const csl::AnyView& x = o.inputs[0];
  std::uint64_t wrong = 0;
  for (const bool at_end : {false, true}) {
    Sample sample(
        stream, x.shape(), [&](int axis) { return op.slides_along(axis, x.rank()); }, at_end);
    const oracle::Doubles inputs = sample.of(x);
    // Indices count from the start of x, so only the first sample's are its own.
    for (std::size_t output = 0; output < (at_end ? 1 : o.outputs.size()); ++output) {
      const oracle::Doubles results = sample.of(o.outputs[output]);
      wrong += count_wrong(op.expect(inputs, results.shape(), output == 1), x.dtype(), results);
    }
  }
  return wrong;
}

Workload make_window(const Case& spec, WindowKind kind) {
  WindowOp op{kind};
  csl::Dims shape = spec.inputs[0].layout.shape();
  if (shape.size() < 2) {
    throw std::runtime_error(spec.op + " needs two axes");
  }
  if (op.pools()) {
    const auto pad = read_pair(spec, "pad", 0);
    op.window = {read_pair(spec, "size"), read_pair(spec, "stride", 1), pad, pad,
                 read_pair(spec, "dilation", 1)};
    shape = csl::pooled_shape(shape, op.window);
  } else if (kind == WindowKind::lrn) {
    op.window.size[0] = spec.integer("size");
  } else {
    const auto size = read_pair(spec, "size");
    shape[shape.size() - 2] = size[0];
    shape[shape.size() - 1] = size[1];
  }
  Workload work = with_outputs(spec, {shape});
  if (spec.options.contains("indices")) {
    work.outputs.push_back({work.outputs[0].layout, 0, spec.dtype("indices", {})});
  }
  work.call = [=](csl::Executor executor, const Operands& o) { call(executor, op, o); };
  work.verify = [=](cudaStream_t stream, const Operands& o) { return verify(stream, op, o); };
  return work;
}

}  // namespace

Recipes window_recipes() {
  Recipes recipes;
  for (std::size_t number = 0; number < std::size(oracle::kWindowNames); ++number) {
    const WindowOp op{static_cast<WindowKind>(number)};
    Recipe& recipe = recipes[oracle::kWindowNames[number]];
    recipe = {1, {"size", "layout"}, [op](const Case& spec) { return make_window(spec, op.kind); }};
    if (op.pools()) {
      recipe.keys.insert(recipe.keys.end(), {"stride", "pad", "dilation"});
    }
  }
  recipes["max_pool"].keys.emplace_back("indices");
  return recipes;
}

}  // namespace bench

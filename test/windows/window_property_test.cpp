// Every window op on random shapes, windows and layouts.

#include <optional>
#include <set>
#include <string>

#include "oracle/window_ops.hpp"
#include "support/expect.hpp"

namespace test {
namespace {

using oracle::WindowKind;
using oracle::WindowOp;

/// Returns the output's shape.
Shape draw_window(RandomLayouts& random, WindowOp& op, const Shape& shape) {
  csl::PoolWindow& window = op.window;
  Shape out = shape;
  for (int side = 0; side < 2; ++side) {
    const std::int64_t extent = shape[shape.size() - 2 + side];
    window.size[side] =
        side == 1 && random.one_in(2) ? window.size[0] : random.pick({1, 2, 2, 3, 3, 4, 5, 5, 9});
    window.stride[side] = random.pick({1, 1, 1, 2, 2, 3, 7});
    window.dilation[side] = random.one_in(6) ? random.between(2, 3) : 1;
    const std::int64_t span = (window.size[side] - 1) * window.dilation[side] + 1;
    window.pad_before[side] = random.between(0, span - 1);
    window.pad_after[side] =
        std::max(random.between(0, span / 2), span - extent - window.pad_before[side]);
    out[shape.size() - 2 + side] =
        random.one_in(2) ? extent * random.between(1, 3) : random.between(1, 2 * extent);
  }
  window.ceil_mode = random.one_in(3);
  op.counts_padding = random.one_in(2);
  op.resize = {static_cast<csl::ResizeCoordinates>(random.between(0, 4)),
               static_cast<csl::NearestRounding>(random.between(0, 3))};
  if (op.pools()) {
    const csl::Dims pooled = csl::pooled_shape(shape, window);
    return {pooled.begin(), pooled.end()};
  }
  return op.kind == WindowKind::lrn ? shape : out;
}

/// The axis that is to be fastest, and aligned, or else -1 for any layout.
Placement place(RandomLayouts& random, const Shape& shape, int fastest,
                bool may_broadcast = false) {
  if (fastest < 0) {
    return random.placement(shape, may_broadcast);
  }
  Shape others = shape;
  others[fastest] = 1;
  const csl::Dims dense = csl::Layout(others).strides();
  Shape strides(shape.size());
  for (int axis = 0; axis < dense.size(); ++axis) {
    strides[axis] = axis == fastest ? 1 : dense[axis] * shape[fastest];
  }
  return {shape, strides};
}

/// Returns its one launch.
csl::Launch check_random_call(const Runner& run, RandomLayouts& random, std::int64_t elements) {
  WindowOp op{static_cast<WindowKind>(random.between(0, std::size(oracle::kWindowNames) - 1))};
  const DType dtype = op.kind == WindowKind::resize_nearest && random.one_in(4)
                          ? DType::e4m3
                          : random.pick({DType::f16, DType::bf16, DType::f32, DType::f64});
  Shape shape = random.shape(elements);
  const int fastest = shape.size() > 1 && random.one_in(3) ? 0 : -1;
  shape.insert(shape.begin(), fastest < 0 ? random.between(1, 5) : random.pick({3, 16, 48}));
  const Shape out_shape = draw_window(random, op, shape);

  const RandomInput x(run, random, dtype, place(random, shape, fastest, true),
                      any_unit(random, dtype));
  const Specimen out(run, dtype, place(random, out_shape, fastest));
  std::optional<Specimen> indices;
  if (op.kind == WindowKind::max_pool && random.one_in(2)) {
    indices.emplace(run, random.pick({DType::i32, DType::i64}), random.placement(out_shape));
  }
  const auto call = [&](csl::Executor executor) {
    op.call(executor, out, indices ? &indices->span() : nullptr, x.specimen);
  };
  const csl::DryRun plan = run.plan(call);
  INFO(oracle::kWindowNames[static_cast<int>(op.kind)] << " of " << describe(x.specimen) << " into "
                                                       << describe(out) << "\n"
                                                       << to_string(plan));
  run(call);
  require_near(out, dtype, op.expect(x.doubles(), out_shape));
  if (indices) {
    require_near(*indices, dtype, op.expect(x.doubles(), out_shape, true));
  }
  return plan.launches.at(0);
}

}  // namespace

TEST_EVERYWHERE("window ops on random layouts", "[windows][layouts]") {
  RandomLayouts random(Catch::getSeed());
  std::set<csl::Kernel> kernels;
  std::string plans;
  for (int trial = 0; trial < (run.mode() == Mode::host ? 900 : 500); ++trial) {
    const Device& device = device_for_trial(trial);
    const std::int64_t most_shared_bytes = 1L << random.pick({11, 11, 12, 20, 20});
    const csl::DeviceLimits limits = with_shared_bytes(device.limits, most_shared_bytes);
    CAPTURE(trial, device.name, most_shared_bytes);
    const csl::Launch launch =
        check_random_call(run.as(trial % 7 == 0 ? limits : with_few_threads(limits)), random,
                          1L << random.between(0, trial % 11 == 0 ? 11 : 8));
    kernels.insert(launch.kernel);
    plans += launch.detail;
  }
  CHECK(kernels == std::set{csl::Kernel::rows, csl::Kernel::windows});
  for (const char* column : {"packed lanes", "spread lanes", "wide lanes", "direct lanes"}) {
    CAPTURE(column);
    const bool was_reached = plans.contains(column);
    CHECK(was_reached);
  }
}

}  // namespace test

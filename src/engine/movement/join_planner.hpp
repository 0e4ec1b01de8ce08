#pragma once

// Makes the JoinPlan of a concat or split, and holds two of the tests by which join.cuh chooses a
// kernel: whether a part needs a copy of its own, and whether the runs kernel applies.

#include <cstdint>
#include <cstdlib>

#include "engine/movement/join_geometry.hpp"
#include "engine/movement/join_plan.hpp"
#include "engine/movement/run_plan.hpp"

namespace csl::detail {

/// A window of the whole that spans the joined axis. for_each_piece() splits a large call into
/// these.
struct JoinWindow {
  Dims offsets;
  Dims shape;
  Dims strides;
  int joined_axis;

  [[nodiscard]] std::int64_t extent(int axis) const { return shape[axis]; }

  /// The slowest axis, if a walk cannot count the window. The joined axis is never split: if it is
  /// the slowest, each part stands_alone().
  [[nodiscard]] int axis_to_split() const {
    const Layout layout(shape, strides);
    const int slowest = *(memory_order(layout).end() - 1);
    return layout.size() > kMaxWalkElements && slowest != joined_axis ? slowest : -1;
  }

  [[nodiscard]] JoinWindow piece(int axis, std::int64_t start, std::int64_t length) const {
    JoinWindow window = *this;
    window.offsets[axis] += start;
    window.shape[axis] = length;
    return window;
  }
};

/// Whether a part should be copied by the elementwise engine, in a launch of its own. It must be if
/// the whole's element count or a stride is too large for a JoinPlan's 32 bits. It is also better
/// so if the part is large and transposed relative to the whole.
inline bool stands_alone(const AnyView& whole, const AnyView& part) {
  const std::int64_t stride_limit = (std::int64_t{1} << 31) / whole.element_size();
  if (whole.size() > kMaxWalkElements) {
    return true;
  }
  // The part's extent and stride on the whole's fastest axis, skipping axes where the part's extent
  // is 1. The part is transposed if it has a smaller stride, other than 0, on a slower axis.
  std::int64_t fastest_extent = 0;
  std::int64_t fastest_stride = 0;
  bool transposed = false;
  for (const int axis : memory_order(whole.layout())) {
    const std::int64_t stride = std::abs(broadcast_stride(part.layout(), axis, part.rank()));
    if (greater(stride, std::abs(whole.strides()[axis])) >= stride_limit) {
      return true;
    }
    if (fastest_extent <= 1) {
      fastest_extent = part.shape()[axis];
      fastest_stride = stride;
    } else {
      transposed = transposed || (stride != 0 && stride < fastest_stride);
    }
  }
  return transposed && fastest_extent * part.element_size() >= kSectorBytes &&
         part.size() * part.element_size() >= tuning::kLoneTransposedBytes;
}

/// Whether all tensors are contiguous along the fastest axis, in runs that on average are long
/// enough for the runs kernel.
template <class Any>
bool has_long_runs(const JoinGeometry<Any>& geometry) {
  const std::int64_t size = geometry.element_size();
  bool dense = geometry.stride(geometry.whole(), 0) == size;
  geometry.for_each_part(
      [&](const AnyView& part) { dense = dense && geometry.stride(part, 0) == size; });
  const std::int64_t runs = geometry.joined_axis() == 0 ? geometry.parts() : 1;
  return dense && suits_runs(size, geometry.extent(0) * size / runs);
}

/// Fills in `plan`, and chooses the axis to walk along.
template <class Any, Kernel Direction, class Table>
void plan_join(const JoinGeometry<Any>& geometry, const DeviceLimits& limits,
               JoinPlan<Direction, Table>& plan) {
  const AnyView& whole = geometry.whole();
  const int joined = geometry.joined_axis();
  const std::int64_t size = geometry.element_size();
  geometry.fill(plan.table);

  std::int64_t widest_strides[kMaxRank] = {};
  // A power of two that divides the width of every part.
  std::int64_t width_alignment = kLineBytes;
  const auto examine = [&](const AnyView& view) {
    width_alignment = alignment_of(geometry.width(view), width_alignment);
    for (int a = 0; a < geometry.rank(); ++a) {
      widest_strides[a] = greater(widest_strides[a], std::abs(geometry.stride(view, a)));
    }
  };
  examine(whole);
  geometry.for_each_part(examine);

  WalkChooser chooser(whole.size() * whole.element_size() / size, size);
  // The products of the extents so far that are faster, and slower, than the joined axis.
  std::int64_t inner = 1;
  std::int64_t rows = 1;
  for (int a = 0; a < geometry.rank(); ++a) {
    const std::int64_t extent = geometry.extent(a);
    const bool part_by_part = Direction == Kernel::split && a > joined;
    chooser.offer(extent, a == joined ? extent / plan.table.parts : extent, widest_strides[a],
                  part_by_part ? rows * width_alignment * inner * size : 0);
    inner *= a < joined ? extent : 1;
    rows *= a > joined ? extent : 1;
    plan.axes[a] = {FastDivisor(u32(extent)), static_cast<std::int32_t>(geometry.stride(whole, a))};
  }
  plan.whole = operand_of(whole).address;
  plan.rank = geometry.rank();
  plan.joined_axis = joined;
  plan.inner = FastDivisor(u32(inner));
  plan.part_by_part = Direction == Kernel::split && chooser.axis() > joined;
  plan.rows_per_period =
      u32(plan.part_by_part ? chooser.period() / (inner * geometry.extent(joined)) : 1);
  plan.period = FastDivisor(u32(chooser.period()));
  plan.period_per_position = FastDivisor(u32(plan.rows_per_period * inner));
  plan.element_size = u32(size);
  plan.walk =
      chooser.walk(limits, Direction == Kernel::concat ? misalignment_of(plan.whole, size) : 0,
                   plan.part_by_part ? chooser.period() : 0,
                   plan.table.parts > tuning::kQuicklySearchedParts ? 2 : 1);
}

}  // namespace csl::detail

#pragma once

#include <cstdint>
#include <cstdlib>
#include <string>

#include "csl/engine/plan/geometry.hpp"
#include "csl/engine/plan/walk.hpp"
#include "csl/runtime/dry_run.hpp"
#include "csl/values/pad_mode.hpp"

namespace csl::detail {

/// An axis of the output, whose index `before` is the input's index 0. Strides are in bytes.
struct PadAxis {
  std::int64_t extent;
  std::int64_t before;
  std::int64_t input_extent;
  std::int64_t input_stride;
  std::int64_t output_stride;

  [[nodiscard]] bool is_padded() const { return extent != input_extent; }
};

/// Where an index that may lie outside the input leads: to `index`, which then changes by `slope`
/// for each of the next `run` indices.
struct PadSource {
  std::int64_t index;
  int slope;
  std::int64_t run;
};

/// `value` modulo `period`, which seldom needs the division.
CSL_INLINE std::int64_t wrap_index(std::int64_t value, std::int64_t period) {
  if (value < -period || value >= 2 * period) {
    value %= period;
  }
  value += value < 0 ? period : 0;
  return value < period ? value : value - period;
}

CSL_INLINE PadSource pad_source(PadMode mode, std::int64_t index, std::int64_t extent) {
  const std::int64_t last = extent - 1;
  if (index < 0 || index > last) {
    if (mode == PadMode::constant || mode == PadMode::edge || last == 0) {
      return index < 0 ? PadSource{0, 0, -1 - index} : PadSource{last, 0, kMaxWalkElements};
    }
    index = wrap_index(index, mode == PadMode::wrap ? extent : 2 * last);
    if (index > last) {
      return {2 * last - index, -1, 2 * last - index};
    }
  }
  return {index, 1, last - index};
}

struct PadPlan {
  static constexpr Kernel kKernel = Kernel::pad;
  static constexpr bool kHasConstant = true;

  Walk walk;
  std::uintptr_t input;
  std::uintptr_t output;
  std::uint64_t constant;  ///< The value, repeated to fill 8 bytes.
  PadMode mode;
  int rank;
  FastDivisor extents[kMaxRank];
  PadAxis axes[kMaxRank];

  [[nodiscard]] static CSL_INLINE std::uint32_t element_at(std::uint32_t index) { return index; }

  [[nodiscard]] CSL_INLINE Cursor locate(std::uint32_t element) const {
    std::uint64_t source = input;
    std::uint64_t target = output;
    bool outside = false;
    Cursor cursor{};
    CSL_NO_UNROLL
    for (int a = 0; a < rank; ++a) {
      const PadAxis& axis = axes[a];
      const std::int64_t index = element % extents[a];
      element = element / extents[a];
      const PadSource from = pad_source(mode, index - axis.before, axis.input_extent);
      source += from.index * axis.input_stride;
      target += index * axis.output_stride;
      outside = outside || from.slope == 0;
      if (a == walk.axis) {
        cursor.source_step = static_cast<std::int32_t>(from.slope * axis.input_stride * walk.step.value());
        cursor.run = static_cast<std::uint32_t>(lesser(from.run, axis.extent - 1 - index));
      }
    }
    cursor.source = outside && mode == PadMode::constant ? nullptr : pointer_to(source);
    cursor.target = pointer_to(target);
    cursor.target_step = static_cast<std::int32_t>(axes[walk.axis].output_stride * walk.step.value());
    return cursor;
  }

  [[nodiscard]] std::string describe() const { return text(rank, " axes; ", walk); }
};

/// Plans a pad that adds something and crops nothing, of an input that is not empty.
class PadPlanner {
 public:
  PadPlanner(const Operand& out, const Operand& x, const Dims& before, PadMode mode,
             std::uint64_t constant)
      : element_size_(out.element_size) {
    plan_.input = x.address;
    plan_.output = out.address;
    plan_.constant = constant;
    plan_.mode = mode;
    plan_.rank = 0;
    const int rank = before.size();
    for (const int axis : memory_order(*out.layout)) {
      append({out.shape()[axis], before[axis], x.shape()[axis], x.stride(axis, rank),
              out.stride(axis, rank)});
    }
    widen();
  }

  /// The size of the elements that the kernel moves, which may each be several of the tensors'.
  [[nodiscard]] std::int64_t element_size() const { return element_size_; }

  /// Calls `run(plan)` for each launch.
  template <class Run>
  void for_each_plan(const Run& run) const {
    plan_pieces(plan_, run);
  }

 private:
  /// Whether padding by groups of elements is the same as padding by that many elements.
  [[nodiscard]] bool regroups(const PadAxis& axis) const {
    return !axis.is_padded() || plan_.mode == PadMode::constant || plan_.mode == PadMode::wrap;
  }

  void append(const PadAxis& axis) {
    if (plan_.rank > 0) {
      PadAxis& faster = plan_.axes[plan_.rank - 1];
      const std::int64_t scale = faster.extent;
      if (!faster.is_padded() && regroups(axis) &&
          axis.input_stride == scale * faster.input_stride &&
          axis.output_stride == scale * faster.output_stride) {
        faster.extent = scale * axis.extent;
        faster.before = scale * axis.before;
        faster.input_extent = scale * axis.input_extent;
        return;
      }
    }
    plan_.axes[plan_.rank++] = axis;
  }

  void widen() {
    PadAxis& fastest = plan_.axes[0];
    const std::int64_t size = element_size_;
    if (!regroups(fastest) || fastest.input_stride != size || fastest.output_stride != size) {
      return;
    }
    std::int64_t width = alignment_of(plan_.input | plan_.output, kChunkBytes);
    width = alignment_of((fastest.extent | fastest.before | fastest.input_extent) * size, width);
    for (int a = 1; a < plan_.rank; ++a) {
      width = alignment_of(plan_.axes[a].input_stride | plan_.axes[a].output_stride, width);
    }
    const std::int64_t group = width / size;
    fastest = {fastest.extent / group, fastest.before / group, fastest.input_extent / group, width,
               width};
    element_size_ = width;
  }

  template <class Run>
  void plan_pieces(PadPlan plan, const Run& run) const {
    std::int64_t count = 1;
    int slowest = 0;
    for (int a = 0; a < plan.rank; ++a) {
      count *= plan.axes[a].extent;
      slowest = plan.axes[a].extent > 1 ? a : slowest;
    }
    if (count > kMaxWalkElements) {
      PadAxis& axis = plan.axes[slowest];
      const std::int64_t extent = axis.extent;
      axis.extent = extent / 2;
      plan_pieces(plan, run);
      plan.output += axis.extent * axis.output_stride;
      axis.before -= axis.extent;
      axis.extent = extent - axis.extent;
      plan_pieces(plan, run);
      return;
    }
    WalkChooser chooser(count, element_size_);
    std::int64_t widest_stride = 0;
    for (int a = 0; a < plan.rank; ++a) {
      const PadAxis& axis = plan.axes[a];
      plan.extents[a] = FastDivisor(static_cast<std::uint32_t>(axis.extent));
      chooser.offer(axis.extent, lesser(axis.extent, axis.input_extent));
      widest_stride = greater(widest_stride, greater(std::abs(axis.input_stride), std::abs(axis.output_stride)));
    }
    plan.walk = chooser.walk(plan.output, widest_stride);
    run(plan);
  }

  PadPlan plan_;
  std::int64_t element_size_;
};

}  // namespace csl::detail

#pragma once

// Makes the PadPlan of a call. It sorts the axes by the output's strides, merges and vectorises
// them where the padding allows, and halves a call that has too many elements for one launch.

#include <cstdint>
#include <cstdlib>

#include "csl/engine/core/axes.hpp"
#include "engine/movement/pad_plan.hpp"
#include "engine/movement/run_plan.hpp"

namespace csl::detail {

/// Whether 32 bits serve as a PadPlan's Index.
inline bool fits_small_index(const Operand& view) {
  const ByteRange range = view.bytes();
  return range.end - range.begin < (1U << 30) && view.layout->size() < kMaxWalkElements;
}

/// Plans a pad that adds something and crops nothing, of an input that is not empty.
template <class Index>
class PadPlanner {
  using Axis = PadAxis<Index>;

 public:
  PadPlanner(const Operand& out, const Operand& x, const Dims& before, PadMode mode,
             std::uint64_t constant)
      : element_size_(out.element_size) {
    plan_.input = x.address;
    plan_.output = out.address;
    plan_.constant = constant;
    plan_.mode = mode;
    plan_.rank = 0;
    const auto given = [&](int axis) {
      return make_axis(out.shape()[axis], before[axis], x.shape()[axis],
                       x.stride(axis, before.size()), out.stride(axis, before.size()));
    };
    // Only the slowest of the axes that are merged may be padded.
    const auto continues = [&](int faster_axis, int slower_axis) {
      const Axis faster = given(faster_axis);
      const Axis slower = given(slower_axis);
      return !faster.is_padded() && can_regroup(slower) &&
             slower.input_stride == faster.extent * faster.input_stride &&
             slower.output_stride == faster.extent * faster.output_stride;
    };
    for (const MergedAxis& merged : MergedAxes(memory_order(*out.layout), out.shape(), continues)) {
      const Axis fastest = given(merged.fastest);
      const Axis slowest = given(merged.slowest);
      plan_.axes[plan_.rank++] = make_axis(merged.extent, merged.inner * slowest.before,
                                           merged.inner * slowest.input_extent,
                                           fastest.input_stride, fastest.output_stride);
    }
    vectorise();
  }

  /// The size of the elements that the kernel moves, which may each be several of the tensors'.
  [[nodiscard]] std::int64_t element_size() const { return element_size_; }

  /// The axis along which both tensors have runs that are long enough for the runs kernel, or -1 if
  /// there is none. Faster axes may lie within a run if they are contiguous and not padded, like
  /// the channels of an image's pixels.
  [[nodiscard]] int axis_of_runs() const {
    std::int64_t index_bytes = element_size_;
    for (int a = 0; a < plan_.rank; ++a) {
      const Axis& axis = plan_.axes[a];
      if (axis.input_stride != index_bytes || axis.output_stride != index_bytes) {
        break;
      }
      // Edge and reflect padding is not a forward copy, so all of it counts as boundary.
      const std::int64_t boundary_indices =
          can_regroup(axis) ? 1 : axis.extent - axis.input_extent + 1;
      if (suits_runs(element_size_, axis.input_extent * index_bytes,
                     boundary_indices * index_bytes)) {
        return a;
      }
      index_bytes *= axis.is_padded() ? 0 : axis.extent;
    }
    return -1;
  }

  /// Calls `run(plan)` for each launch.
  template <class Run>
  void for_each_plan(const DeviceLimits& limits, const Run& run) const {
    for_each_piece(plan_, [&](PadPlan<Index> piece) {
      choose_walk(piece, limits);
      run(piece);
    });
  }

 private:
  template <class... Fields>
  static Axis make_axis(Fields... fields) {
    return {static_cast<Index>(fields)...};
  }

  /// Whether the axis may be counted in larger or smaller units than its indices, as vectorising
  /// and merging do. Edge and reflect padding repeat or reverse single indices, so they forbid it.
  [[nodiscard]] bool can_regroup(const Axis& axis) const {
    return !axis.is_padded() || plan_.mode == PadMode::constant || plan_.mode == PadMode::wrap;
  }

  /// Makes neighbouring elements of the fastest axis into one, of up to a chunk, where the
  /// addresses, strides, extents and padding are all multiples of that size.
  void vectorise() {
    Axis& fastest = plan_.axes[0];
    const std::int64_t size = element_size_;
    std::int64_t width =
        can_regroup(fastest) ? alignment_of(fastest.before * size, kChunkBytes) : size;
    width = widest_vector(width, plan_.input, size, fastest.input_extent, plan_.rank,
                          [&](int a) { return plan_.axes[a].input_stride; });
    width = widest_vector(width, plan_.output, size, fastest.extent, plan_.rank,
                          [&](int a) { return plan_.axes[a].output_stride; });
    if (width == size) {
      return;
    }
    const std::int64_t group = width / size;
    fastest = make_axis(fastest.extent / group, fastest.before / group,
                        fastest.input_extent / group, width, width);
    element_size_ = width;
  }

  void choose_walk(PadPlan<Index>& plan, const DeviceLimits& limits) const {
    WalkChooser chooser(plan.count(), element_size_);
    for (int a = 0; a < plan.rank; ++a) {
      const Axis& axis = plan.axes[a];
      plan.extents[a] = FastDivisor(static_cast<std::uint32_t>(axis.extent));
      chooser.offer(axis.extent, lesser(axis.extent, axis.input_extent),
                    greater(std::abs(axis.input_stride), std::abs(axis.output_stride)));
    }
    plan.walk = chooser.walk(limits, misalignment_of(plan.output, element_size_));
  }

  PadPlan<Index> plan_;
  std::int64_t element_size_;
};

}  // namespace csl::detail

#pragma once

// concat and split: checks the parts, and deals them out to launches.

#include <cstddef>
#include <cstdint>

#include "csl/engine/core/launch.cuh"
#include "csl/engine/core/reachability.hpp"
#include "engine/movement/disjoint_outputs.hpp"
#include "engine/movement/join_planner.hpp"
#include "engine/movement/runs.cuh"
#include "engine/movement/slab.cuh"
#include "engine/movement/slab_planner.hpp"
#include "engine/movement/walk.cuh"

namespace csl::detail {

/// Kernel parameters are limited to 4 KB before sm_70 and CUDA 12.1.
constexpr int largest_table_words() {
#if defined(__CUDA_ARCH_LIST__) && CUDART_VERSION >= 12010
  constexpr int kArchitectures[] = {__CUDA_ARCH_LIST__};
  return kArchitectures[0] >= 700 ? 2048 : 896;
#else
  return 896;
#endif
}

/// Large parameters slow a launch down, so a call with few parts takes the small table.
using SmallTable = PartTable<kSmallTableWords>;
using LargeTable = PartTable<largest_table_words()>;

/// `Any` is the parts' type: AnyView for concat and AnySpan for split.
template <Backends kBackends, class Any>
class Join {
  static constexpr bool kSplits = std::is_same_v<Any, AnySpan>;
  static constexpr Kernel kDirection = kSplits ? Kernel::split : Kernel::concat;
  static constexpr const char* kOp = kSplits ? "split" : "concat";
  using Whole = std::conditional_t<kSplits, AnyView, AnySpan>;

 public:
  Join(Executor executor, const Whole& whole, ViewList<Any> parts, Axis axis)
      : executor_(executor),
        whole_(whole),
        parts_(parts),
        axis_(resolve_axis(kOp, axis, whole.rank())) {}

  /// `copy_alone(part, its window of the whole)` takes the parts that do not suit the walk kernel.
  template <class CopyAlone>
  void run(const CopyAlone& copy_alone) const {
    validate_shapes();
    if (whole_.empty()) {
      return;
    }
    validate_memory();
    run_in_pieces(copy_alone);
  }

 private:
  static Argument whole_name() { return {kSplits ? "input" : "output"}; }
  static Argument part_name(std::size_t i) {
    return {kSplits ? "output" : "input", static_cast<std::int64_t>(i)};
  }

  void validate_shapes() const {
    if (parts_.size() == 0) {
      fail(ErrorCode::invalid_argument, kOp, "there is no ", part_name(0).role);
    }
    const std::int64_t extent = whole_.shape()[axis_];
    std::int64_t total = 0;
    for (std::size_t i = 0; i < parts_.size(); ++i) {
      const Any part = parts_[i];
      require_dtype(kOp, part_name(i), part.dtype(), whole_name(), whole_.dtype());
      Dims expected = whole_.shape();
      expected[axis_] = part.rank() == whole_.rank() ? part.shape()[axis_] : 0;
      total += expected[axis_];
      if (part.shape() != expected || total > extent) {
        fail(ErrorCode::shape_mismatch, kOp, part_name(i), " has shape ", part.shape(),
             ", which does not fit along axis ", axis_, " of ", whole_name(), "'s ",
             whole_.shape());
      }
    }
    if (total != extent) {
      fail(ErrorCode::shape_mismatch, kOp, "the ", part_name(0).role, "s add up to ", total,
           " along axis ", axis_, ", but ", whole_name(), " has shape ", whole_.shape());
    }
  }

  void validate_memory() const {
    if constexpr (kSplits) {
      require_pointer(kOp, whole_name(), operand_of(whole_));
      DisjointOutputs(kOp, parts_).require();
    } else {
      require_writable(kOp, whole_name(), operand_of(whole_));
    }
    require_reachable(kOp, executor_, whole_name(), operand_of(whole_));
    for (std::size_t i = 0; i < parts_.size(); ++i) {
      if (const Any part = parts_[i]; !part.empty()) {
        require_pointer(kOp, part_name(i), operand_of(part));
        require_reachable(kOp, executor_, part_name(i), operand_of(part));
        require_disjoint(kOp, whole_name(), operand_of(whole_), part_name(i), operand_of(part));
      }
    }
  }

  /// Halves a whole that is too large to count, while its slowest axis is not the joined one.
  template <class CopyAlone>
  void run_in_pieces(const CopyAlone& copy_alone) const {
    const int cut =
        whole_.size() > kMaxWalkElements ? *(memory_order(whole_.layout()).end() - 1) : axis_;
    if (cut == axis_) {
      deal_out(copy_alone);
      return;
    }
    const std::int64_t half = aligned_half(whole_.shape()[cut]);
    for (const std::int64_t start : {std::int64_t{0}, half}) {
      const std::int64_t stop = start == 0 ? half : kEnd;
      const auto piece = [&](std::size_t i) { return parts_[i].sliced(cut, start, stop); };
      Join(executor_, whole_.sliced(cut, start, stop), ViewList<Any>(parts_.size(), piece), axis_)
          .run_in_pieces(copy_alone);
    }
  }

  template <class CopyAlone>
  void deal_out(const CopyAlone& copy_alone) const {
    std::size_t first = 0;
    std::int64_t start = 0;
    std::int64_t position = 0;
    for (std::size_t i = 0; i < parts_.size(); ++i) {
      const Any part = parts_[i];
      const std::int64_t end = position + part.shape()[axis_];
      const Whole window = whole_.sliced(axis_, position, end);
      if (end > position && (part.size() == whole_.size() || stands_alone(whole_, part))) {
        run_together(first, i, start, position);
        copy_alone(part, window);
        first = i + 1;
        start = end;
      }
      position = end;
    }
    run_together(first, parts_.size(), start, position);
  }

  /// Parts [first, end), which lie from `start` to `stop` on the axis: in one launch if they fit.
  void run_together(std::size_t first, std::size_t end, std::int64_t start,
                    std::int64_t stop) const {
    if (start == stop) {
      return;
    }
    const Target target = find_target<kBackends>(kOp, executor_);
    const AnyView window = whole_.sliced(axis_, start, stop);
    const JoinGeometry<Any> geometry(window, parts_, first, end, axis_);
    if (end - first <= SmallTable::capacity(geometry.rank()) &&
        !slabs_gather(geometry, target.limits)) {
      launch_with<SmallTable>(target, geometry);
    } else if (end - first <= LargeTable::capacity(geometry.rank())) {
      launch_with<LargeTable>(target, geometry);
    } else {
      const std::size_t middle = first + (end - first) / 2;
      std::int64_t position = start;
      for (std::size_t i = first; i < middle; ++i) {
        position += parts_[i].shape()[axis_];
      }
      run_together(first, middle, start, position);
      run_together(middle, end, position, stop);
    }
  }

  template <class Table>
  static void launch_with(const Target& target, const JoinGeometry<Any>& geometry) {
    if (has_long_runs(geometry)) {
      dispatch_size<2>(geometry.element_size(), [&](auto size) {
        RunKernel<size(), JoinPlan<kDirection, Table>> body;
        plan_join(geometry, target.limits, body.plan.locator);
        body.plan.follow(0, size());
        launch<kBackends>(target, body);
      });
    } else if (const std::int64_t rows = slab_rows(geometry, target.limits); rows > 0) {
      dispatch_size<kChunkBytes / 2>(geometry.element_size(), [&](auto size) {
        SlabKernel<size(), SlabPlan<kSplits, Table>> body;
        plan_slabs(geometry, rows, target.limits, body.plan);
        launch<kBackends>(target, body);
      });
    } else {
      dispatch_size<kChunkBytes>(geometry.element_size(), [&](auto size) {
        WalkKernel<size(), JoinPlan<kDirection, Table>> body;
        plan_join(geometry, target.limits, body.plan);
        launch<kBackends>(target, body);
      });
    }
  }

  Executor executor_;
  const Whole& whole_;
  ViewList<Any> parts_;
  int axis_;
};

}  // namespace csl::detail

#pragma once

// The host side of concat and split, which are the same *join* of parts into a whole, copied in
// opposite directions. It validates the call, groups consecutive parts into launches, and picks a
// kernel for each launch:
//
//     runs (run_plan.hpp)     for 1- or 2-byte elements in long contiguous runs;
//     slab (slab_plan.hpp)    for narrow parts, which it reorders through shared memory;
//     walk (walk.hpp)         for everything else.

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

/// The size of the large PartTable, in 32-bit words. Kernel parameters are limited to 4 KB unless
/// the toolkit is CUDA 12.1 or later and the oldest architecture in the build is sm_70 or later.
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

/// One call of concat or split. `Any` is the parts' type: AnyView for concat and AnySpan for split.
template <Backends kBackends, class Any>
class Join {
  static constexpr bool kIsSplit = std::is_same_v<Any, AnySpan>;
  static constexpr Kernel kDirection = kIsSplit ? Kernel::split : Kernel::concat;
  static constexpr const char* kOp = kIsSplit ? "split" : "concat";
  using Whole = std::conditional_t<kIsSplit, AnyView, AnySpan>;

 public:
  Join(Executor executor, const Whole& whole, ViewList<Any> parts, Axis axis)
      : executor_(executor),
        whole_(whole),
        parts_(parts),
        axis_(resolve_axis(kOp, axis, whole.rank())) {}

  /// Validates and runs the call. A part that fills the whole, or that stands_alone(), is handed to
  /// `copy_alone(part, the matching slice of the whole)`.
  template <class CopyAlone>
  void run(const CopyAlone& copy_alone) const {
    validate_shapes();
    if (whole_.empty()) {
      return;
    }
    validate_memory();
    if (whole_.size() <= kMaxWalkElements) {
      assign_to_launches(copy_alone);
      return;
    }
    const JoinWindow all{Dims::filled(whole_.rank(), 0), whole_.shape(), whole_.strides(), axis_};
    for_each_piece(all, [&](const JoinWindow& window) { run_window(window, copy_alone); });
  }

 private:
  static Argument whole_name() { return {kIsSplit ? "input" : "output"}; }
  static Argument part_name(std::size_t i) {
    return {kIsSplit ? "output" : "input", static_cast<std::int64_t>(i)};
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
    if constexpr (kIsSplit) {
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

  /// Runs the call on the same window of the whole and of every part.
  template <class CopyAlone>
  void run_window(const JoinWindow& window, const CopyAlone& copy_alone) const {
    const auto part_window = [&](std::size_t i) {
      const Any part = parts_[i];
      Dims shape = window.shape;
      shape[axis_] = part.shape()[axis_];
      return part.window(window.offsets, shape);
    };
    Join(executor_, whole_.window(window.offsets, window.shape),
         ViewList<Any>(parts_.size(), part_window), axis_)
        .assign_to_launches(copy_alone);
  }

  /// Copies by itself each part that needs it, and runs the consecutive parts between those
  /// together.
  template <class CopyAlone>
  void assign_to_launches(const CopyAlone& copy_alone) const {
    std::size_t first = 0;
    std::int64_t start = 0;
    std::int64_t position = 0;
    for (std::size_t i = 0; i < parts_.size(); ++i) {
      const Any part = parts_[i];
      const std::int64_t end = position + part.shape()[axis_];
      const Whole whole_slice = whole_.sliced(axis_, position, end);
      if (end > position && (part.size() == whole_.size() || stands_alone(whole_, part))) {
        run_together(first, i, start, position);
        copy_alone(part, whole_slice);
        first = i + 1;
        start = end;
      }
      position = end;
    }
    run_together(first, parts_.size(), start, position);
  }

  /// Runs parts [first, end), which lie from `start` to `stop` on the joined axis. That is one
  /// launch if they fit in a table. Otherwise each half of the list is run in the same way.
  void run_together(std::size_t first, std::size_t end, std::int64_t start,
                    std::int64_t stop) const {
    if (start == stop) {
      return;
    }
    const Target target = find_target<kBackends>(kOp, executor_);
    const AnyView whole_slice = whole_.sliced(axis_, start, stop);
    const JoinGeometry<Any> geometry(whole_slice, parts_, first, end, axis_);
    const Slabs slabs = choose_slabs(geometry, target.limits);
    // The slab kernel is compiled for strided or misaligned sources only with the large table.
    if (end - first <= SmallTable::capacity(geometry.rank()) && !slabs.loads_by_element) {
      launch_with<SmallTable>(target, geometry, slabs);
    } else if (end - first <= LargeTable::capacity(geometry.rank())) {
      launch_with<LargeTable>(target, geometry, slabs);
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
  static void launch_with(const Target& target, const JoinGeometry<Any>& geometry,
                          const Slabs& slabs) {
    if (has_long_runs(geometry)) {
      dispatch_size<2>(geometry.element_size(), [&](auto size) {
        RunKernel<size(), JoinPlan<kDirection, Table>> body;
        plan_join(geometry, target.limits, body.plan.locator);
        body.plan.follow(0, size());
        launch<kBackends>(target, body);
      });
    } else if (slabs.rows > 0) {
      dispatch_size<kChunkBytes / 2>(geometry.element_size(), [&](auto size) {
        SlabKernel<size(), SlabPlan<kIsSplit, Table>> body;
        plan_slabs(geometry, slabs.rows, target.limits, body.plan);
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

#pragma once

// The kernel for WindowPlan, which explains the scheme. An op has:
//
//     kSize                  the bytes of an element
//     kMayPack, kMayWiden    whether it takes packed columns, and wide ones
//     walk(column, site)     writes the column's outputs

#include <cstdint>

#include "build.cuh"
#include "column.cuh"
#include "staging/box_copy.cuh"
#include "staging/find_room.cuh"
#include "window_planner.hpp"

namespace csl::detail {

template <class Op, ColumnAccess kAccess>
struct WindowKernel {
  static constexpr int kThreads = kMaxWindowThreads;

  WindowPlan plan;
  Op op;

  [[nodiscard]] Grid grid() const { return {plan.blocks, plan.threads, plan.shared_bytes}; }

  CSL_INLINE void operator()(Block block) const {
    const Place box =
        plan.grid.advance(plan.grid.first<kWindowOperands>(), block.index(), 0, plan.grid.rank());
    WindowImages images{};
    if constexpr (kAccess == ColumnAccess::direct) {
      block.await_inputs();
    } else {
      images = {load(block, box),
                image_origin(block, plan.output_image_begin, box.address[kWindowOutput])};
    }
    CSL_NO_UNROLL
    for (const std::uint32_t number : block.share(plan.columns)) {
      walk_column(block, box, images, number);
    }
    if constexpr (kAccess == ColumnAccess::spread) {
      const BoxMover<Op::kSize> mover(block, plan.output, box.address[kWindowOutput], images.output,
                                      box.counts);
      mover.start_store(ImageStores(block, plan.output.is_bulk));
    }
  }

 private:
  using Place = BoxPlace<kWindowOperands>;

  /// Returns WindowImages::input.
  [[nodiscard]] CSL_INLINE std::uint32_t load(Block block, const Place& box) const {
    const Interval xs = plan.stages_all_x ? Interval{0, plan.x.extent}
                                          : plan.x.sources(box.address[kOutputX], box.counts[kX]);
    const Interval ys = plan.stages_all_y ? Interval{0, plan.y.extent}
                                          : plan.y.sources(box.address[kOutputY], box.counts[kY]);
    BoxCounts counts = box.counts;
    counts[kX] = xs.end - xs.begin;
    counts[kY] = ys.end - ys.begin;
    const std::uintptr_t address = box.address[kWindowInput] +
                                   xs.begin * plan.stride[kWindowInput][kX] +
                                   ys.begin * plan.stride[kWindowInput][kY];
    const std::uint32_t image = image_origin(block, kImagesBegin, address);
    const BoxMover<Op::kSize> mover(block, plan.input, address, image, counts);
    const ImageLoads loads(block, plan.input.is_bulk);
    block.await_inputs();
    mover.start_load(loads);
    loads.finish();
    return image - xs.begin * plan.input_image_stride[kX] - ys.begin * plan.input_image_stride[kY];
  }

  CSL_INLINE void walk_column(Block block, const Place& box, WindowImages images,
                              std::uint32_t number) const {
    using Kind = Column<kAccess, Op::kSize>;
    BoxCounts index;
    bool is_inside = true;
    CSL_UNROLL
    for (int axis = 0; axis < kBoxAxes; ++axis) {
      index[axis] = number / plan.period[axis] % plan.spread[axis];
      index[axis] *= axis == kY ? plan.column_rows : 1;
      index[axis] *=
          axis == axis_of_lanes(kAccess) && kAccess != ColumnAccess::spread ? Kind::kLanes : 1;
      is_inside = is_inside && index[axis] < box.counts[axis];
    }
    if (is_inside) {
      const ColumnSite site{plan, box, index, lesser(plan.column_rows, box.counts[kY] - index[kY])};
      Kind column(block, site, images);
      op.walk(column, site);
    }
  }
};

template <ColumnAccess kAccess, class Op>
static void launch_if_planned(const WindowCall& call, const WindowPlan& plan, const Op& op) {
  if (plan.access == kAccess) {
    launch<kBuiltTargets>(call.op, call.executor, WindowKernel<Op, kAccess>{plan, op});
  }
}

template <class Op>
static void run_windows(const WindowCall& call, const Op& op) {
  const std::optional<WindowWork> work = call.validate();
  if (!work) {
    return;
  }
  const Room room = find_room<WindowKernel<Op, ColumnAccess::spread>>(call.op, call.executor);
  const WindowPlan plan = plan_windows(*work, room, Op::kMayPack, Op::kMayWiden);
  launch_if_planned<ColumnAccess::spread>(call, plan, op);
  launch_if_planned<ColumnAccess::direct>(call, plan, op);
  if constexpr (Op::kMayPack) {
    launch_if_planned<ColumnAccess::packed>(call, plan, op);
  }
  if constexpr (Op::kMayWiden) {
    launch_if_planned<ColumnAccess::wide>(call, plan, op);
  }
}

}  // namespace csl::detail

#include "engine/windows/window_planner.hpp"

#include <algorithm>
#include <cstdlib>

#include "engine/windows/window_tiling.hpp"

namespace csl::detail {
namespace {

using std::int64_t;
using Axis = WindowWork::Axis;

/// Fills in the plan for one box.
class PlanBuilder {
 public:
  PlanBuilder(const WindowWork& work, const WindowBoxes& boxes) : work_(work), boxes_(boxes) {}

  void fill_in(WindowPlan& plan, const PerBoxAxis& box) const {
    plan.access = boxes_.access();
    plan.x = work_.x;
    plan.y = work_.y;
    place_boxes(plan, box);
    share_columns(plan, box);
    int64_t shared_bytes = 0;
    if (boxes_.access() != ColumnAccess::direct) {
      const Box input = box_of(plan, kWindowInput, boxes_.sources(box));
      plan.stages_all_x = input.is_whole[kX];
      plan.stages_all_y = input.is_whole[kY];
      shared_bytes = kImagesBegin + stage(input, plan.input, plan.input_image_stride, plan.threads);
    }
    plan.output_image_begin = u32(shared_bytes);
    if (boxes_.access() == ColumnAccess::spread) {
      shared_bytes += stage(box_of(plan, kWindowOutput, box), plan.output, plan.output_image_stride,
                            plan.threads);
    }
    plan.shared_bytes = u32(shared_bytes);
  }

 private:
  void place_boxes(WindowPlan& plan, const PerBoxAxis& box) const {
    plan.grid.start(work_.others, box);
    int64_t blocks = 1;
    // Boxes that share a halo or a sector run together.
    for (const int axis : boxes_.unbounded(kWindowOutput).order()) {
      Axis of_outputs = boxes_.axis(axis);
      of_outputs.stride[kWindowInput] *= axis == kX || axis == kY ? 0 : 1;
      blocks *= plan.grid.add(of_outputs, axis);
    }
    for (int axis = 2; axis < work_.others.rank; ++axis) {
      blocks *= plan.grid.add(work_.others.axes[axis], -1);
    }
    plan.blocks = require_countable(work_.op, blocks);
    for (int o = 0; o < kWindowOperands; ++o) {
      for (int axis = 0; axis < kBoxAxes; ++axis) {
        plan.stride[o][axis] = boxes_.axis(axis).stride[o];
      }
    }
  }

  void share_columns(WindowPlan& plan, const PerBoxAxis& box) const {
    PerBoxAxis spread = box;
    spread[axis_of_lanes(boxes_.access())] =
        ceil_div(box[axis_of_lanes(boxes_.access())], boxes_.lanes());
    const int64_t across = spread[kLaneAxis] * spread[kX] * spread[kOuterAxis];
    const int64_t stretches = (boxes_.wanted_threads(box) + 3 * across / 4) / across;
    const int64_t rows = ceil_div(box[kY], std::max<int64_t>(stretches, 1));
    spread[kY] = ceil_div(box[kY], rows);
    plan.column_rows = u32(rows);

    int64_t columns = 1;
    AxisOrder order;
    for (int axis = 0; axis < kBoxAxes; ++axis) {
      order.add(axis, std::abs(boxes_.axis(axis).stride[kWindowInput]));
    }
    for (const int axis : order) {
      plan.period[axis] = FastDivisor(u32(columns));
      plan.spread[axis] = FastDivisor(u32(spread[axis]));
      columns *= spread[axis];
    }
    plan.columns = u32(columns);
    plan.threads =
        u32(round_up(ceil_div(columns, ceil_div(columns, kMaxWindowThreads)), kWarpThreads));
  }

  [[nodiscard]] Box box_of(const WindowPlan& plan, WindowOperand o,
                           const PerBoxAxis& extent) const {
    Box box = boxes_.unbounded(o);
    box.alignment = plan.grid.alignment(o);
    for (int axis = 0; axis < kBoxAxes; ++axis) {
      box.is_whole[axis] = extent[axis] == box.extent[axis];
      if (o == kWindowInput && (axis == kX || axis == kY) && !box.is_whole[axis]) {
        box.alignment = alignment_of(box.stride[axis], box.alignment);
      }
    }
    box.extent = extent;
    return box;
  }

  /// Returns the image's bytes.
  int64_t stage(const Box& box, BoxCopy& copy, std::uint32_t* strides, int64_t threads) const {
    const Image image(box);
    std::copy(image.stride.begin(), image.stride.end(), strides);
    copy.assign(box, work_.input_bytes, box, image, threads);
    return image.bytes;
  }

  const WindowWork& work_;
  const WindowBoxes& boxes_;
};

}  // namespace

WindowPlan plan_windows(const WindowWork& work, const DeviceLimits& limits, bool may_pack,
                        bool may_widen) {
  WindowBoxes boxes(work, limits, may_pack, may_widen);
  WindowPlan plan{};
  // An image is larger than its box, by an amount that is known only once it is laid out.
  int64_t most = std::min(limits.shared_bytes, 3 * tuning::kWindowBoxBytes);
  do {
    PlanBuilder(work, boxes).fill_in(plan, boxes.choose(most));
    most = most * 3 / 4;
  } while (plan.shared_bytes > limits.shared_bytes);
  return plan;
}

std::string WindowPlan::describe() const {
  constexpr const char* kAccesses[] = {"packed", "spread", "wide", "direct"};
  const BoxCounts box = grid.first<1>().counts;
  return text(box[kOuterAxis], " x ", box[kY], " x ", box[kX], " outputs by ", box[kLaneAxis], " ",
              kAccesses[static_cast<int>(access)], " lanes, ", shared_bytes, " B, ", columns,
              " columns of ", column_rows,
              access == ColumnAccess::direct ? "" : "; input " + input.describe());
}

}  // namespace csl::detail

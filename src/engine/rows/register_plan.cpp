#include "engine/rows/register_plan.hpp"

#include <algorithm>
#include <limits>

#include "engine/rows/row_axes.hpp"

namespace csl::detail {
namespace {

using std::int64_t;

using Axis = Geometry<kRowOperands>::Axis;

/// A call as planes, which make up rows, along two kept axes.
struct RegisterRowAxes {
  Axis plane;
  Axis planes{1, {}};
  Axis near{1, {}};
  Axis far{1, {}};
};

std::optional<RegisterRowAxes> find_axes(const Geometry<kRowOperands>& geometry) {
  RegisterRowAxes axes{geometry.axes[0]};
  int next = 1;
  for (Axis* const axis : {&axes.planes, &axes.near, &axes.far}) {
    if (next < geometry.rank &&
        RowAxes::is_reduced(geometry.axes[next]) == (axis == &axes.planes)) {
      *axis = geometry.axes[next++];
    }
  }
  return next == geometry.rank && RowAxes::is_reduced(axes.plane) ? std::optional(axes)
                                                                  : std::nullopt;
}

bool has_planes(const RegisterRowAxes& axes) {
  return axes.plane.stride[kWeight] == 0 && axes.plane.stride[kBias] == 0;
}

bool has_aligned_rows(const RowWork& work, const RegisterRowAxes& axes) {
  const int64_t plane_bytes = axes.plane.extent * work.element_size();
  const auto is_packs = [&](RowOperand o) {
    const std::uintptr_t address = work.geometry.address[o];
    return address == 0 ||
           (work.geometry.is_dense(o) &&
            (axes.planes.extent == 1 || axes.planes.stride[o] == plane_bytes) &&
            (address | plane_bytes | axes.near.stride[o] | axes.far.stride[o]) % kChunkBytes == 0);
  };
  if (work.reduces) {
    // Positions must rise one by one.
    return is_packs(kRowInput) && axes.planes.extent == 1 &&
           static_cast<std::uint64_t>(axes.plane.stride[kPosition]) <= 1;
  }
  return is_packs(kRowInput) && is_packs(kRowOutput) && is_packs(kResidual) &&
         is_packs(kResidualSum) && (has_planes(axes) || (is_packs(kWeight) && is_packs(kBias)));
}

}  // namespace

std::optional<RegisterRowPlan> plan_register_rows(const RowWork& work, const DeviceLimits& limits) {
  const Geometry<kRowOperands>& geometry = work.geometry;
  const std::optional<RegisterRowAxes> axes = find_axes(geometry);
  if (!axes || !has_aligned_rows(work, *axes)) {
    return std::nullopt;
  }
  const int64_t row_bytes = axes->plane.extent * axes->planes.extent * work.element_size();
  const int64_t rows = axes->near.extent * axes->far.extent;
  const int64_t total = rows * row_bytes;
  const bool is_brief = total <= limits.sm_count * tuning::kBriefBytes;
  const bool gains_when_large =
      !work.reduces && work.element_size() < 8 && axes->planes.extent == 1 &&
      row_bytes >= tuning::kLeastRegisterRowBytes && row_bytes <= tuning::kMostRegisterRowBytes;
  if (!(is_brief || gains_when_large) ||
      rows > std::numeric_limits<int>::max() / (2 * limits.cluster_blocks)) {
    return std::nullopt;
  }

  const int64_t packs = row_bytes / kChunkBytes;
  const int64_t each =
      tuning::thread_bytes(limits, total, kRegisterPacks * kChunkBytes) / kChunkBytes;
  const int64_t least_parts = ceil_div(packs, kRegisterPacks * kMaxRowThreads);
  const int64_t parts =
      least_parts == 1
          ? 1
          : std::min(limits.cluster_blocks, ceil_div(packs, each * tuning::kRegisterSplitThreads));
  if (parts < least_parts) {
    return std::nullopt;
  }
  const int64_t members = std::min<int64_t>(ceil_div(packs, each * parts), kMaxRowThreads);
  const int64_t lanes = std::min<int64_t>(power_of_two_from(members), kWarpThreads);
  const int64_t groups = ceil_div(members, lanes);
  const int64_t together =
      parts > 1 ? 1
                : std::clamp<int64_t>(tuning::kRegisterBlockThreads / (lanes * groups), 1, rows);

  RegisterRowPlan plan{};
  plan.team = ThreadGroupShape(lanes, together, groups, parts);
  plan.parts = FastDivisor(u32(parts));
  plan.near_rows = FastDivisor(u32(axes->near.extent));
  plan.has_planes = has_planes(*axes);
  plan.plane_length = FastDivisor(u32(axes->plane.extent));
  plan.rows = u32(rows);
  plan.packs = u32(packs);
  plan.blocks = u32(ceil_div(rows, together) * parts);
  plan.shared_bytes = plan.team.shared_bytes(work.state_bytes);
  for (int o = 0; o < kRowOperands; ++o) {
    plan.operands[o] = {geometry.address[o], axes->near.stride[o], axes->far.stride[o],
                        axes->planes.stride[o]};
  }
  return plan;
}

std::string RegisterRowPlan::describe() const {
  return text(team.rows.value(), " rows of ", packs, " packs, ", team.members(), " threads a row",
              team.cluster > 1 ? text("; ", team.cluster, " blocks a row") : "");
}

}  // namespace csl::detail

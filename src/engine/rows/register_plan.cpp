#include "engine/rows/register_plan.hpp"

#include <algorithm>
#include <limits>

#include "engine/rows/row_axes.hpp"

namespace csl::detail {
namespace {

using std::int64_t;

using Axis = Geometry<kRowOperands>::Axis;

/// A call's axes as the register kernel sees them. A row is one or more contiguous planes, and the
/// rows lie along up to two kept axes. An axis that the call lacks has extent 1.
struct RegisterRowAxes {
  Axis plane;          ///< The fastest reduced axis.
  Axis planes{1, {}};  ///< A second reduced axis.
  Axis near{1, {}};    ///< The faster kept axis.
  Axis far{1, {}};     ///< The slower kept axis.
};

/// Empty unless the geometry is one or two reduced axes followed by at most two kept ones.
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

/// Whether the weight and the bias are both constant within a plane.
bool has_planes(const RegisterRowAxes& axes) {
  return axes.plane.stride[kWeight] == 0 && axes.plane.stride[kBias] == 0;
}

/// Whether every operand that the kernel accesses in packs has contiguous rows of whole chunks.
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
    // The kernel assumes that kPosition, if it is used, rises by one with each element.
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
  // A thread should take `each` packs. A row that is too long for one block is split over a
  // cluster.
  const int64_t each =
      tuning::thread_bytes(limits, total, kRegisterPacks * kChunkBytes) / kChunkBytes;
  const int64_t least_splits = ceil_div(packs, kRegisterPacks * kMaxRowThreads);
  const int64_t splits =
      least_splits == 1
          ? 1
          : std::min(limits.cluster_blocks, ceil_div(packs, each * tuning::kRegisterSplitThreads));
  if (splits < least_splits) {
    return std::nullopt;
  }
  const int64_t group_threads = std::min<int64_t>(ceil_div(packs, each * splits), kMaxRowThreads);
  const int64_t subwarp_threads = std::min<int64_t>(power_of_two_from(group_threads), kWarpThreads);
  const int64_t subwarps = ceil_div(group_threads, subwarp_threads);
  // The number of rows in a block.
  const int64_t together =
      splits > 1 ? 1
                 : std::clamp<int64_t>(tuning::kRegisterBlockThreads / (subwarp_threads * subwarps),
                                       1, rows);

  RegisterRowPlan plan{};
  plan.group = ThreadGroupShape(subwarp_threads, together, subwarps, splits);
  plan.splits = FastDivisor(u32(splits));
  plan.near_rows = FastDivisor(u32(axes->near.extent));
  plan.has_planes = has_planes(*axes);
  plan.plane_length = FastDivisor(u32(axes->plane.extent));
  plan.rows = u32(rows);
  plan.packs = u32(packs);
  plan.blocks = u32(ceil_div(rows, together) * splits);
  plan.shared_bytes = plan.group.shared_bytes(work.state_bytes);
  for (int o = 0; o < kRowOperands; ++o) {
    plan.operands[o] = {geometry.address[o], axes->near.stride[o], axes->far.stride[o],
                        axes->planes.stride[o]};
  }
  return plan;
}

std::string RegisterRowPlan::describe() const {
  return text(group.rows.value(), " rows of ", packs, " packs, ", group.group_threads(),
              " threads a row",
              group.cluster > 1 ? text("; ", group.cluster, " blocks a row") : "");
}

}  // namespace csl::detail

#pragma once

// Fills in a RowChainPlan.

#include <algorithm>
#include <cstdint>
#include <numeric>

#include "csl/engine/core/tuning.hpp"
#include "csl/engine/rows/chain_geometry.hpp"
#include "csl/runtime/device_limits.hpp"

namespace csl::detail {

/// The slots that a program needs besides those of the inputs.
struct ProgramSlots {
  int saved_values;
  bool has_workspace;
};

/// Plans one piece of a call. Whether it throws does not depend on the piece.
class RowChainPlanner {
  using int64_t = std::int64_t;
  using Role = ChainWork::Role;

 public:
  /// `plan` starts zeroed.
  RowChainPlanner(const ChainWork& call, const ChainGeometry& geometry, const DeviceLimits& limits,
                  RowChainPlan& plan)
      : call_(call),
        geometry_(geometry),
        limits_(limits),
        plan_(plan),
        packs_(chain_packs(call.value_bytes)),
        value_slots_(slot_bytes(packs_ * kChainLanes * call.value_bytes)) {
    choose_lanes();
    shape_groups();
    count_rows();
    place_tensors();
  }

  /// `prepare(saved)` readies the program once the inputs have their slots. It is given the slot of
  /// the first saved value, and returns the ProgramSlots.
  template <class Prepare>
  void finish(const Prepare& prepare) {
    shape_blocks();
    const auto lay_out = [&](bool has_two_buffers) {
      const std::uint32_t saved = assign_slots(has_two_buffers);
      const ProgramSlots slots = prepare(saved);
      plan_.workspace = saved + slots.saved_values * value_slots_;
      lay_out_block(plan_.workspace + (slots.has_workspace ? value_slots_ : 0));
    };
    const bool may_take_turns =
        plan_.segments == 1 &&
        count_turns() * plan_.grid.threads * plan_.grid.cluster >=
            std::min(limits_.resident_threads(), limits_.sm_count * tuning::kChainLeastThreads);
    lay_out(may_take_turns || plan_.segments > 1);
    if (may_take_turns && !share_out_turns()) {
      lay_out(false);
    }
    const int64_t turns = count_turns() - int64_t{plan_.first_clusters} * plan_.extra_turns;
    plan_.grid.blocks = u32(ceil_div(turns, plan_.turns) * plan_.grid.cluster);
  }

 private:
  template <class Map>
  static bool has_aligned_jumps(const Map& map, int64_t alignment) {
    return std::all_of(map.level, map.level + map.levels,
                       [&](const auto& level) { return level.jump % alignment == 0; });
  }

  [[nodiscard]] int64_t columns() const { return int64_t{1} << plan_.column_bits; }

  [[nodiscard]] int64_t pack_slots(const ChainWork::Tensor& tensor) const {
    return int64_t{packs_} * slot_bytes(kChainLanes * tensor.element_size);
  }

  /// The bytes of the totals of a pack's rows.
  [[nodiscard]] int64_t totals_bytes() const {
    return int64_t{plan_.is_across ? kChainLanes : 1} * kMaxTotals * call_.value_bytes;
  }

  /// What each warp or block needs in an exchange of totals, which has two areas.
  [[nodiscard]] int64_t exchange_bytes() const { return 2 * columns() * totals_bytes(); }

  [[nodiscard]] int64_t cluster_bytes(int64_t cluster) const {
    return cluster > 1 ? kChunkBytes + cluster * exchange_bytes() : 0;
  }

  [[nodiscard]] int64_t totals_slots() const {
    return int64_t{call_.reductions} * slot_bytes(u32(totals_bytes()));
  }

  /// The shared memory of a warp. It allows for whatever slots any layout would need, since the
  /// shape of a group must not depend on that.
  [[nodiscard]] int64_t most_warp_bytes(bool has_segments) const {
    int64_t bytes = (call_.saved_values + 1) * value_slots_ + exchange_bytes() +
                    (has_segments ? totals_slots() : 0);
    for (int t = 0; t < call_.count; ++t) {
      const ChainWork::Tensor& tensor = call_.tensors[t];
      bytes += tensor.role == Role::input ? (has_segments ? 2 : 1) * pack_slots(tensor) : 0;
    }
    return bytes;
  }

  /// How many warps a block has room for.
  [[nodiscard]] int64_t most_warps(bool has_segments, int64_t cluster = 1) const {
    const int64_t bytes = most_warp_bytes(has_segments);
    if (bytes > limits_.shared_bytes) {
      fail(ErrorCode::unsupported, call_.op, "the chain needs ", bytes,
           " bytes of shared memory, but the device has ", limits_.shared_bytes,
           "; evaluate it as two chains");
    }
    const int threads = has_segments ? tuning::kBlockThreads : tuning::kMaxBlockThreads;
    return std::min<int64_t>(threads / kWarpThreads,
                             (limits_.shared_bytes - cluster_bytes(cluster)) / bytes);
  }

  [[nodiscard]] bool has_reduced_tensors() const { return call_.tensors[call_.output].is_reduced; }

  /// The fewest packs that hold whole runs of `lanes`.
  static int64_t packs_of_whole_runs(int64_t lanes) { return lanes / std::gcd(lanes, kChainLanes); }

  /// Decides whether the rows lie along the lanes or across them.
  void choose_lanes() {
    const bool may_lie_across = call_.value_bytes == 4 && !call_.needs_positions;
    plan_.joined_lanes = FastDivisor(1);
    if (may_lie_across && !has_reduced_tensors() && geometry_.has_adjacent_runs()) {
      const int64_t run = geometry_.extent(0);
      // Joining lanes takes two warps, and their exchange is widest with a column for each thread.
      const int64_t exchange = int64_t{2} * kWarpThreads * kChainLanes * kMaxTotals * sizeof(float);
      if (run < tuning::kLongChainRun && packs_of_whole_runs(run) <= kWarpThreads &&
          run * geometry_.extent(geometry_.row_rank) % kChainLanes == 0 &&
          4 * (most_warp_bytes(true) + totals_slots() * 3 + exchange) <= limits_.shared_bytes) {
        plan_.joined_lanes = FastDivisor(u32(run));
        geometry_.move_runs_out_of_rows();
      }
    }
    plan_.is_across = may_lie_across && geometry_.has_strided_rows &&
                      geometry_.extent(geometry_.row_rank) >= kChainLanes / 2;
    plan_.length = u32(count_elements(geometry_.axes, geometry_.row_rank));
  }

  /// How many blocks share a row that wants more threads than a block has.
  [[nodiscard]] int64_t choose_cluster(int64_t wanted_warps) const {
    if (4 * most_warp_bytes(true) > limits_.shared_bytes) {
      return 1;
    }
    return std::max<int64_t>(
        std::min({limits_.cluster_blocks, limits_.shared_bytes / 4 / exchange_bytes(),
                  ceil_div(wanted_warps, most_warps(true))}),
        1);
  }

  /// How many of the `warps` that could hold a row should share it. A row that is only reduced is
  /// read once however many segments it has, so more warps serve only to fill the GPU. That makes
  /// its bits depend on the number of rows, which is allowed for rows across the lanes.
  [[nodiscard]] int64_t count_useful_warps(int64_t warps) const {
    if (!plan_.is_across || !has_reduced_tensors() || call_.row_steps > 1) {
      return warps;
    }
    const int64_t rows =
        count_elements(geometry_.axes + geometry_.row_rank, geometry_.rank - geometry_.row_rank);
    const int64_t useful =
        ceil_div(limits_.sm_count * tuning::kChainReducingWarps * columns() * kChainLanes, rows);
    return 2 * useful <= warps ? useful : warps;
  }

  /// A thread that had a row of narrow elements to itself would move half a sector at a time, which
  /// is slower than to leave half of two threads' registers unused. Rope needs them full.
  [[nodiscard]] int64_t least_threads() const {
    const bool takes_two = !plan_.is_across && plan_.length > 2 * kChainLanes &&
                           call_.tensors[0].element_size * kChainLanes < kSectorBytes &&
                           call_.lookup.use != RowLookup::Use::position;
    return takes_two ? 2 : 1;
  }

  /// Picks the threads of a group and the segments of a row. For rows along the lanes, it goes by
  /// nothing but the chain, the row's length and the device.
  void shape_groups() {
    const int64_t positions = packs_ * (plan_.is_across ? 1 : kChainLanes);
    auto wanted = std::max<int64_t>(
        {ceil_div(int64_t{plan_.length}, positions), call_.group_packs, least_threads()});
    if (plan_.is_across) {
      plan_.column_bits = __builtin_ctzll(power_of_two_from(
          std::max<int64_t>({kWarpThreads / power_of_two_from(wanted), tuning::kChainColumns,
                             packs_of_whole_runs(plan_.joined_lanes.value())})));
    }
    const int64_t in_warp = kWarpThreads / columns();
    wanted = plan_.joined_lanes.value() > 1 ? std::max(wanted, 2 * in_warp) : wanted;
    int64_t threads = power_of_two_from(wanted);
    int64_t cluster = 1;
    int64_t segments = 1;
    const int64_t warps = ceil_div(wanted, in_warp);
    const bool fits_block = warps <= most_warps(false);
    if (call_.is_elementwise()) {
      // Shorter segments waste fewer threads at the end of a row.
      threads = std::min(threads, in_warp);
      while (threads > tuning::kLeastSplitThreads &&
             round_up(wanted, threads) > tuning::kMostSplitWaste.of(wanted)) {
        threads /= 2;
      }
      segments = ceil_div(wanted, threads);
    } else if (warps > 1) {
      const int64_t useful = count_useful_warps(warps);
      cluster = fits_block ? 1 : choose_cluster(useful);
      if (warps > std::min(useful, cluster * most_warps(false, cluster))) {
        segments = ceil_div(warps, std::min(useful, cluster * most_warps(true, cluster)));
      }
      // A block of one warp makes no exchange.
      const int64_t least = cluster > 1 || plan_.joined_lanes.value() > 1 ? 2 : 1;
      threads = std::max(ceil_div(warps, segments * cluster), least) * in_warp * cluster;
    }
    if (call_.lookup.use == RowLookup::Use::position && wanted > kWarpThreads) {
      fail(ErrorCode::unsupported, call_.op, "rope takes heads of up to ",
           kWarpThreads * packs_ * kChainLanes, " elements, not ", plan_.length);
    }
    plan_.group_threads = FastDivisor(u32(threads));
    plan_.cluster = FastDivisor(u32(cluster));
    plan_.warps = u32(ceil_div(threads / cluster, in_warp));
    plan_.splits = FastDivisor(u32(call_.is_elementwise() ? segments : 1));
    plan_.segments = u32(call_.is_elementwise() ? 1 : segments);
  }

  void count_rows() {
    const ChainGeometry::Axis* const outer = geometry_.axes + geometry_.row_rank;
    int64_t rows = count_elements(outer, geometry_.rank - geometry_.row_rank);
    if (plan_.is_across) {
      plan_.lane_extent = u32(outer->extent);
      plan_.lane_packs = FastDivisor(ceil_div(plan_.lane_extent, kChainLanes));
      rows = rows / outer->extent * plan_.lane_packs.value();
    }
    plan_.rows = u32(rows * plan_.splits.value());
  }

  void map_tensor(int t, ChainTensor& tensor) const {
    const ChainWork::Tensor& given = call_.tensors[t];
    tensor.address = geometry_.address[t];
    tensor.begin = 0;
    tensor.end = given.element_size;
    tensor.slot = 0;
    tensor.dtype = given.dtype;
    tensor.element_size = given.element_size;
    tensor.is_reduced = given.is_reduced;
    MapBuilder positions(tensor.positions);
    MapBuilder rows(tensor.rows);
    for (int a = 0; a < geometry_.rank; ++a) {
      const int64_t extent = geometry_.extent(a);
      const int64_t stride = geometry_.axes[a].stride[t];
      tensor.is_broadcast = tensor.is_broadcast || (stride == 0 && extent > 1 && !given.is_reduced);
      (stride < 0 ? tensor.begin : tensor.end) +=
          static_cast<std::int32_t>(std::max<int64_t>(extent - 1, 0) * stride);
      if (a < geometry_.row_rank) {
        positions.add_axis(std::max<int64_t>(extent, 1), stride);
      } else if (a == geometry_.row_rank && plan_.is_across) {
        tensor.lane_stride = static_cast<std::int32_t>(stride);
        rows.add_axis(plan_.lane_packs.value(), stride * kChainLanes);
      } else {
        rows.add_axis(extent, stride);
      }
    }
    const bool has_levels = tensor.positions.levels > 0;
    std::uint32_t run = plan_.lane_extent;
    if (!plan_.is_across) {
      tensor.lane_stride = static_cast<std::int32_t>(tensor.positions.stride);
      run = has_levels ? tensor.positions.run() : plan_.length;
    }
    const int64_t alignment = std::min(kChainLanes * given.element_size, kChunkBytes);
    const std::uint32_t strides =
        tensor.rows.stride | (plan_.is_across ? tensor.positions.stride : 0);
    const bool lanes_straddle = !plan_.is_across && has_levels && run % kChainLanes != 0;
    tensor.is_scalar = tensor.lane_stride == 0 && !lanes_straddle;
    tensor.has_contiguous_packs = tensor.lane_stride == given.element_size && !lanes_straddle;
    tensor.has_aligned_packs = tensor.has_contiguous_packs && run % kChainLanes == 0 &&
                               (tensor.address | strides) % alignment == 0 &&
                               has_aligned_jumps(tensor.positions, alignment) &&
                               has_aligned_jumps(tensor.rows, alignment);
    tensor.simple_pack_size =
        tensor.has_aligned_packs && tensor.is_simple() ? given.element_size : 0;
    if (given.role == Role::scales || given.role == Role::table) {
      map_last_axis(given, tensor);
    }
  }

  /// Scales and rope's table have a last axis of their own. Rope reads as many pairs at a time as a
  /// chunk has values.
  void map_last_axis(const ChainWork::Tensor& given, ChainTensor& tensor) const {
    const int64_t size = given.element_size;
    const int64_t pairs = kChunkBytes / call_.value_bytes;
    tensor.lane_stride = static_cast<std::int32_t>(given.own_stride);
    tensor.has_aligned_packs = tensor.lane_stride == size && call_.lookup.pairs % pairs == 0 &&
                               (tensor.address | call_.lookup.row_stride) % (pairs * size) == 0;
  }

  /// Whether a thread needs other elements of an input in each turn.
  [[nodiscard]] bool changes(const ChainTensor& input) const {
    const auto varies = [](const auto& map) { return map.stride != 0 || map.levels > 0; };
    return (plan_.segments > 1 ? varies(input.positions) : varies(input.rows)) ||
           plan_.splits.value() > 1 || call_.lookup.skips_loads;
  }

  void place_tensors() {
    plan_.lookup = call_.lookup;
    for (int t = 0; t < call_.count; ++t) {
      const ChainWork::Tensor& given = call_.tensors[t];
      map_tensor(t, plan_.operands[call_.place(t)]);
      if ((given.role == Role::output || given.role == Role::scales) && !given.is_reduced) {
        plan_.stored_segments = plan_.segments > 1 ? plan_.segments : 0;
      }
    }
    order_inputs(true);
    plan_.changing_inputs = plan_.inputs;
    order_inputs(false);
  }

  /// Appends the inputs that change, or the others. Scalars come last, since a thread waits for
  /// their loads.
  void order_inputs(bool changing) {
    for (const bool scalar : {false, true}) {
      for (int t = 0; t < call_.count; ++t) {
        const ChainTensor& input = plan_.operands[call_.place(t)];
        if (call_.tensors[t].role == Role::input && changes(input) == changing &&
            input.is_scalar == scalar) {
          plan_.input_order |= std::uint64_t{call_.place(t)} << 4 * plan_.inputs++;
        }
      }
    }
  }

  /// Gives the inputs their slots, and returns the slot of the first saved value.
  std::uint32_t assign_slots(bool has_two_buffers) {
    std::uint32_t offset = 0;
    for (std::uint32_t i = 0; i <= plan_.inputs; ++i) {
      if (i == plan_.changing_inputs) {
        plan_.buffer_bytes = offset;
        offset *= has_two_buffers ? 2 : 1;
      }
      if (i < plan_.inputs) {
        ChainTensor& input = plan_.operands[plan_.input_place(i)];
        input.slot = offset;
        offset +=
            input.is_scalar ? kSlotBytes : packs_ * slot_bytes(kChainLanes * input.element_size);
      }
    }
    plan_.totals = offset;
    return offset + (plan_.segments > 1 ? u32(totals_slots()) : 0);
  }

  void shape_blocks() {
    const int64_t rows_in_warp =
        kWarpThreads / std::min<int64_t>(plan_.group_threads.value(), kWarpThreads);
    int64_t warps = plan_.warps;
    const int64_t unit = packs_of_whole_runs(plan_.joined_lanes.value());
    int64_t rows_in_block = columns() / unit * unit;
    if (warps == 1 && plan_.segments == 1) {
      // A small call is spread over all SMs.
      warps = std::clamp<int64_t>(plan_.rows / (rows_in_warp * limits_.sm_count), 1,
                                  std::min<int64_t>(tuning::kChainWarps, most_warps(false)));
      rows_in_block = warps * rows_in_warp;
    }
    plan_.rows_in_block = u32(rows_in_block);
    plan_.grid.threads = u32(warps * kWarpThreads);
    plan_.grid.cluster = plan_.cluster.value();
    plan_.turns = 1;
  }

  /// The turns of all clusters together.
  [[nodiscard]] int64_t count_turns() const { return ceil_div(plan_.rows, plan_.rows_in_block); }

  /// Decides how many turns each cluster takes, and returns whether any takes several.
  bool share_out_turns() {
    const Grid& grid = plan_.grid;
    if (grid.shared_bytes * 2 > limits_.shared_bytes) {
      return false;
    }
    const int64_t in_sm = std::min<int64_t>(limits_.shared_bytes / grid.shared_bytes,
                                            tuning::kChainResidentThreads / grid.threads);
    const int64_t blocks =
        std::min(limits_.sm_count * in_sm, limits_.resident_threads() / grid.threads);
    const int64_t resident = std::max<int64_t>(blocks / grid.cluster, 1);
    const int64_t waves = count_turns() / resident;
    plan_.turns = waves < tuning::kChainWavesForTwoTurns ? 1 : 2;
    const int64_t first_turns = tuning::kChainFirstShare.of(count_turns()) / resident;
    plan_.extra_turns = u32(std::max<int64_t>(first_turns - plan_.turns, 0));
    plan_.first_clusters = plan_.extra_turns > 0 ? u32(resident) : 0;
    return plan_.turns + plan_.extra_turns > 1;
  }

  void lay_out_block(std::uint32_t warp_bytes) {
    Grid& grid = plan_.grid;
    plan_.warp_bytes = warp_bytes;
    plan_.exchange = grid.threads / kWarpThreads * warp_bytes;
    plan_.cluster_exchange =
        plan_.exchange + (plan_.warps > 1 ? u32(plan_.warps * exchange_bytes()) : 0);
    grid.shared_bytes = plan_.cluster_exchange + u32(cluster_bytes(grid.cluster));
  }

  const ChainWork& call_;
  ChainGeometry geometry_;
  DeviceLimits limits_;
  RowChainPlan& plan_;
  int packs_;
  std::uint32_t value_slots_;  ///< The bytes of the slots for all of a thread's values.
};

}  // namespace csl::detail

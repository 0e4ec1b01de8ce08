#include "engine/row_chain/planner.hpp"

#include <algorithm>

#include "csl/device/bits.cuh"
#include "csl/engine/core/axes.hpp"
#include "engine/row_chain/lowering.hpp"

namespace csl::detail {
namespace {

using std::int64_t;
using Role = ChainCall::Role;

/// The most reductions that one row step makes: a layer norm that has to start again.
constexpr int kReductionsInStep = 5;

/// The bytes of two totals for each row of a pack.
int64_t totals_bytes(bool is_across, int value_bytes) {
  return int64_t{is_across ? kChainLanes : 1} * 2 * value_bytes;
}

template <class Map>
bool has_aligned_jumps(const Map& map, int64_t alignment) {
  return std::all_of(map.level, map.level + map.levels,
                     [&](const auto& level) { return level.jump % alignment == 0; });
}

class Planner {
 public:
  Planner(const ChainCall& call, const RowArithmetic& arithmetic, const ChainGeometry& geometry,
          const DeviceLimits& limits, RowChainPlan& plan)
      : call_(call),
        arithmetic_(arithmetic),
        geometry_(geometry),
        limits_(limits),
        plan_(plan),
        packs_(chain_packs(arithmetic.value_bytes())),
        value_slots_(slot_bytes(packs_ * kChainLanes * arithmetic.value_bytes())) {}

  void run() {
    plan_.is_across = arithmetic_.kind == Arithmetic::f32 && !call_.needs_positions &&
                      geometry_.has_strided_rows &&
                      geometry_.extent(geometry_.row_rank) >= kChainLanes / 2;
    plan_.length = u32(count_elements(geometry_.axes, geometry_.row_rank));
    plan_.integer_dtype = arithmetic_.integer_dtype;
    shape_groups();
    count_rows();
    place_tensors();
    shape_blocks();
  }

 private:
  [[nodiscard]] int64_t columns() const { return int64_t{1} << plan_.column_bits; }

  [[nodiscard]] int64_t pack_slots(const ChainCall::Tensor& tensor) const {
    return int64_t{packs_} * slot_bytes(kChainLanes * tensor.element_size);
  }

  [[nodiscard]] int64_t exchange_bytes() const {
    return 2 * columns() * totals_bytes(plan_.is_across, arithmetic_.value_bytes());
  }

  [[nodiscard]] int64_t totals_slots() const {
    return int64_t{call_.row_steps} * kReductionsInStep *
           slot_bytes(u32(totals_bytes(plan_.is_across, arithmetic_.value_bytes())));
  }

  /// How many warps a block has room for. It allows for whatever slots any layout would need, since
  /// the shape of a group must not depend on that.
  [[nodiscard]] int64_t most_warps(bool has_segments) const {
    int64_t bytes = (call_.saved_values + 1) * value_slots_ + exchange_bytes() +
                    (has_segments ? totals_slots() : 0);
    for (int t = 0; t < call_.count; ++t) {
      const ChainCall::Tensor& tensor = call_.tensors[t];
      bytes += tensor.role == Role::input ? (has_segments ? 2 : 1) * pack_slots(tensor) : 0;
    }
    if (bytes > limits_.shared_bytes) {
      fail(ErrorCode::unsupported, kEvaluate, "the chain needs ", bytes,
           " bytes of shared memory, but the device has ", limits_.shared_bytes,
           "; evaluate it as two chains");
    }
    const int threads = has_segments ? tuning::kBlockThreads : tuning::kMaxBlockThreads;
    return std::min<int64_t>(threads / kWarpThreads, limits_.shared_bytes / bytes);
  }

  /// Picks the threads of a group and the segments of a row, from nothing but the chain, the row's
  /// length and the device's shared memory.
  void shape_groups() {
    const int64_t positions = packs_ * (plan_.is_across ? 1 : kChainLanes);
    const auto wanted =
        std::max<int64_t>({ceil_div(int64_t{plan_.length}, positions), call_.group_packs, 1});
    int64_t threads = power_of_two_from(wanted);
    plan_.column_bits =
        plan_.is_across
            ? __builtin_ctzll(std::max<int64_t>(kWarpThreads / threads, tuning::kChainColumns))
            : 0;
    const int64_t in_warp = kWarpThreads / columns();
    const int64_t most = most_warps(false) * in_warp;
    int64_t segments = 1;
    if (call_.is_elementwise()) {
      // Shorter segments waste fewer threads at the end of a row.
      threads = std::min(threads, in_warp);
      while (threads > tuning::kLeastSplitThreads &&
             round_up(wanted, threads) > tuning::kMostSplitWaste.of(wanted)) {
        threads /= 2;
      }
      segments = ceil_div(wanted, threads);
    } else if (wanted > in_warp) {
      segments = wanted > most ? ceil_div(wanted, most_warps(true) * in_warp) : 1;
      threads = round_up(ceil_div(wanted, segments), in_warp);
    }
    if (call_.lookup.use == RowLookup::Use::position && wanted > kWarpThreads) {
      fail(ErrorCode::unsupported, kEvaluate, "rope takes heads of up to ",
           kWarpThreads * packs_ * kChainLanes, " elements, not ", plan_.length);
    }
    plan_.group_threads = FastDivisor(u32(threads));
    plan_.warps = u32(ceil_div(threads, in_warp));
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
    const ChainCall::Tensor& given = call_.tensors[t];
    tensor.address = geometry_.address[t];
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
    const int64_t alignment = load_alignment(kChainLanes * given.element_size);
    const std::uint32_t strides =
        tensor.rows.stride | (plan_.is_across ? tensor.positions.stride : 0);
    const bool lanes_straddle = !plan_.is_across && has_levels && run % kChainLanes != 0;
    tensor.is_scalar = tensor.lane_stride == 0 && !lanes_straddle;
    tensor.has_aligned_packs = tensor.lane_stride == given.element_size && run % kChainLanes == 0 &&
                               (tensor.address | strides) % alignment == 0 &&
                               has_aligned_jumps(tensor.positions, alignment) &&
                               has_aligned_jumps(tensor.rows, alignment);
    if (given.role == Role::scales || given.role == Role::table) {
      map_last_axis(call_.chain.inputs()[t], tensor);
    }
  }

  /// Scales and rope's table have a last axis of their own. Rope reads as many pairs at a time as a
  /// chunk has values.
  void map_last_axis(const AnyView& view, ChainTensor& tensor) const {
    const int64_t size = view.element_size();
    const int64_t pairs = kChunkBytes / arithmetic_.value_bytes();
    tensor.lane_stride = static_cast<std::int32_t>(view.strides()[view.rank() - 1] * size);
    tensor.has_aligned_packs = tensor.lane_stride == size && call_.lookup.pairs % pairs == 0 &&
                               (tensor.address | call_.lookup.row_stride) % (pairs * size) == 0;
  }

  /// Whether a thread needs other elements of an input in each turn.
  [[nodiscard]] bool changes(const ChainTensor& input) const {
    return input.rows.stride != 0 || input.rows.levels > 0 || plan_.splits.value() > 1 ||
           plan_.segments > 1 || call_.lookup.skips_loads;
  }

  void place_tensors() {
    plan_.lookup = call_.lookup;
    plan_.stored_segments = 1;
    std::uint8_t next = 0;
    for (int t = 0; t < call_.count; ++t) {
      const ChainCall::Tensor& given = call_.tensors[t];
      if (given.role < Role::lookup) {
        places_[t] = next++;
      } else {
        places_[t] = given.role == Role::lookup ? kLookupTensor : kQueryTensor;
      }
      map_tensor(t, plan_.operands[places_[t]]);
      if ((given.role == Role::output || given.role == Role::scales) && !given.is_reduced) {
        plan_.stored_segments = plan_.segments;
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
        const ChainTensor& input = plan_.operands[places_[t]];
        if (call_.tensors[t].role == Role::input && changes(input) == changing &&
            input.is_scalar == scalar) {
          plan_.input_order |= std::uint64_t{places_[t]} << 4 * plan_.inputs++;
        }
      }
    }
  }

  /// Gives the inputs their slots, and writes the instructions that use them.
  void assign_slots(bool has_two_buffers) {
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
    plan_.totals = offset + call_.saved_values * value_slots_;
    plan_.workspace = plan_.totals + (plan_.segments > 1 ? u32(totals_slots()) : 0);
    const bool has_workspace = lower(call_, arithmetic_, places_, offset, plan_);
    plan_.warp_bytes = plan_.workspace + (has_workspace ? value_slots_ : 0);
  }

  void shape_blocks() {
    const int64_t rows_in_warp =
        kWarpThreads / std::min<int64_t>(plan_.group_threads.value(), kWarpThreads);
    int64_t warps = plan_.warps;
    int64_t rows_in_block = columns();
    if (warps == 1 && plan_.segments == 1) {
      // A small call is spread over all SMs.
      warps = std::clamp<int64_t>(plan_.rows / (rows_in_warp * limits_.sm_count), 1,
                                  std::min<int64_t>(tuning::kChainWarps, most_warps(false)));
      rows_in_block = warps * rows_in_warp;
    }
    const int64_t groups = ceil_div(int64_t{plan_.rows}, rows_in_block);
    int64_t turns =
        plan_.segments > 1
            ? 1
            : std::clamp<int64_t>(groups * warps * kWarpThreads / limits_.resident_threads(), 1,
                                  tuning::kChainTurns);
    const auto shared_bytes = [&] { return warps * (plan_.warp_bytes + exchange_bytes()); };
    assign_slots(turns > 1 || plan_.segments > 1);
    if (turns > 1 && shared_bytes() * 2 > limits_.shared_bytes) {
      turns = 1;
      assign_slots(false);
    }
    plan_.turns = u32(turns);
    plan_.rows_in_block = u32(rows_in_block);
    plan_.exchange = u32(warps * plan_.warp_bytes);
    plan_.grid = {u32(ceil_div(groups, turns)), u32(warps * kWarpThreads),
                  plan_.warps > 1 ? u32(shared_bytes()) : plan_.exchange};
  }

  const ChainCall& call_;
  const RowArithmetic& arithmetic_;
  const ChainGeometry& geometry_;
  const DeviceLimits& limits_;
  RowChainPlan& plan_;
  int packs_;
  std::uint32_t value_slots_;  ///< The bytes of the slots for all of a thread's values.
  std::uint8_t places_[kMaxChainTensors] = {};
};

}  // namespace

void plan_row_chain(const ChainCall& call, const RowArithmetic& arithmetic,
                    const ChainGeometry& geometry, const DeviceLimits& limits, RowChainPlan& plan) {
  Planner(call, arithmetic, geometry, limits, plan).run();
}

std::string RowChainPlan::describe() const {
  return text(is_known ? "steps known" : "steps read at run time", "; rows of ", length,
              is_across ? " across" : " along", " the lanes, ", group_threads.value(),
              " threads a row, ", rows_in_block, " rows a block, ", turns, " turns",
              segments > 1 ? text(", ", segments, " segments") : "");
}

}  // namespace csl::detail

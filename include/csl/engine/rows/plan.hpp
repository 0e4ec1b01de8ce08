#pragma once

// How the row chain kernel divides a call among threads.
//
// A thread holds `packs` packs of 8 lanes, and a pack's lanes are neighbours in memory. If the rows
// are contiguous, they lie *along* the lanes. Otherwise they lie *across* them, and each lane
// belongs to another row. The threads of a group take the row's packs in turn:
//
//     along, a group of 2:   row 0   |t0 t0 .. t0|t1 t1 .. t1|t0 t0 .. t0|t1 t1 .. t1| ...
//
//     across, a group of 2:  rows 0 to 7 at position 0   |t0 t0 .. t0|
//                                        at position 1   |t1 t1 .. t1|
//
// Below, "row" means the 8 rows of a pack if they lie across. What a group holds at one time is a
// *segment*, which is the whole row unless that is long.
//
// Each input is first copied to *slots* in shared memory. A thread's slots are filled by itself or
// by its warp, so this needs no barrier for the block.

#include <algorithm>
#include <cstdint>
#include <string>

#include "csl/engine/core/grid.hpp"
#include "csl/engine/core/index_map.hpp"
#include "csl/ops/chain.hpp"
#include "csl/runtime/dry_run.hpp"

namespace csl::detail {

inline constexpr int kChainLanes = 8;

/// The packs of a thread that computes in values of this size.
CSL_INLINE constexpr int chain_packs(int value_bytes) { return value_bytes == 4 ? 4 : 1; }

/// The most reductions that run together.
inline constexpr int kMaxTotals = 2;

/// A slot is one chunk for each thread of a warp.
inline constexpr std::uint32_t kSlotBytes = kWarpThreads * kChunkBytes;

/// The bytes of the slots that hold `bytes` for each thread.
CSL_INLINE constexpr std::uint32_t slot_bytes(std::uint32_t bytes) {
  return ceil_div(bytes, kChunkBytes) * kSlotBytes;
}

/// The most axes, after merging, that number a chain's rows, and the positions in a row.
inline constexpr int kMaxOuterAxes = 6;
inline constexpr int kMaxRowAxes = 4;

/// A tensor of a chain. Offsets are in bytes from `address`, and may be negative.
struct ChainTensor {
  std::uintptr_t address;
  std::int32_t begin;  ///< The offsets that its bytes lie between.
  std::int32_t end;
  std::uint32_t slot;
  std::int32_t lane_stride;
  DType dtype;
  std::uint8_t element_size;
  bool has_contiguous_packs;
  bool has_aligned_packs;         ///< They are also aligned and whole.
  std::uint8_t simple_pack_size;  ///< `element_size` if it also is_simple(), and otherwise 0.
  bool is_broadcast;              ///< Many rows read the same elements, which should stay in L1.
  bool is_scalar;                 ///< All lanes of a pack are the same element.
  bool is_reduced;                ///< It follows a reduction, so it has one element for each row.
  IndexMap<FastDivisor, kMaxRowAxes - 1> positions;
  IndexMap<FastDivisor, kMaxOuterAxes - 1> rows;

  /// Whether a row is one run and the rows lie along up to three axes, so that finding an element
  /// takes no loop.
  [[nodiscard]] bool is_simple() const { return positions.levels == 0 && rows.levels <= 2; }
};

/// A plan has its tensors in the order of the instructions that use them, so a kernel that knows
/// its instructions knows their places. The last two places are for RowLookup: the positions or
/// lengths, and a tensor with no memory, whose offsets are the queries of a causal mask. The first
/// of those counts among the chain's own tensors, so the others need its place only if it is
/// absent.
inline constexpr int kMaxChainTensors = Chain::kMaxInputs + 2;
inline constexpr int kLookupTensor = kMaxChainTensors - 2;
inline constexpr int kQueryTensor = kMaxChainTensors - 1;

/// A number that a row looks up in memory: its position for rope, or its length for a mask.
struct RowLookup {
  enum class Use : std::uint8_t { none, position, length };

  Use use;
  bool skips_loads;  ///< Masked elements need not be read.
  bool has_tensor;   ///< False for a causal mask with no lengths.
  bool is_causal;
  std::uint32_t limit;      ///< The rows of rope's table, or the number of queries.
  std::uint32_t pairs;      ///< How many pairs rope rotates.
  std::int64_t row_stride;  ///< Of rope's table.
};

struct RowChainPlan {
  static constexpr Kernel kKernel = Kernel::row_chain;

  // A thread's number is `column + columns * (rank + group_threads * the rest)`. Columns are
  // neighbouring rows; there are several only if rows lie across. A group may span the blocks of a
  // cluster, and the threads are then numbered through all of them.
  std::uint32_t column_bits;
  FastDivisor group_threads;
  std::uint32_t warps;  ///< That a group spans in a block. If several, they are the whole block.
  std::uint32_t rows_in_block;
  std::uint32_t turns;  ///< How many times a block takes that many rows.
  /// The first clusters, which all start at once, take extra turns. Those that follow are short, so
  /// that the SMs finish together. The first take their rows as in a grid-stride loop, since DRAM
  /// is quicker when the GPU works on neighbouring rows.
  std::uint32_t first_clusters;
  std::uint32_t extra_turns;

  std::uint32_t rows;
  std::uint32_t length;  ///< Of a row.
  /// A chain with no reduction treats each of a row's segments as a row, and this is their number.
  FastDivisor splits;
  /// Otherwise a group takes the segments in turn, once for each reduction and once to store.
  std::uint32_t segments;
  /// The turns after the last reduction. It is 0 unless tensors that are not reduced are stored.
  std::uint32_t stored_segments;

  /// If rows lie across: the extent of the lanes' axis, and the packs along it.
  std::uint32_t lane_extent;
  FastDivisor lane_packs;
  /// This many neighbouring lanes make up one row, as the channels of a group do in NHWC.
  FastDivisor joined_lanes;

  // A warp's slots are two buffers for the inputs that change from turn to turn, and then the rest.
  std::uint32_t buffer_bytes;
  std::uint32_t warp_bytes;
  std::uint32_t workspace;  ///< The slots in which a loop can index a thread's values.
  std::uint32_t totals;     ///< The slots for the results of reductions, if there are segments.
  std::uint32_t exchange;   ///< Where warps exchange their totals, after the slots of all warps.
  std::uint32_t cluster_exchange;  ///< The same for blocks. It starts with two mbarriers.
  FastDivisor cluster;             ///< The blocks of a cluster.

  /// The places of the inputs, four bits each, in the order in which they are copied to slots.
  /// Those that change come first.
  std::uint64_t input_order;
  std::uint32_t changing_inputs;
  std::uint32_t inputs;
  RowLookup lookup;

  bool is_across;
  bool is_known;  ///< Whether the kernel was compiled for these very instructions.
  Grid grid;

  ChainTensor operands[kMaxChainTensors];

  [[nodiscard]] CSL_INLINE std::uint32_t input_place(std::uint32_t i) const {
    return input_order >> 4 * i & 15;
  }

  /// Whether rows are one segment, all tensors are simple, and each input has aligned packs or is a
  /// scalar of a float type. A kernel for only such plans needs fewer registers.
  [[nodiscard]] bool is_simple() const {
    bool is = segments == 1;
    for (std::uint32_t i = 0; is && i < inputs; ++i) {
      const ChainTensor& input = operands[input_place(i)];
      is = input.is_scalar ? is_among(FloatTypes{}, input.dtype) : input.has_aligned_packs;
    }
    return is && std::all_of(operands, operands + kMaxChainTensors,
                             [](const ChainTensor& tensor) { return tensor.is_simple(); });
  }

  [[nodiscard]] std::string describe() const {
    return text(is_known ? "steps known" : "steps read at run time", "; rows of ", length,
                is_across ? " across" : " along", " the lanes, ", group_threads.value(),
                " threads a row, ", rows_in_block, " rows a block, ", turns, " turns",
                extra_turns > 0 ? text(", ", extra_turns, " extra turns") : "",
                segments > 1 ? text(", ", segments, " segments") : "",
                joined_lanes.value() > 1 ? text(", ", joined_lanes.value(), " lanes joined") : "");
  }
};

}  // namespace csl::detail

#pragma once

// The kernel for RowChainPlan. In each turn a thread starts to copy its inputs for the next turn,
// waits for those of this turn, and runs the steps on them.
//
// One body serves every chain. Its `Program` says what the steps are:
//
//     Unit<Shape>                      a RowUnit, or a class derived from one
//     kMayMask, kMayRotate, kMaySplit  false leaves out the code for lookups and for split rows
//     kRegisters<Shape>                the cap on a thread's registers
//     fetch(plan, slots, fragment, buffer, is_first)   starts to copy the inputs to their slots
//     run(plan, unit)                  runs the steps

#include <cstdint>

#include "csl/engine/core/launch.cuh"
#include "csl/engine/rows/row_unit.cuh"

namespace csl::detail {

template <class Shape, class Program>
struct RowChainKernel {
  static constexpr int kThreads = tuning::kMaxBlockThreads;
  static constexpr int kRegisters = Program::template kRegisters<Shape>;

  RowChainPlan plan;
  Program program;

  [[nodiscard]] Grid grid() const { return plan.grid; }

  CSL_INLINE void operator()(Block block) const {
    Unit unit(block, plan);
    const bool has_segments = !Shape::kIsSimple && plan.segments > 1;
    const std::uint32_t cluster = block.index() / plan.cluster;
    const bool is_first = cluster < plan.first_clusters;
    const std::uint32_t first_row =
        (is_first ? cluster : cluster * plan.turns + plan.first_clusters * plan.extra_turns) *
        plan.rows_in_block;
    const std::uint32_t row_step = (is_first ? plan.first_clusters : 1) * plan.rows_in_block;
    const std::uint32_t first_thread = block.index() % plan.cluster * plan.grid.threads;
    // A row of several segments takes turns until its reductions are known, and then enough more to
    // store it.
    std::uint32_t last_turn = has_segments ? ~0U : plan.turns + (is_first ? plan.extra_turns : 0);
    unit.stores = !has_segments;
    PerThread<ChainFragment> next{};
    CSL_NO_UNROLL
    for (std::uint32_t turn = 0; turn <= last_turn; ++turn) {
      const std::uint32_t buffer = turn % 2 * plan.buffer_bytes;
      unit.rows.for_each_thread([&](Thread& thread, std::uint32_t t) {
        thread.fragment = next[t];
        next[t] = has_segments ? locate(first_row, turn % plan.segments, first_thread + t)
                               : locate(first_row + turn * row_step, 0, first_thread + t);
        if (turn == 0) {
          block.await_inputs();
        }
        if (turn < last_turn) {
          program.fetch(plan, unit.rows.slots(t), unmasked(next[t]), buffer, turn == 0);
        }
        end_group_of_copies();
      });
      if (turn == 0) {
        unit.rows.await_cluster();
      } else {
        finish_fetch(unit);
        unit.buffer = plan.buffer_bytes - buffer;
        unit.stores_reduced = plan.stored_segments == 0 || turn == last_turn;
        unit.rows.start_segment();
        program.run(plan, unit);
        if (has_segments && !unit.stores && !unit.rows.is_waiting()) {
          unit.stores = true;
          last_turn = turn + plan.stored_segments;
        }
      }
    }
    if (has_segments) {
      finish_copies_to_shared();  // The last turn may not have known that it was the last.
    }
  }

 private:
  using Unit = typename Program::template Unit<Shape>;
  using Thread = typename Unit::Thread;
  static constexpr bool kMayMask = !Shape::kAcross && Program::kMayMask;
  static constexpr bool kMayRotate = !Shape::kAcross && Program::kMayRotate;

  /// The part of a fragment that has to be read.
  [[nodiscard]] CSL_INLINE ChainFragment unmasked(ChainFragment fragment) const {
    if (kMayMask && plan.lookup.skips_loads) {
      fragment.end = lesser(fragment.end, look_up(fragment.row));
    }
    return fragment;
  }

  /// Waits for this turn's inputs. The lookup comes first, so that its load overlaps the wait.
  CSL_INLINE void finish_fetch(Unit& unit) const {
    if ((kMayMask || kMayRotate) && plan.lookup.use != RowLookup::Use::none) {
      unit.rows.for_each_thread([&](Thread& thread, std::uint32_t /*t*/) {
        thread.looked_up = look_up(thread.fragment.row);
      });
    }
    finish_copies_before_last_group();
    if constexpr (!Shape::kIsSimple) {
      sync_warp();  // Threads may have filled each other's slots.
    }
  }

  /// Thread `t`'s fragment, if its cluster has the rows from `first_row` on.
  [[nodiscard]] CSL_INLINE ChainFragment locate(std::uint32_t first_row, std::uint32_t segment,
                                                std::uint32_t t) const {
    const std::uint32_t column_bits = Shape::kAcross ? plan.column_bits : 0;
    const std::uint32_t in_column = t >> column_bits;
    const std::uint32_t in_block =
        (in_column / plan.group_threads << column_bits) + (t & ((1U << column_bits) - 1));
    const std::uint32_t wanted = first_row + in_block;
    // A thread with no row takes the last one's number, so that what it looks up exists.
    std::uint32_t row = lesser(wanted, plan.rows - 1);
    int lanes = kChainLanes;
    if constexpr (Shape::kAcross) {
      lanes = lesser<int>(lanes, plan.lane_extent - row % plan.lane_packs * kChainLanes);
    } else if constexpr (Program::kMaySplit) {
      segment += row % plan.splits;
      row = row / plan.splits;
    }
    const std::uint32_t pack =
        segment * Shape::kPacks * plan.group_threads.value() + in_column % plan.group_threads;
    // Joined lanes may leave some columns unused.
    const bool exists = wanted < plan.rows && (!Shape::kAcross || in_block < plan.rows_in_block);
    return {row, pack * Shape::kPositions, exists ? static_cast<int>(plan.length) : 0,
            exists ? lanes : 0};
  }

  /// A row's position in rope's table, which is -1 if the table lacks it, or how many of its
  /// elements a mask keeps.
  [[nodiscard]] CSL_INLINE std::int32_t look_up(std::uint32_t row) const {
    const RowLookup& lookup = plan.lookup;
    std::int64_t number = plan.length;
    if (lookup.has_tensor) {
      const ChainTensor& tensor = plan.operands[kLookupTensor];
      const char* const address = Addressing<Shape>::row_of(tensor, row);
      number = tensor.element_size == 8 ? bit_cast<std::int64_t>(load_bits<8>(address))
                                        : bit_cast<std::int32_t>(load_bits<4>(address));
    }
    if (kMayRotate && (!kMayMask || lookup.use == RowLookup::Use::position)) {
      return number >= 0 && number < lookup.limit ? static_cast<std::int32_t>(number) : -1;
    }
    auto length = static_cast<std::int32_t>(clamped<std::int64_t>(number, 0, plan.length));
    if (lookup.is_causal) {
      const ChainTensor& queries = plan.operands[kQueryTensor];
      const auto query = queries.address + Addressing<Shape>::offset_of_row(queries, row);
      length -= static_cast<std::int32_t>(lookup.limit - 1 - query);
    }
    return length;
  }
};

}  // namespace csl::detail

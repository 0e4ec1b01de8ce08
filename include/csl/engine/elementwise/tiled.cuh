#pragma once

// The kernel for TiledPlan; tiled_plan.hpp explains the scheme. A block takes one tile. Its threads
// start the copies of every input to shared memory, work out their walks over the output while
// those are in flight, and meet at one barrier. Then each gathers packs from the shared tiles,
// applies the op and stores.

#include <cstdint>
#include <utility>

#include "csl/device/intrinsics.cuh"
#include "csl/engine/core/block.cuh"
#include "csl/engine/core/grid.hpp"
#include "csl/engine/core/pack_io.cuh"
#include "csl/engine/elementwise/tiled_plan.hpp"
#include "csl/engine/tile/tile_io.cuh"

namespace csl::detail {

/// Where the tile of block `number` lies, and which of its elements that block writes. Tiles may
/// overlap, so a block skips the rows before `first_row`, and the columns outside [begin, end).
template <std::size_t N>
struct TileBounds {
  std::uint32_t offset[N];  ///< Of the tile's lowest address, in each operand's region.
  std::uint32_t first_row = 0;
  std::uint32_t begin = 0;
  std::uint32_t end;
  /// The plan's boundary_mask if another tile has the columns before `begin`, and otherwise 0.
  /// `end_mask` is the same for the columns from `end` on.
  std::uint32_t begin_mask = 0;
  std::uint32_t end_mask = 0;

  CSL_INLINE TileBounds(const TiledPlan<N>& plan, std::uint32_t number) : end(plan.row_length) {
    CSL_UNROLL
    for (std::size_t o = 0; o < N; ++o) {
      offset[o] = plan.origin[o];
    }
    const auto move_along = [&](const GridAxis<N>& axis, std::uint32_t index) {
      const std::uint32_t wanted = index * axis.step;
      // The last tile is moved back to fit, and so overlaps its neighbour by `wanted - start`.
      const std::uint32_t start = lesser(wanted, axis.last_start);
      CSL_UNROLL
      for (std::size_t o = 0; o < N; ++o) {
        offset[o] += start * axis.stride[o];
      }
      first_row += (wanted - start) * axis.rows_per_index;
      if (axis.columns_per_index != 0) {
        const bool last = wanted >= axis.last_start;
        begin = (wanted - start) * axis.columns_per_index;
        end = last ? end : axis.step * axis.columns_per_index;
        begin_mask = wanted == 0 ? 0 : plan.boundary_mask;
        end_mask = last ? 0 : plan.boundary_mask;
      }
    };
    plan.grid.visit_digits(number, 0, plan.grid.rank(), move_along);
  }
};

template <class Op>
struct TiledKernel {
  static constexpr int kThreads = tuning::kMaxBlockThreads;
  static constexpr int kLanes = Op::kLanes;

  TiledPlan<Op::kInputs + 1> plan;
  Op op;

  [[nodiscard]] Grid grid() const { return {plan.blocks, plan.threads, plan.shared_bytes}; }

  CSL_INLINE void operator()(Block block) const {
    run(block, std::make_index_sequence<Op::kInputs>{});
  }

 private:
  static constexpr std::uint32_t kSize = Op::kOutSize;
  using Slot = PackSlot<kSize, kLanes>;

  template <std::size_t... I>
  CSL_INLINE void run(Block block, std::index_sequence<I...> /*inputs*/) const {
    const TileBounds<Op::kInputs + 1> tile(plan, block.index());
    (start_tile_load<Op::kSizesVary ? 1 : Op::template kSize<I>>(block, plan.inputs[I],
                                                                 tile.offset[I + 1]),
     ...);

    // The barrier is in the first call of write(), so that a thread works out its first walk while
    // the copies are in flight. Every thread must reach it, so each takes at least one walk, even
    // if that has no steps.
    bool tiles_ready = false;
    const TileWalk& walk = plan.walk;
    CSL_NO_UNROLL
    for (const std::uint32_t index : block.share(greater(walk.starts, block.size()))) {
      TileWalk::Start at = walk.start(index);
      at.steps = index < walk.starts ? at.steps : 0;
      // Skip the rows that belong to the previous tile.
      for (; at.row < tile.first_row && at.steps > 0; --at.steps) {
        at.row += walk.row_step;
      }
      const std::uint32_t row_offset = tile.offset[0] + plan.row_in_output(at.row);
      const int begin = boundary(row_offset, tile.begin, tile.begin_mask);
      const int end = boundary(row_offset, tile.end, tile.end_mask);
      // Packs are aligned in the output, so a row's first one may start before `begin`.
      int column = begin - static_cast<int>((row_offset / kSize + begin) % kLanes) +
                   static_cast<int>(at.pack * kLanes);
      const int column_step = static_cast<int>(walk.pack_step * kLanes);

      // The packs at the ends of a row may be partial, and need slots of their own. So a walk along
      // a row takes up to three turns of this loop: its first pack, the full ones and its last.
      do {
        const Slot slot(column, begin, end, plan.row_length);
        at.steps = column < end ? at.steps : 0;
        std::uint32_t steps = slot.full() || column_step == 0 ? at.steps : lesser(at.steps, 1U);
        while (steps > 1 && column_step != 0 &&
               column + static_cast<int>(steps - 1) * column_step + kLanes > end) {
          --steps;
        }
        write(tiles_ready, slot, row_offset, steps,
              Gather<Op, I>(block, op, plan.inputs[I], tile.offset[I + 1], index, at.row,
                            slot.first())...);
        at.steps -= steps;
        column += static_cast<int>(steps) * column_step;
      } while (at.steps > 0 && column < end);
    }
  }

  /// The first column from `column` on whose byte offset in the output has none of the bits of
  /// `mask`. Two neighbouring tiles both find it, so they agree on where one hands the row to the
  /// other.
  static CSL_INLINE int boundary(std::uint32_t row_offset, std::uint32_t column,
                                 std::uint32_t mask) {
    return static_cast<int>(column + ((0 - row_offset - column * kSize) & mask) / kSize);
  }

  /// Gathers, computes and stores `steps` packs of a walk. A thread's first call waits for the
  /// shared tiles. Before it waits, it prefetches the sectors that its partial packs will be stored
  /// to, since a store to part of a sector needs the rest from DRAM.
  template <class... Gathers>
  CSL_INLINE void write(bool& tiles_ready, const Slot& slot, std::uint32_t row_offset,
                        std::uint32_t steps, Gathers... inputs) const {
    if (!tiles_ready) {
      if (!slot.full()) {
        const std::uint32_t edge = slot.first() == 0 ? 0 : (slot.first() + kLanes - 1) * kSize;
        CSL_NO_UNROLL
        for (std::uint32_t k = 0; k < steps; ++k) {
          prefetch_to_l2(plan.out + (row_offset + edge + k * plan.walk.byte_step));
        }
      }
      // A thread that copied nothing has not called await_inputs(). It may store all the same,
      // since those that did copy have called it before they reach this barrier.
      finish_copies_to_shared();
      Block::sync();
      tiles_ready = true;
    }
    CSL_NO_UNROLL
    for (; steps > 0; --steps, row_offset += plan.walk.byte_step) {
      slot.store(plan.out, row_offset, op.template apply<kLanes>(inputs.next()...));
    }
  }
};

}  // namespace csl::detail

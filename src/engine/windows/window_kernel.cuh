#pragma once

// The kernel of the window ops; window_plan.hpp explains the scheme. A block loads the inputs of
// its tile, its threads walk the tile's columns, and, if the columns are spread, it copies the
// outputs from shared memory. An op has:
//
//     kSize                    the bytes of an element
//     kMayPack                 whether it supports ColumnAccess::packed
//     kMayUseWide              whether it supports ColumnAccess::wide
//     walk(column, context)    computes and writes the column's outputs
//
// If it also sets kMayOverflow, walk() returns false for a column that it may have got wrong, and
// walk_slow_path() then writes that column again. `kPackedRegisters`, if it has that, caps the
// registers of its kernel for packed columns.

#include <cstdint>
#include <type_traits>

#include "engine/core/build.cuh"
#include "engine/tile/tile_copy.cuh"
#include "engine/windows/column.cuh"
#include "engine/windows/window_planner.hpp"

namespace csl::detail {

template <class Op, class = void>
inline constexpr bool kMayOverflow = false;

template <class Op>
inline constexpr bool kMayOverflow<Op, std::enable_if_t<Op::kMayOverflow>> = true;

template <class Op, class = void>
inline constexpr int kPackedRegisters = 0;

template <class Op>
inline constexpr int kPackedRegisters<Op, std::enable_if_t<(Op::kPackedRegisters > 0)>> =
    Op::kPackedRegisters;

template <class Op, ColumnAccess kAccess>
struct WindowKernel {
  static constexpr int kThreads = kMaxWindowThreads;
  static constexpr int kRegisters = kAccess == ColumnAccess::packed ? kPackedRegisters<Op> : 0;

  WindowPlan plan;
  Op op;

  [[nodiscard]] Grid grid() const { return {plan.blocks, plan.threads, plan.shared_bytes}; }

  CSL_INLINE void operator()(Block block) const {
    const Place tile =
        plan.grid.advance(plan.grid.first<kWindowOperands>(), block.index(), 0, plan.grid.rank());
    WindowTiles shared_tiles{};
    if constexpr (kAccess == ColumnAccess::direct) {
      block.await_inputs();
    } else {
      shared_tiles = {load(block, tile),
                      shared_origin(block, plan.output_shared_begin, tile.address[kWindowOutput])};
    }
    CSL_NO_UNROLL
    for (const std::uint32_t number : block.share(plan.columns)) {
      if constexpr (kMayOverflow<Op>) {
        bool is_right = true;
        with_column(block, tile, shared_tiles, number,
                    [&](auto& column, const ColumnContext& context) {
                      is_right = op.walk(column, context);
                    });
        if (CSL_UNLIKELY(!is_right)) {
          // opaque() has the column worked out anew, and not kept in registers for this rare case.
          with_column(block, tile, shared_tiles, opaque(number),
                      [&](auto& column, const ColumnContext& context) {
                        op.walk_slow_path(column, context);
                      });
        }
      } else {
        with_column(block, tile, shared_tiles, number,
                    [&](auto& column, const ColumnContext& context) { op.walk(column, context); });
      }
    }
    if constexpr (kAccess == ColumnAccess::spread) {
      const TileMover<Op::kSize> mover(block, plan.output, tile.address[kWindowOutput],
                                       shared_tiles.output, tile.counts);
      // Constructing TileStores is the barrier between writing the shared tile and copying it out.
      mover.start_store(TileStores(block, plan.output.uses_tma));
    }
  }

 private:
  using Place = TilePlace<kWindowOperands>;

  /// Stages the tile's inputs and waits for them. Returns WindowTiles::input, the shared address
  /// that the input at x = y = 0 would have.
  [[nodiscard]] CSL_INLINE std::uint32_t load(Block block, const Place& tile) const {
    const Interval xs = plan.stages_all_x ? Interval{0, plan.x.extent}
                                          : plan.x.sources(tile.address[kOutputX], tile.counts[kX]);
    const Interval ys = plan.stages_all_y ? Interval{0, plan.y.extent}
                                          : plan.y.sources(tile.address[kOutputY], tile.counts[kY]);
    TileCounts counts = tile.counts;
    counts[kX] = xs.end - xs.begin;
    counts[kY] = ys.end - ys.begin;
    const std::uintptr_t address = tile.address[kWindowInput] +
                                   xs.begin * plan.stride[kWindowInput][kX] +
                                   ys.begin * plan.stride[kWindowInput][kY];
    const std::uint32_t shared = shared_origin(block, kTilesBegin, address);
    const TileMover<Op::kSize> mover(block, plan.input, address, shared, counts);
    TileLoads loads(block, plan.input.uses_tma);
    block.await_inputs();
    mover.start_load(loads);
    loads.wait();
    return shared - xs.begin * plan.input_shared_stride[kX] -
           ys.begin * plan.input_shared_stride[kY];
  }

  /// Calls `walk(column, context)` for the column of this number, unless it lies beyond the end of
  /// a tile that is shorter than the others.
  template <class Walk>
  CSL_INLINE void with_column(Block block, const Place& tile, WindowTiles shared_tiles,
                              std::uint32_t number, const Walk& walk) const {
    using ColumnT = Column<kAccess, Op::kSize>;
    TileCounts index;
    bool is_inside = true;
    CSL_UNROLL
    for (int axis = 0; axis < kTileAxes; ++axis) {
      index[axis] = number / plan.period[axis] % plan.columns_along[axis];
      index[axis] *= axis == kY ? plan.column_rows : 1;
      index[axis] *=
          axis == axis_of_lanes(kAccess) && kAccess != ColumnAccess::spread ? ColumnT::kLanes : 1;
      is_inside = is_inside && index[axis] < tile.counts[axis];
    }
    if (is_inside) {
      const ColumnContext context{plan, tile, index,
                                  lesser(plan.column_rows, tile.counts[kY] - index[kY])};
      ColumnT column(block, context, shared_tiles);
      walk(column, context);
    }
  }
};

/// Launches the kernel for `kAccess` if that is the one that the plan chose.
template <ColumnAccess kAccess, class Op>
static void launch_if_planned(const Target& target, const WindowPlan& plan, const Op& op) {
  if (plan.access == kAccess) {
    launch<kBuiltBackends>(target, WindowKernel<Op, kAccess>{plan, op});
  }
}

/// Validates, plans and launches a window op.
template <class Op>
static void run_windows(const WindowCall& call, const Op& op) {
  const std::optional<WindowWork> work = call.validate();
  if (!work) {
    return;
  }
  const Target target = find_target<kBuiltBackends>(call.op, call.executor);
  const WindowPlan plan = plan_windows(*work, target.limits, Op::kMayPack, Op::kMayUseWide);
  launch_if_planned<ColumnAccess::spread>(target, plan, op);
  launch_if_planned<ColumnAccess::direct>(target, plan, op);
  if constexpr (Op::kMayPack) {
    launch_if_planned<ColumnAccess::packed>(target, plan, op);
  }
  if constexpr (Op::kMayUseWide) {
    launch_if_planned<ColumnAccess::wide>(target, plan, op);
  }
}

}  // namespace csl::detail

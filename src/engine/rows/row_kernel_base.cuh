#pragma once

#include <cstdint>

#include "csl/engine/core/grid.hpp"
#include "engine/rows/row_context.cuh"

namespace csl::detail {

/// What the kernels for RowPlan share: finding a tile, loading it and storing it.
template <class Op, Kernel Kind>
struct RowKernelBase {
  static constexpr int kThreads = kMaxRowThreads;
  static constexpr int kRegisters = kRowRegisters<typename Op::Element>;

  RowPlan<Kind> plan;
  Op op;

  [[nodiscard]] Grid grid() const {
    return {plan.blocks, plan.group.threads, plan.shared_bytes, plan.group.cluster};
  }

 protected:
  using T = typename Op::Element;
  using Place = TilePlace<Op::kOperands>;

  /// The first step of the tile of rows with this number.
  [[nodiscard]] CSL_INLINE Place find_rows(std::uint32_t number) const {
    return plan.grid.advance(plan.grid.template first<Op::kOperands>(), number, 0, plan.kept_rank);
  }

  [[nodiscard]] CSL_INLINE TileLoads prepare_loads(Block block) const {
    return {block, plan.input.uses_tma || plan.residual.uses_tma};
  }

  /// Loads the input into the first shared tile, and adds the residual if the op has one. Returns
  /// whether any fragment may need halve_if_overflowed().
  CSL_INLINE bool load(Block block, TileLoads& loads, const Place& tile) const {
    constexpr int kTiles = Op::kOperands > kResidual ? 2 : 1;
    CSL_NO_UNROLL
    for (int which = 0; which < kTiles; ++which) {
      mover<kRowInput, kResidual>(block, tile, which, which == 0 ? plan.input : plan.residual)
          .start_load(loads);
    }
    loads.wait();
    return kTiles == 2 && Block::sync_or(add_tiles(block, has<kResidualSum>(tile)));
  }

  /// Stores the first shared tile to the output, and the second to the residual sum if that is
  /// wanted.
  CSL_INLINE void store(Block block, const Place& tile) const {
    const TileStores stores(block, plan.output.uses_tma || plan.residual_sum.uses_tma);
    const int shared_tiles = has<kResidualSum>(tile) ? 2 : 1;
    CSL_NO_UNROLL
    for (int which = 0; which < shared_tiles; ++which) {
      mover<kRowOutput, kResidualSum>(block, tile, which,
                                      which == 0 ? plan.output : plan.residual_sum)
          .start_store(stores, tile.is_overlapped);
    }
  }

 private:
  template <RowOperand kOperand>
  static CSL_INLINE bool has(const Place& tile) {
    return kOperand < Op::kOperands && tile.address[kOperand % Op::kOperands] != 0;
  }

  /// Moves operand `kFirst` and the first shared tile if `which` is 0, or else `kSecond` and the
  /// second shared tile.
  template <RowOperand kFirst, RowOperand kSecond>
  [[nodiscard]] CSL_INLINE TileMover<sizeof(T)> mover(Block block, const Place& tile, int which,
                                                      const TileCopy& copy) const {
    return {block, copy, which == 0 ? tile.address[kFirst] : tile.address[kSecond % Op::kOperands],
            shared_origin(block, kTilesBegin + which * plan.tile_bytes, tile.address[kRowInput]),
            tile.counts};
  }

  /// Adds the residual's shared tile to the input's. If the sum is to be stored, the second tile
  /// gets a copy of it. Otherwise the second gets the halves of any sums that overflow, and this
  /// returns whether the thread met some.
  [[nodiscard]] CSL_INLINE bool add_tiles(Block block, bool stores_sum) const {
    bool overflows = false;
    for (const std::uint32_t chunk : block.share(plan.tile_bytes / kChunkBytes)) {
      char* const a = block.shared(block.shared_begin() + kTilesBegin + chunk * kChunkBytes);
      char* const b = a + plan.tile_bytes;
      const auto x = load_bits<kChunkBytes>(a);
      const auto residual = load_bits<kChunkBytes>(b);
      const auto sum = map_lanes<T>(fn::Add<T>{}, x, residual);
      store_bits(a, sum);
      if (stores_sum) {
        store_bits(b, sum);
      } else if (CSL_UNLIKELY(!all_finite<T>(sum))) {
        store_bits(b, half_sums<T>(x, residual));
        overflows = true;
      }
    }
    return overflows;
  }
};

}  // namespace csl::detail

#pragma once

#include <cstdint>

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
    return {plan.blocks, plan.team.threads, plan.shared_bytes, plan.team.cluster};
  }

 protected:
  using T = typename Op::Element;
  using Place = TilePlace<Op::kOperands>;

  [[nodiscard]] CSL_INLINE Place find_rows(std::uint32_t number) const {
    return plan.grid.advance(plan.grid.template first<Op::kOperands>(), number, 0, plan.kept_rank);
  }

  [[nodiscard]] CSL_INLINE TileLoads prepare_loads(Block block) const {
    return {block, plan.input.uses_tma || plan.residual.uses_tma};
  }

  /// Returns whether any line may need halve_if_overflowed().
  CSL_INLINE bool load(Block block, TileLoads& loads, const Place& tile) const {
    constexpr int kTiles = Op::kOperands > kResidual ? 2 : 1;
    CSL_NO_UNROLL
    for (int image = 0; image < kTiles; ++image) {
      mover<kRowInput, kResidual>(block, tile, image, image == 0 ? plan.input : plan.residual)
          .start_load(loads);
    }
    loads.finish();
    return kTiles == 2 && Block::sync_or(add_tiles(block, has<kResidualSum>(tile)));
  }

  CSL_INLINE void store(Block block, const Place& tile) const {
    const TileStores stores(block, plan.output.uses_tma || plan.residual_sum.uses_tma);
    const int images = has<kResidualSum>(tile) ? 2 : 1;
    CSL_NO_UNROLL
    for (int image = 0; image < images; ++image) {
      mover<kRowOutput, kResidualSum>(block, tile, image,
                                      image == 0 ? plan.output : plan.residual_sum)
          .start_store(stores, tile.is_overlapped);
    }
  }

 private:
  template <RowOperand kOperand>
  static CSL_INLINE bool has(const Place& tile) {
    return kOperand < Op::kOperands && tile.address[kOperand % Op::kOperands] != 0;
  }

  /// For `kFirst` and image 0, or for `kSecond` and image 1.
  template <RowOperand kFirst, RowOperand kSecond>
  [[nodiscard]] CSL_INLINE TileMover<sizeof(T)> mover(Block block, const Place& tile, int image,
                                                      const TileCopy& copy) const {
    return {block, copy, image == 0 ? tile.address[kFirst] : tile.address[kSecond % Op::kOperands],
            shared_origin(block, kTilesBegin + image * plan.tile_bytes, tile.address[kRowInput]),
            tile.counts};
  }

  /// Leaves the sum in the first image. The second gets it too if it is to be stored. Otherwise the
  /// second gets the halves of any sums that overflow, and this returns whether there were some.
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

#pragma once

#include <cstdint>

#include "engine/rows/row_kernel_base.cuh"

namespace csl::detail {

/// Each thread takes whole rows.
template <class Op>
struct ShortRowKernel : RowKernelBase<Op, Kernel::short_rows> {
  CSL_INLINE void operator()(Block block) const {
    const Place tile = this->find_rows(block.index());
    TileLoads loads = this->prepare_loads(block);
    block.await_inputs();
    const bool overflows = this->load(block, loads, tile);
    if (this->plan.has_packs) {
      run_as<PackedFragment<T>>(block, tile, overflows);
    } else {
      run_shortest<1, 2>(block, tile, overflows);
    }
    if constexpr (!Op::kReduces) {
      this->store(block, tile);
    }
  }

 private:
  using T = typename Op::Element;
  using Place = TilePlace<Op::kOperands>;

  template <int kLeast, int kMost>
  CSL_INLINE void run_shortest(Block block, const Place& tile, bool overflows) const {
    if constexpr (kMost > Op::kLongestRegisterFragment) {
      run_as<SteppedFragment<T>>(block, tile, overflows);
    } else if (this->plan.line_length - kLeast <= kMost - kLeast) {
      run_as<RegisterFragment<T, kLeast, kMost>>(block, tile, overflows);
    } else {
      run_shortest<kMost + 1, kMost + (kMost < 4 ? 2 : 4)>(block, tile, overflows);
    }
  }

  template <class Line>
  CSL_INLINE void run_as(Block block, const Place& tile, bool overflows) const {
    const std::uint32_t rows = this->plan.near_rows.value() * tile.counts[kFarRows];
    CSL_NO_UNROLL
    for (const std::uint32_t row : block.share(rows)) {
      const RowContext site(this->plan, tile, row, 0);
      if (site.has_row()) {
        FragmentPlace share = site.share(block, 0, 1);
        if (CSL_UNLIKELY(overflows)) {
          share.is_halved =
              halve_if_overflowed(SteppedFragment<T>(block, share), this->plan.tile_bytes);
        }
        const Line line(block, share);
        this->op.epilogue(this->op.thread_reduce(line, site), line, site);
      }
    }
  }
};

}  // namespace csl::detail

#pragma once

// The kernel for a RowPlan whose rows are short. A block loads one tile, and each thread takes
// whole rows of it, one after another. So no states have to be combined between threads.

#include <cstdint>

#include "engine/rows/row_kernel_base.cuh"

namespace csl::detail {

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

  /// Runs the rows as the smallest RegisterFragment that fits them, trying the lengths 1 to 2, 3 to
  /// 4, 5 to 8 and so on in fours. Beyond the op's limit it uses SteppedFragment.
  template <int kLeast, int kMost>
  CSL_INLINE void run_shortest(Block block, const Place& tile, bool overflows) const {
    if constexpr (kMost > Op::kLongestRegisterFragment) {
      run_as<SteppedFragment<T>>(block, tile, overflows);
    } else if (this->plan.segment_length - kLeast <= kMost - kLeast) {
      run_as<RegisterFragment<T, kLeast, kMost>>(block, tile, overflows);
    } else {
      run_shortest<kMost + 1, kMost + (kMost < 4 ? 2 : 4)>(block, tile, overflows);
    }
  }

  template <class Fragment>
  CSL_INLINE void run_as(Block block, const Place& tile, bool overflows) const {
    const std::uint32_t rows = this->plan.near_rows.value() * tile.counts[kFarRows];
    CSL_NO_UNROLL
    for (const std::uint32_t row : block.share(rows)) {
      const RowContext context(this->plan, tile, row, 0);
      if (context.has_row()) {
        FragmentPlace place = context.fragment_place(block, 0, 1);
        if (CSL_UNLIKELY(overflows)) {
          place.is_halved =
              halve_if_overflowed(SteppedFragment<T>(block, place), this->plan.tile_bytes);
        }
        const Fragment fragment(block, place);
        this->op.epilogue(this->op.thread_reduce(fragment, context), fragment, context);
      }
    }
  }
};

}  // namespace csl::detail

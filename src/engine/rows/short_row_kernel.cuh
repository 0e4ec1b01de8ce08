#pragma once

#include <cstdint>

#include "engine/rows/row_kernel_base.cuh"

namespace csl::detail {

/// Each thread takes whole rows.
template <class Op>
struct ShortRowKernel : RowKernelBase<Op, Kernel::short_rows> {
  CSL_INLINE void operator()(Block block) const {
    const Place box = this->find_rows(block.index());
    ImageLoads loads = this->prepare_loads(block);
    block.await_inputs();
    const bool overflows = this->load(block, loads, box);
    if (this->plan.has_packs) {
      run_as<PackedLine<T>>(block, box, overflows);
    } else {
      run_shortest<1, 2>(block, box, overflows);
    }
    if constexpr (!Op::kReduces) {
      this->store(block, box);
    }
  }

 private:
  using T = typename Op::Element;
  using Place = BoxPlace<Op::kOperands>;

  template <int kLeast, int kMost>
  CSL_INLINE void run_shortest(Block block, const Place& box, bool overflows) const {
    if constexpr (kMost > Op::kLongestHeldLine) {
      run_as<SteppedLine<T>>(block, box, overflows);
    } else if (this->plan.line_length - kLeast <= kMost - kLeast) {
      run_as<HeldLine<T, kLeast, kMost>>(block, box, overflows);
    } else {
      run_shortest<kMost + 1, kMost + (kMost < 4 ? 2 : 4)>(block, box, overflows);
    }
  }

  template <class Line>
  CSL_INLINE void run_as(Block block, const Place& box, bool overflows) const {
    const std::uint32_t rows = this->plan.near_rows.value() * box.counts[kFarRows];
    CSL_NO_UNROLL
    for (const std::uint32_t row : block.share(rows)) {
      const LineSite site(this->plan, box, row, 0);
      if (site.has_row()) {
        LineShare share = site.share(block, 0, 1);
        if (CSL_UNLIKELY(overflows)) {
          share.is_halved =
              halve_if_overflowed(SteppedLine<T>(block, share), this->plan.image_bytes);
        }
        const Line line(block, share);
        this->op.finish(this->op.summarise(line, site), line, site);
      }
    }
  }
};

}  // namespace csl::detail

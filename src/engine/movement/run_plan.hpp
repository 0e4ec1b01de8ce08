#pragma once

// concat, split and pad of small elements in long contiguous runs, at any alignment. A thread
// locates one element. Well inside a run, it copies the aligned chunk of the target that holds it.
// Near a *seam* between runs, its warp copies the elements around it one by one.

#include <cstdint>
#include <string>

#include "csl/runtime/dry_run.hpp"
#include "engine/movement/walk.hpp"

namespace csl::detail {

/// How far a run must reach each way: a chunk, and the word by which a misaligned read overshoots.
inline constexpr int kRunMarginBytes = kChunkBytes + 4;

/// Whether runs of `run_bytes` are long enough, if `boundary_bytes` of each are not contiguous.
inline bool suits_runs(std::int64_t element_size, std::int64_t run_bytes,
                       std::int64_t boundary_bytes = 0) {
  // Walks lose less on 2-byte elements.
  return element_size < 4 && run_bytes >= tuning::kRunPerBoundary * element_size *
                                              (boundary_bytes + 2L * kRunMarginBytes);
}

/// `Locator` is a plan that WalkKernel could follow. Of its walk, only the count and axis are used.
template <class Locator>
struct RunPlan {
  static constexpr Kernel kKernel = Kernel::runs;

  Locator locator;
  std::int32_t index_bytes;  ///< The stride of the axis inside a run.
  std::uint32_t least_run;   ///< The indices that span both margins.

  /// Runs lie along `axis`, one index of which is `bytes` contiguous bytes.
  void follow(int axis, std::int64_t bytes) {
    locator.walk.axis = axis;
    locator.walk.step = FastDivisor(1);
    index_bytes = static_cast<std::int32_t>(bytes);
    least_run = u32(ceil_div<std::int64_t>(2L * kRunMarginBytes, bytes));
  }

  [[nodiscard]] std::string describe() const {
    return text(locator.walk.count, " elements in long runs");
  }
};

}  // namespace csl::detail

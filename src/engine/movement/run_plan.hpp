#pragma once

// The runs scheme serves concat, split and pad of 1- and 2-byte elements that lie in long
// contiguous runs, at any alignment. It moves whole chunks where a walk would load element by
// element.
//
// Threads are assigned elements that lie a chunk's length apart. If a thread's element is well
// inside a run, the thread copies the aligned chunk of the target that holds it, and shifts the
// source bytes into place. If the element is near a boundary between runs, the thread's warp copies
// the elements around it one by one.

#include <cstdint>
#include <string>

#include "csl/runtime/dry_run.hpp"
#include "engine/movement/walk.hpp"

namespace csl::detail {

/// How far a run must extend on each side of a thread's element for the thread to copy a whole
/// chunk. That is a chunk, plus the 4 bytes by which a misaligned read may overshoot.
inline constexpr int kRunMarginBytes = kChunkBytes + 4;

/// Whether runs of `run_bytes` are long enough for this scheme. Each boundary between runs has two
/// margins that are copied element by element, and `boundary_bytes` more that are not contiguous.
inline bool suits_runs(std::int64_t element_size, std::int64_t run_bytes,
                       std::int64_t boundary_bytes = 0) {
  // A walk loses less on 2-byte elements than on bytes, so their runs have to be twice as long.
  return element_size < 4 && run_bytes >= tuning::kRunPerBoundary * element_size *
                                              (boundary_bytes + 2L * kRunMarginBytes);
}

/// `Locator` is a JoinPlan or a PadPlan, which finds each element's source and target. Its Walk
/// only supplies the element count and the axis, with a step of one index.
template <class Locator>
struct RunPlan {
  static constexpr Kernel kKernel = Kernel::runs;

  Locator locator;
  std::int32_t index_bytes;  ///< The stride of the axis that runs lie along.
  std::uint32_t least_run;   ///< The number of indices of that axis that span both margins.

  /// Completes the plan, once `locator` is set. Runs lie along `axis`, one index of which is
  /// `bytes` contiguous bytes.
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

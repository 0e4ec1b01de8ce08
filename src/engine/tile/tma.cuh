#pragma once

// Bulk copies by TMA (sm_90 and later), and the synchronisation around a block's loads and stores
// of tiles. One TMA instruction moves the whole chunks of a run, and a block's first warp issues
// them all. The host uses memcpy in their place. On older GPUs the threads copy the chunks.
//
// TMA reaches shared memory through the async proxy, so a proxy fence must come between the
// threads' own accesses and a bulk copy that follows them.

#include <cstdint>
#include <cstring>

#include "csl/device/intrinsics.cuh"
#include "csl/engine/core/block.cuh"
#include "csl/engine/core/mbarrier.cuh"
#include "csl/engine/core/tuning.hpp"

namespace csl::detail {

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 900
inline constexpr bool kHasTma = false;
#else
inline constexpr bool kHasTma = true;
#endif

/// Tracks the loads into a block's shared tiles, by cp.async and by TMA. Those by TMA signal an
/// mbarrier at the start of shared memory.
class TileLoads {
 public:
  /// Every thread constructs one, once in a kernel. start_tma() may be called only if `uses_tma`.
  CSL_INLINE TileLoads(Block block, bool uses_tma)
      : block_(block), barrier_{block, block.shared_begin()}, uses_tma_(kHasTma && uses_tma) {
    // Every warp runs the __syncwarp(), though only the first needs it. In a branch on the thread's
    // number it changes how ptxas allocates registers. The row kernels then take up to a fifth
    // longer, and the window kernels need fewer registers but are no faster.
    if (uses_tma_) {
      if (block.thread() == 0) {
        barrier_.init(kWarpThreads);
        CSL_FROM_SM_90(ptx::fence_proxy_async(ptx::space_shared);)
      }
      CSL_FROM_SM_90(__syncwarp();)
    }
  }

  CSL_INLINE void start_tma([[maybe_unused]] std::uint32_t shared,
                            [[maybe_unused]] const char* global, std::uint32_t bytes) const {
    barrier_.expect(bytes);
    // With space_cluster this would compile to a call into the driver on sm_120, for which the
    // driver reserves gigabytes of local memory.
    CSL_FROM_SM_90(ptx::cp_async_bulk(ptx::space_shared, ptx::space_global, block_.shared(shared),
                                      global, bytes, barrier_.get());)
#ifndef __CUDA_ARCH__
    memcpy(block_.shared(shared), global, bytes);
#endif
  }

  /// Waits for all loads that the block has started. Every thread calls this, and may then read the
  /// shared tiles.
  CSL_INLINE void wait() {
    finish_copies_to_shared();
    if (takes_part()) {
      barrier_.arrive();
      barrier_.wait(is_odd_phase_ ? 1 : 0);
    }
    is_odd_phase_ = !is_odd_phase_;
    Block::sync();
  }

  /// Every thread calls this when it is done with the shared tiles, before they are loaded again.
  CSL_INLINE void release_tiles() const {
    if (uses_tma_) {
      CSL_FROM_SM_90(ptx::fence_proxy_async(ptx::space_shared);)
    }
    Block::sync();
  }

 private:
  /// Whether this thread waits on the mbarrier. The others wait for it at the block's barrier.
  [[nodiscard]] CSL_INLINE bool takes_part() const {
    return uses_tma_ && block_.thread() < kWarpThreads;
  }

  Block block_;
  Mbarrier barrier_;
  bool uses_tma_;
  bool is_odd_phase_ = false;
};

/// Tracks the stores from a block's shared tiles. The destructor waits until the TMA stores that
/// this thread started have read their shared memory.
class TileStores {
 public:
  /// Every thread constructs one when it has written its share of the shared tiles. This is a
  /// barrier for the block.
  CSL_INLINE TileStores(Block block, bool uses_tma) : block_(block), uses_tma_(uses_tma) {
    if (uses_tma) {
      CSL_FROM_SM_90(ptx::fence_proxy_async(ptx::space_shared);)
    }
    Block::sync();
  }

  TileStores(const TileStores&) = delete;
  TileStores& operator=(const TileStores&) = delete;

  CSL_INLINE ~TileStores() {
    if (uses_tma_) {
      CSL_FROM_SM_90(ptx::cp_async_bulk_commit_group();
                     ptx::cp_async_bulk_wait_group_read(ptx::n32_t<0>{});)
    }
  }

  CSL_INLINE void start_tma([[maybe_unused]] char* global, [[maybe_unused]] std::uint32_t shared,
                            [[maybe_unused]] std::uint32_t bytes) const {
    CSL_FROM_SM_90(ptx::cp_async_bulk(ptx::space_global, ptx::space_shared, global,
                                      block_.shared(shared), bytes);)
#ifndef __CUDA_ARCH__
    memcpy(global, block_.shared(shared), bytes);
#endif
  }

 private:
  Block block_;
  bool uses_tma_;
};

}  // namespace csl::detail

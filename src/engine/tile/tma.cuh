#pragma once

// Copies of whole chunks by Hopper's copy engine, which take one instruction a run. A block's first
// warp makes them all. The host does the same with memcpy, and older GPUs do without.

#include <cstdint>
#include <cstring>

#include "csl/device/intrinsics.cuh"
#include "csl/engine/core/block.cuh"
#include "csl/engine/core/tuning.hpp"
#include "engine/tile/mbarrier.cuh"

namespace csl::detail {

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 900
inline constexpr bool kHasTma = false;
#else
inline constexpr bool kHasTma = true;
#endif

/// The loads into a block's images. Their barrier is at the start of shared memory.
class TileLoads {
 public:
  /// Every thread makes one, once in a kernel. Without `uses_tma`, none may call start_tma().
  CSL_INLINE TileLoads(Block block, bool uses_tma)
      : block_(block), barrier_{block, block.shared_begin()}, uses_tma_(kHasTma && uses_tma) {
    // Only the first warp needs this. But after a warp barrier in a branch on the thread's number,
    // ptxas stops using uniform registers for addresses, which costs up to a tenth of the time.
    if (uses_tma_) {
      if (block.thread() == 0) {
        barrier_.init(kWarpThreads);
        CSL_FROM_SM_90(ptx::fence_proxy_async(ptx::space_shared);)
      }
      CSL_FROM_SM_90(__syncwarp();)
    }
  }

  CSL_INLINE void start_tma([[maybe_unused]] std::uint32_t image,
                            [[maybe_unused]] const char* global, std::uint32_t bytes) const {
    barrier_.expect(bytes);
    // With space_cluster this would compile to a call into the driver on sm_120, for which the
    // driver reserves gigabytes of local memory.
    CSL_FROM_SM_90(ptx::cp_async_bulk(ptx::space_shared, ptx::space_global, block_.shared(image),
                                      global, bytes, barrier_.get());)
#ifndef __CUDA_ARCH__
    memcpy(block_.shared(image), global, bytes);
#endif
  }

  /// Every thread calls this, and may then read the images.
  CSL_INLINE void finish() {
    finish_copies_to_shared();
    if (takes_part()) {
      barrier_.arrive();
      barrier_.wait(is_odd_phase_ ? 1 : 0);
    }
    is_odd_phase_ = !is_odd_phase_;
    Block::sync();
  }

  /// Every thread calls this when it is done with the images, before they are loaded again.
  CSL_INLINE void release_tiles() const {
    if (uses_tma_) {
      CSL_FROM_SM_90(ptx::fence_proxy_async(ptx::space_shared);)
    }
    Block::sync();
  }

 private:
  [[nodiscard]] CSL_INLINE bool takes_part() const {
    return uses_tma_ && block_.thread() < kWarpThreads;
  }

  Block block_;
  Mbarrier barrier_;
  bool uses_tma_;
  bool is_odd_phase_ = false;
};

/// The stores from a block's images. They have read the images when this ends.
class TileStores {
 public:
  /// Every thread makes one, when it has written its share.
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

  CSL_INLINE void start_tma([[maybe_unused]] char* global, [[maybe_unused]] std::uint32_t image,
                            [[maybe_unused]] std::uint32_t bytes) const {
    CSL_FROM_SM_90(ptx::cp_async_bulk(ptx::space_global, ptx::space_shared, global,
                                      block_.shared(image), bytes);)
#ifndef __CUDA_ARCH__
    memcpy(global, block_.shared(image), bytes);
#endif
  }

 private:
  Block block_;
  bool uses_tma_;
};

}  // namespace csl::detail

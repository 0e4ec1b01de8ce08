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
inline constexpr bool kHasBulkCopies = false;
#else
inline constexpr bool kHasBulkCopies = true;
#endif

/// The loads into a block's images. Their barrier is at the start of shared memory.
class ImageLoads {
 public:
  /// Every thread makes one, once in a kernel. Without `has_bulk`, none may call start_bulk().
  CSL_INLINE ImageLoads(Block block, bool has_bulk)
      : block_(block), barrier_{block.shared_begin()}, has_bulk_(kHasBulkCopies && has_bulk) {
    // Only the first warp needs this. But after a warp barrier in a branch on the thread's number,
    // ptxas stops using uniform registers for addresses, which costs up to a tenth of the time.
    if (has_bulk_) {
      if (block.thread() == 0) {
        barrier_.start(kWarpThreads);
        CSL_HOPPER_ASM("fence.proxy.async.shared::cta;" : :);
      }
      CSL_HOPPER_ASM("bar.warp.sync -1;" : :);
    }
  }

  CSL_INLINE void start_bulk(std::uint32_t image, const char* global, std::uint32_t bytes) const {
    barrier_.expect(bytes);
    // With .shared::cluster this would compile to a call into the driver on sm_120, for which the
    // driver reserves gigabytes of local memory.
    CSL_HOPPER_ASM(
        "cp.async.bulk.shared::cta.global.mbarrier::complete_tx::bytes [%0], [%1], %2, "
        "[%3];" : : "r"(image),
        "l"(global), "r"(bytes), "r"(barrier_.address));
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
  CSL_INLINE void release_images() const {
    if (has_bulk_) {
      CSL_HOPPER_ASM("fence.proxy.async.shared::cta;" : :);
    }
    Block::sync();
  }

 private:
  [[nodiscard]] CSL_INLINE bool takes_part() const {
    return has_bulk_ && block_.thread() < kWarpThreads;
  }

  Block block_;
  ByteBarrier barrier_;
  bool has_bulk_;
  bool is_odd_phase_ = false;
};

/// The stores from a block's images. They have read the images when this ends.
class ImageStores {
 public:
  /// Every thread makes one, when it has written its share.
  CSL_INLINE ImageStores(Block block, bool has_bulk) : block_(block), has_bulk_(has_bulk) {
    if (has_bulk) {
      CSL_HOPPER_ASM("fence.proxy.async.shared::cta;" : :);
    }
    Block::sync();
  }

  ImageStores(const ImageStores&) = delete;
  ImageStores& operator=(const ImageStores&) = delete;

  CSL_INLINE ~ImageStores() {
    if (has_bulk_) {
      CSL_HOPPER_ASM("cp.async.bulk.commit_group; cp.async.bulk.wait_group.read 0;" : :);
    }
  }

  CSL_INLINE void start_bulk([[maybe_unused]] char* global, [[maybe_unused]] std::uint32_t image,
                             [[maybe_unused]] std::uint32_t bytes) const {
    CSL_HOPPER_ASM("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], %2;" : : "l"(global),
                   "r"(image), "r"(bytes));
#ifndef __CUDA_ARCH__
    memcpy(global, block_.shared(image), bytes);
#endif
  }

 private:
  Block block_;
  bool has_bulk_;
};

}  // namespace csl::detail

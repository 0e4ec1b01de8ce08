#pragma once

// An mbarrier: a barrier in shared memory that waits both for threads to arrive and for the bytes
// of asynchronous copies to land. Counting bytes needs sm_90. Elsewhere these functions do nothing,
// so that their callers compile for every GPU and for the host.

#include <cstdint>
#include <cuda/ptx>
#include <nv/target>

#include "csl/engine/core/block.cuh"

/// Runs its statements only in code for sm_90 and later.
#define CSL_FROM_SM_90(...) NV_IF_TARGET(NV_PROVIDES_SM_90, (__VA_ARGS__))

namespace csl::detail {

namespace ptx = cuda::ptx;

/// A handle to an mbarrier. The barrier is initialised once, and then goes through phases of
/// alternating parity. A phase ends when all its arrivals and all its expected bytes have come.
struct Mbarrier {
  /// The shared memory to reserve for one, padded so that what follows is aligned for 16-byte
  /// accesses.
  static constexpr int kBytes = 16;

  Block block;
  std::uint32_t address;  ///< In shared memory, as Block::shared() takes it.

  [[nodiscard]] CSL_INLINE std::uint64_t* get() const {
    return reinterpret_cast<std::uint64_t*>(block.shared(address));
  }

  // NOLINTBEGIN(readability-convert-member-functions-to-static): sm_90 code uses the members.
  /// `arrivals` is the number of calls to arrive() that each phase waits for.
  CSL_INLINE void init([[maybe_unused]] std::uint32_t arrivals) const {
    CSL_FROM_SM_90(ptx::mbarrier_init(get(), arrivals);)
  }

  /// Makes the current phase wait for this many more bytes.
  CSL_INLINE void expect([[maybe_unused]] std::uint32_t bytes) const {
    CSL_FROM_SM_90(
        ptx::mbarrier_expect_tx(ptx::sem_relaxed, ptx::scope_cta, ptx::space_shared, get(), bytes);)
  }

  CSL_INLINE void arrive() const { CSL_FROM_SM_90(ptx::mbarrier_arrive(get());) }

  /// Waits for the end of the phase with this parity. The first phase has parity 0.
  CSL_INLINE void wait([[maybe_unused]] std::uint32_t parity = 0) const {
    // A hint of how long one attempt may suspend the thread before it gives up.
    [[maybe_unused]] constexpr std::uint32_t kSuspendNanoseconds = 10000;
    CSL_FROM_SM_90(
        while (!ptx::mbarrier_try_wait_parity(get(), parity, std::uint32_t{kSuspendNanoseconds})){})
  }
  // NOLINTEND(readability-convert-member-functions-to-static)
};

}  // namespace csl::detail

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

/// It is initialised once, and then goes through phases of alternating parity.
struct Mbarrier {
  /// Its size, padded so that what follows it is aligned for 16-byte accesses.
  static constexpr int kBytes = 16;

  Block block;
  std::uint32_t address;

  [[nodiscard]] CSL_INLINE std::uint64_t* get() const {
    return reinterpret_cast<std::uint64_t*>(block.shared(address));
  }

  // NOLINTBEGIN(readability-convert-member-functions-to-static): not from sm_90.
  CSL_INLINE void init([[maybe_unused]] std::uint32_t arrivals) const {
    CSL_FROM_SM_90(ptx::mbarrier_init(get(), arrivals);)
  }

  /// Makes the current phase wait for this many more bytes.
  CSL_INLINE void expect([[maybe_unused]] std::uint32_t bytes) const {
    CSL_FROM_SM_90(
        ptx::mbarrier_expect_tx(ptx::sem_relaxed, ptx::scope_cta, ptx::space_shared, get(), bytes);)
  }

  CSL_INLINE void arrive() const { CSL_FROM_SM_90(ptx::mbarrier_arrive(get());) }

  /// Waits for the end of the phase with this parity. The first has parity 0.
  CSL_INLINE void wait([[maybe_unused]] std::uint32_t parity = 0) const {
    [[maybe_unused]] constexpr std::uint32_t kSuspendNanoseconds = 10000;
    CSL_FROM_SM_90(
        while (!ptx::mbarrier_try_wait_parity(get(), parity, std::uint32_t{kSuspendNanoseconds})){})
  }
  // NOLINTEND(readability-convert-member-functions-to-static)
};

}  // namespace csl::detail

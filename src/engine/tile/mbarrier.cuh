#pragma once

// Hopper's barrier in shared memory, which waits for arrivals and for bytes to land. Nothing calls
// it on other GPUs or the host.

#include <cstdint>

#include "csl/values/macros.hpp"

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
#define CSL_HOPPER_ASM(...) asm volatile(__VA_ARGS__ : "memory")
#else
#define CSL_HOPPER_ASM(...) static_cast<void>(0)
#endif

namespace csl::detail {

/// It is initialised once, by start(), and then goes through phases of alternating parity.
struct ByteBarrier {
  static constexpr int kBytes = 16;

  std::uint32_t address;

  // NOLINTBEGIN(readability-convert-member-functions-to-static): not on Hopper.
  CSL_INLINE void start([[maybe_unused]] std::uint32_t arrivals) const {
    CSL_HOPPER_ASM("mbarrier.init.shared.b64 [%0], %1;" : : "r"(address), "r"(arrivals));
  }

  CSL_INLINE void expect([[maybe_unused]] std::uint32_t bytes) const {
    CSL_HOPPER_ASM("mbarrier.expect_tx.shared.b64 [%0], %1;" : : "r"(address), "r"(bytes));
  }

  CSL_INLINE void arrive() const {
    CSL_HOPPER_ASM("mbarrier.arrive.shared.b64 _, [%0];" : : "r"(address));
  }

  /// Waits for the end of the phase with this parity. The first has parity 0.
  CSL_INLINE void wait([[maybe_unused]] std::uint32_t parity = 0) const {
    CSL_HOPPER_ASM(
        "{ .reg .pred done;"
        "waiting: mbarrier.try_wait.parity.shared.b64 done, [%0], %1, 10000;"
        "@!done bra waiting; }" : : "r"(address),
        "r"(parity));
  }
  // NOLINTEND(readability-convert-member-functions-to-static)
};

}  // namespace csl::detail

#pragma once

// Sends values into the shared memory of the other blocks of a cluster, from sm_90. Each block
// waits for all that is sent to it, so none ends too early, and no fence waits for global memory.

#include <cstdint>

#include "csl/device/bits.cuh"
#include "staging/byte_barrier.cuh"

namespace csl::detail {

struct ClusterMail {
  ByteBarrier barrier;

  /// Every thread calls this first. Each block is to get `bytes`.
  CSL_INLINE void open(std::uint32_t thread, std::uint32_t bytes) const {
    if (thread == 0) {
      barrier.start(1);
      barrier.expect(bytes);
      barrier.arrive();
      CSL_HOPPER_ASM("fence.mbarrier_init.release.cluster;" : :);
    }
    CSL_HOPPER_ASM("barrier.cluster.arrive.relaxed;" : :);
  }

  /// Every thread calls this before any sends.
  static CSL_INLINE void wait_until_all_are_open() { CSL_HOPPER_ASM("barrier.cluster.wait;" : :); }

  template <int Bytes>
  CSL_INLINE void send([[maybe_unused]] std::uint32_t block, [[maybe_unused]] std::uint32_t address,
                       [[maybe_unused]] const Bits<Bytes>& value) const {
    [[maybe_unused]] const std::uint32_t there = in_block(block, address);
    [[maybe_unused]] const std::uint32_t counter = in_block(block, barrier.address);
    if constexpr (Bytes == 4) {
      CSL_HOPPER_ASM(
          "st.async.shared::cluster.mbarrier::complete_tx::bytes.b32 [%0], %1, [%2];" : : "r"(
              there),
          "r"(value.words[0]), "r"(counter));
    } else {
      CSL_UNROLL
      for (int w = 0; w < Bits<Bytes>::kWords; w += 2) {
        CSL_HOPPER_ASM("st.async.shared::cluster.mbarrier::complete_tx::bytes.v2.b32 [%0], {%1, %2}, [%3];"
                       : : "r"(there + 4 * w), "r"(value.words[w]), "r"(value.words[w + 1]), "r"(counter));
      }
    }
  }

 private:
  static CSL_INLINE std::uint32_t in_block([[maybe_unused]] std::uint32_t block,
                                           std::uint32_t address) {
    CSL_HOPPER_ASM("mapa.shared::cluster.u32 %0, %0, %1;" : "+r"(address) : "r"(block));
    return address;
  }
};

}  // namespace csl::detail

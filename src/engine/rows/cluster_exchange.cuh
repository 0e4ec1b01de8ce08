#pragma once

// Sends values into the shared memory of the other blocks of a cluster, from sm_90. Each block
// waits for all that is sent to it, so none ends too early, and no fence waits for global memory.

#include <cstdint>

#include "csl/device/bits.cuh"
#include "csl/engine/core/block.cuh"
#include "engine/tile/mbarrier.cuh"

namespace csl::detail {

struct ClusterMail {
  Block block;
  ByteBarrier barrier;

  /// Every thread calls this first. Each block is to get `bytes`.
  CSL_INLINE void open(std::uint32_t bytes) const {
    if (block.thread() == 0) {
      barrier.start(1);
      barrier.expect(bytes);
      barrier.arrive();
      CSL_HOPPER_ASM("fence.mbarrier_init.release.cluster;" : :);
    }
    CSL_HOPPER_ASM("barrier.cluster.arrive.relaxed;" : :);
  }

  /// Every thread calls this before any sends.
  static CSL_INLINE void wait_until_all_are_open() { CSL_HOPPER_ASM("barrier.cluster.wait;" : :); }

  /// Stores `value` at `address` in the block with this rank in the cluster.
  template <class Value>
  CSL_INLINE void send(std::uint32_t rank, std::uint32_t address, const Value& value) const {
#ifdef __CUDA_ARCH__
    [[maybe_unused]] const std::uint32_t there = in_block(rank, address);
    [[maybe_unused]] const std::uint32_t counter = in_block(rank, barrier.address);
    std::uint32_t words[sizeof(Value) / 4];
    memcpy(words, &value, sizeof(Value));
    if constexpr (sizeof(Value) == 4) {
      CSL_HOPPER_ASM(
          "st.async.shared::cluster.mbarrier::complete_tx::bytes.b32 [%0], %1, [%2];" : : "r"(
              there),
          "r"(words[0]), "r"(counter));
    } else {
      static_assert(sizeof(Value) % 8 == 0);
      CSL_UNROLL
      for (std::uint32_t w = 0; w < sizeof(Value) / 4; w += 2) {
        CSL_HOPPER_ASM("st.async.shared::cluster.mbarrier::complete_tx::bytes.v2.b32 [%0], {%1, %2}, [%3];"
                       : : "r"(there + 4 * w), "r"(words[w]), "r"(words[w + 1]), "r"(counter));
      }
    }
#else
    memcpy(block.host_cluster()->shared(rank) + address, &value, sizeof(Value));
#endif
  }

  /// Every thread calls this last, and may then read what was sent to its block.
  CSL_INLINE void receive() const {
#ifdef __CUDA_ARCH__
    barrier.wait();
#else
    block.host_cluster()->run_remaining_blocks();
#endif
  }

 private:
  static CSL_INLINE std::uint32_t in_block([[maybe_unused]] std::uint32_t rank,
                                           std::uint32_t address) {
    CSL_HOPPER_ASM("mapa.shared::cluster.u32 %0, %0, %1;" : "+r"(address) : "r"(rank));
    return address;
  }
};

}  // namespace csl::detail

#pragma once

// Lets the blocks of a cluster exchange values through distributed shared memory, from sm_90.
//
// A thread writes into another block's shared memory with st.async, which counts the bytes on that
// block's mbarrier. Each block waits until all the bytes meant for it have landed. So no block ends
// while another still writes to it, and there is no cluster-wide fence, which would also wait for
// stores to global memory.

#include <cstdint>
#include <cstring>
#include <type_traits>

#include "csl/engine/core/host_cluster.cuh"
#include "csl/engine/core/mbarrier.cuh"

namespace csl::detail {

struct ClusterExchange {
  Mbarrier barrier;

  /// Sets up the mbarrier. Every thread calls this first, and then announce_open().
  CSL_INLINE void open() const {
    if (barrier.block.thread() == 0) {
      barrier.init(1);
      CSL_FROM_SM_90(ptx::fence_mbarrier_init(ptx::sem_release, ptx::scope_cluster);)
    }
  }

  static CSL_INLINE void announce_open() {
    CSL_FROM_SM_90(ptx::barrier_cluster_arrive(ptx::sem_relaxed);)
  }

  /// Every thread calls this once in each round, with the total that its block is going to receive.
  CSL_INLINE void expect(std::uint32_t bytes) const {
    if (barrier.block.thread() == 0) {
      barrier.expect(bytes);
      barrier.arrive();
    }
  }

  /// Every thread calls this before any sends, so that all the mbarriers are ready.
  static CSL_INLINE void wait_until_all_are_open() { CSL_FROM_SM_90(ptx::barrier_cluster_wait();) }

  /// Stores `value` at `address` in the block with this rank in the cluster.
  template <class Value>
  CSL_INLINE void send([[maybe_unused]] std::uint32_t rank, [[maybe_unused]] std::uint32_t address,
                       [[maybe_unused]] const Value& value) const {
#ifndef __CUDA_ARCH__
    memcpy(barrier.block.host_cluster()->shared(rank) + address, &value, sizeof(Value));
#elif __CUDA_ARCH__ >= 900
    using Word = std::conditional_t<sizeof(Value) % 8 == 0, std::uint64_t, std::uint32_t>;
    Word words[sizeof(Value) / sizeof(Word)];
    memcpy(words, &value, sizeof(Value));
    Word* const there = in_block<Word>(rank, address);
    auto* const counter = in_block<std::uint64_t>(rank, barrier.address);
    CSL_UNROLL
    for (std::uint32_t w = 0; w < sizeof(Value) / sizeof(Word); ++w) {
      ptx::st_async(there + w, words[w], counter);
    }
#endif
  }

  /// Every thread calls this last, and may then read what was sent to its block. Rounds count
  /// from 0.
  CSL_INLINE void receive([[maybe_unused]] std::uint32_t round = 0) const {
#ifdef __CUDA_ARCH__
    barrier.wait(round % 2);
#else
    barrier.block.host_cluster()->sync();
#endif
  }

 private:
  /// A pointer to `address` in the shared memory of the block with this rank. It is inline PTX
  /// because CUDA 12.9's cuda::ptx has no mapa.
  template <class T>
  __device__ __forceinline__ T* in_block(std::uint32_t rank, std::uint32_t address) const {
    asm("mapa.shared::cluster.u32 %0, %0, %1;" : "+r"(address) : "r"(rank));
    return reinterpret_cast<T*>(barrier.block.shared(address));
  }
};

}  // namespace csl::detail

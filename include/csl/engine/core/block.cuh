#pragma once

// A kernel body is written once, against the class Block, and runs on both the GPU and the host. On
// the GPU, a Block is one thread's view of its thread block. The host executor runs each block as a
// single thread that does the work of all the block's threads in turn, so barriers do nothing
// there.

#include <cstdint>

#include "csl/device/intrinsics.cuh"
#include "csl/device/strided_range.cuh"

namespace csl::detail {

class HostCluster;

/// What a kernel body knows of the block and the thread that are running it.
class Block {
 public:
  CSL_INLINE Block(std::uint32_t index, std::uint32_t thread, std::uint32_t size, char* shared,
                   bool releases_next, HostCluster* cluster = nullptr)
      : index_(index),
        thread_(thread),
        size_(size),
        shared_(shared),
        releases_next_(releases_next),
        cluster_(cluster) {}

  [[nodiscard]] CSL_INLINE std::uint32_t index() const { return index_; }
  [[nodiscard]] CSL_INLINE std::uint32_t thread() const { return thread_; }
  [[nodiscard]] CSL_INLINE std::uint32_t size() const { return size_; }

  /// The cluster that the host executor is running this block in. It is null on the GPU.
  [[nodiscard]] CSL_INLINE HostCluster* host_cluster() const { return cluster_; }

  /// The address of the block's shared memory, a multiple of 128. Shared memory is addressed by
  /// 32-bit numbers that count from this one. On the GPU they are the hardware's own addresses,
  /// which saves an addition on every access.
  // NOLINTNEXTLINE(readability-convert-member-functions-to-static): not on the GPU.
  [[nodiscard]] CSL_INLINE std::uint32_t shared_begin() const {
#ifdef __CUDA_ARCH__
    return static_cast<std::uint32_t>(__cvta_generic_to_shared(shared_));
#else
    return 0;
#endif
  }

  /// Turns a shared memory address, as in shared_begin(), into a pointer.
  [[nodiscard]] CSL_INLINE char* shared(std::uint32_t address) const {
#ifdef __CUDA_ARCH__
    // Converting the address itself can send nvcc's optimiser into an endless loop.
    return static_cast<char*>(__cvta_shared_to_generic(0)) + address;
#else
    return shared_ + address;
#endif
  }

  /// On the GPU, calls `run(thread)` once, with this thread's index. On the host, calls it for each
  /// of the block's `count` threads in turn.
  template <class Run>
  CSL_INLINE void as_threads([[maybe_unused]] std::uint32_t count, const Run& run) const {
#ifdef __CUDA_ARCH__
    run(thread_);
#else
    for (const std::uint32_t thread : share(count)) {
      run(thread);
    }
#endif
  }

  /// This thread's share of the items below `count`, as in a block-stride loop.
  [[nodiscard]] CSL_INLINE StridedRange<std::uint32_t> share(std::uint32_t count) const {
    return {thread_, count, size_};
  }

  /// Like share(), but the items are divided among only the first `threads` threads of the block.
  [[nodiscard]] CSL_INLINE StridedRange<std::uint32_t> share_among(std::uint32_t threads,
                                                                   std::uint32_t count) const {
    return {thread_, thread_ < threads ? count : 0, threads < size_ ? threads : size_};
  }

  /// Waits for the previous kernel under programmatic dependent launch, and in the grid's last
  /// blocks then lets the next kernel start. A thread must call this before it first touches global
  /// memory, or else pass a barrier with one that has. What it works out before then overlaps the
  /// end of the previous kernel.
  CSL_INLINE void await_inputs() const {
    wait_for_previous_kernel();
    if (releases_next_) {
      release_next_kernel();
    }
  }

  /// Lets a thread hand a rare piece of work to its whole warp. For each thread that `wants` it,
  /// the warp calls `visit(item)` for the `count` items that begin at that thread's `first`, one
  /// item to a thread. `count` is at most 32. Every thread of the warp must call this.
  template <class Visit>
  static CSL_INLINE void share_in_warp(bool wants, int first, int count, const Visit& visit) {
#ifdef __CUDA_ARCH__
    const auto rank = static_cast<int>(threadIdx.x % 32);
    CSL_NO_UNROLL
    for (unsigned waiting = __ballot_sync(~0U, wants); waiting != 0; waiting &= waiting - 1) {
      const int item = __shfl_sync(~0U, first, __ffs(static_cast<int>(waiting)) - 1) + rank;
      if (rank < count) {
        visit(item);
      }
    }
#else
    for (int item = first; wants && item < first + count; ++item) {
      visit(item);
    }
#endif
  }

  static CSL_INLINE void sync() {
#ifdef __CUDA_ARCH__
    __syncthreads();
#endif
  }

  /// sync() that also tells every thread whether any of them gave a true `condition`.
  static CSL_INLINE bool sync_or(bool condition) {
#ifdef __CUDA_ARCH__
    return __syncthreads_or(condition ? 1 : 0) != 0;
#else
    return condition;
#endif
  }

 private:
  std::uint32_t index_;
  std::uint32_t thread_;
  std::uint32_t size_;
  char* shared_;
  bool releases_next_;
  HostCluster* cluster_;
};

}  // namespace csl::detail

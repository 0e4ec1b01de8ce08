#pragma once

// A kernel body is written once, against a block. The host runs it as blocks of one thread.

#include <cstdint>

#include "csl/device/intrinsics.cuh"
#include "csl/device/strided_range.cuh"

namespace csl::detail {

/// The size of a launch.
struct Grid {
  std::uint32_t blocks;
  std::uint32_t threads;
  std::uint32_t shared_bytes = 0;
  std::uint32_t cluster = 1;  ///< Blocks that can read each other's shared memory; from sm_90.
};

class HostCluster;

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

  /// Null on the GPU.
  [[nodiscard]] CSL_INLINE HostCluster* host_cluster() const { return cluster_; }

  /// Shared memory is addressed by numbers that count from this one, a multiple of 128. On the GPU
  /// they are the hardware's own addresses, which saves an addition on every access.
  // NOLINTNEXTLINE(readability-convert-member-functions-to-static): not on the GPU.
  [[nodiscard]] CSL_INLINE std::uint32_t shared_begin() const {
#ifdef __CUDA_ARCH__
    return static_cast<std::uint32_t>(__cvta_generic_to_shared(shared_));
#else
    return 0;
#endif
  }

  [[nodiscard]] CSL_INLINE char* shared(std::uint32_t address) const {
#ifdef __CUDA_ARCH__
    // Converting the address itself can send nvcc's optimiser into an endless loop.
    return static_cast<char*>(__cvta_shared_to_generic(0)) + address;
#else
    return shared_ + address;
#endif
  }

  /// Calls `run(thread)` for each thread that this one stands for, in blocks of `count`.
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

  /// This thread's share of the items below `count`.
  [[nodiscard]] CSL_INLINE StridedRange<std::uint32_t> share(std::uint32_t count) const {
    return {thread_, count, size_};
  }

  /// The same, where only the first `threads` take any.
  [[nodiscard]] CSL_INLINE StridedRange<std::uint32_t> share_among(std::uint32_t threads,
                                                                   std::uint32_t count) const {
    return {thread_, thread_ < threads ? count : 0, threads < size_ ? threads : size_};
  }

  /// A thread must call this before it first touches global memory. What it works out before then
  /// overlaps the end of the previous kernel.
  CSL_INLINE void await_inputs() const {
    wait_for_previous_kernel();
    if (releases_next_) {
      release_next_kernel();
    }
  }

  /// For each thread that `wants` it, its whole warp shares the calls of `visit(item)` for the
  /// `count` items, at most 32, from that thread's `first`. Every thread must call this.
  template <class Visit>
  static CSL_INLINE void share_in_warp(bool wants, int first, int count, const Visit& visit) {
#ifdef __CUDA_ARCH__
    const auto lane = static_cast<int>(threadIdx.x % 32);
    CSL_NO_UNROLL
    for (unsigned waiting = __ballot_sync(~0U, wants); waiting != 0; waiting &= waiting - 1) {
      const int item = __shfl_sync(~0U, first, __ffs(static_cast<int>(waiting)) - 1) + lane;
      if (lane < count) {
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

/// The blocks of one cluster, as the host runs them on a single thread. A block that has to wait
/// for the others runs them in the meantime, as nested calls. That serves one barrier in a kernel.
class HostCluster {
 public:
  using RunBlock = void (*)(const void* body, Block block);

  /// `shared` has room for all the cluster's blocks.
  HostCluster(const Grid& grid, std::uint32_t first_block, char* shared, const void* body,
              RunBlock run_block)
      : grid_(grid),
        first_block_(first_block),
        shared_(shared),
        body_(body),
        run_block_(run_block) {}

  /// The shared memory of the block with this rank in the cluster.
  [[nodiscard]] char* shared(std::uint32_t rank) const {
    return shared_ + rank * grid_.shared_bytes;
  }

  void run_remaining_blocks() {
    while (started_ < grid_.cluster) {
      const std::uint32_t rank = started_++;
      run_block_(body_, Block(first_block_ + rank, 0, 1, shared(rank), false, this));
    }
  }

 private:
  Grid grid_;
  std::uint32_t first_block_;
  char* shared_;
  const void* body_;
  RunBlock run_block_;
  std::uint32_t started_ = 0;
};

}  // namespace csl::detail

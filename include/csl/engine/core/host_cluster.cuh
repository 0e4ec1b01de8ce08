#pragma once

// Runs a grid on the host. The blocks of a cluster wait for each other, so each gets a thread.

#include <pthread.h>

#include <cstdint>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

#include "csl/engine/core/block.cuh"
#include "csl/engine/core/grid.hpp"
#include "csl/engine/core/tuning.hpp"

namespace csl::detail {

/// Takes the clusters of a grid one after another.
class HostCluster {
 public:
  using RunBlock = void (*)(const void* body, Block block);

  HostCluster(const Grid& grid, const void* body, RunBlock run_block)
      : grid_(grid),
        body_(body),
        run_block_(run_block),
        shared_(grid.cluster * (grid.shared_bytes / kChunkBytes)) {
    pthread_barrier_init(&barrier_, nullptr, grid.cluster);
  }

  HostCluster(const HostCluster&) = delete;
  HostCluster& operator=(const HostCluster&) = delete;
  ~HostCluster() { pthread_barrier_destroy(&barrier_); }

  /// The shared memory of the block with this rank in the cluster.
  [[nodiscard]] char* shared(std::uint32_t rank) {
    return reinterpret_cast<char*>(shared_.data()) + rank * grid_.shared_bytes;
  }

  /// Waits until every block of the cluster has called this.
  void sync() {
    if (grid_.cluster > 1) {
      pthread_barrier_wait(&barrier_);
    }
  }

  /// The calling thread takes the blocks of rank 0, which are all of them if there are no clusters.
  void run_grid() {
    std::vector<std::thread> threads;
    std::exception_ptr failure;
    // No block starts until all have a thread, since it might wait for one that never comes.
    std::mutex gate;
    const auto run_rank = [&](std::uint32_t rank) {
      gate.lock();
      gate.unlock();
      for (std::uint32_t i = rank; i < grid_.blocks && !failure; i += grid_.cluster) {
        run_block_(body_, Block(i, 0, 1, shared(rank), false, this));
        sync();
      }
    };
    gate.lock();
    try {
      for (std::uint32_t rank = 1; rank < grid_.cluster; ++rank) {
        threads.emplace_back(run_rank, rank);
      }
    } catch (...) {
      failure = std::current_exception();
    }
    gate.unlock();
    run_rank(0);
    for (std::thread& thread : threads) {
      thread.join();
    }
    if (failure) {
      std::rethrow_exception(failure);
    }
  }

 private:
  Grid grid_;
  const void* body_;
  RunBlock run_block_;
  std::vector<Bits<kChunkBytes>> shared_;
  pthread_barrier_t barrier_{};
};

}  // namespace csl::detail

#pragma once

// Combines the states of the threads that share a row; see ThreadGroupShape. There are up to three
// levels: within a subwarp by shuffles, between the subwarps of a block through shared memory, and
// between the blocks of a cluster through distributed shared memory. The order is fixed, so the
// bits of the result are too.

#include <cstdint>
#include <cub/util_ptx.cuh>
#include <cub/warp/warp_reduce.cuh>

#include "csl/engine/core/block.cuh"
#include "csl/engine/core/cluster_exchange.cuh"
#include "csl/engine/core/per_thread.cuh"
#include "engine/rows/subwarp.cuh"
#include "engine/rows/thread_group_shape.hpp"

namespace csl::detail {

/// A thread's place among the thread groups of its block.
struct ThreadRank {
  std::uint32_t in_subwarp;  ///< Its rank in its subwarp.
  std::uint32_t row;         ///< Which of the block's rows it works on.
  std::uint32_t subwarp;     ///< Which of that row's subwarps it is in.
  std::uint32_t in_group;    ///< Its rank among that row's threads in this block.

  ThreadRank() = default;

  CSL_INLINE ThreadRank(const ThreadGroupShape& shape, std::uint32_t thread)
      : in_subwarp(thread & (shape.subwarp_threads() - 1)),
        row((thread >> shape.subwarp_bits) % shape.rows),
        subwarp((thread >> shape.subwarp_bits) / shape.rows),
        in_group(in_subwarp + (subwarp << shape.subwarp_bits)) {}
};

/// Whether `condition`, which is the same throughout a thread group, holds in any of the groups
/// that have to call ThreadGroup::combine() together. If so, they may call it again.
CSL_INLINE bool any_in_groups([[maybe_unused]] const ThreadGroupShape& shape, bool condition) {
#ifdef __CUDA_ARCH__
  if (shape.subwarps == 1) {
    return Subwarp<kWarpThreads>::any_in_warp(condition);
  }
  // A block with a single row needs no vote, and a barrier only before it reuses shared memory.
  return (condition || shape.rows.value() > 1) && Block::sync_or(condition);
#else
  return condition;
#endif
}

/// A default-constructed `State` stands for no elements, and `a.combine(b)` returns the state of
/// the elements of both. A state may also have `warp_reduce`; see subwarp.cuh.
template <class State>
class ThreadGroup {
 public:
  /// `split` is the block's rank in its cluster.
  CSL_INLINE ThreadGroup(Block block, const ThreadGroupShape& shape, PerThread<ThreadRank>& ranks,
                         std::uint32_t split)
      : block_(block), shape_(shape), ranks_(ranks), split_(split) {
    if (shape.cluster > 1) {
      exchange().open();
      exchange().expect(shape.cluster * shape.rows.value() * sizeof(State));
      ClusterExchange::announce_open();
    }
  }

  /// Gives every thread of a group the state of the whole row. Every thread of the block must call
  /// it. A cluster can call it only once.
  CSL_INLINE void combine(PerThread<State>& states) const {
    std::uint32_t width = shape_.subwarp_threads();
    bool has_subwarps = shape_.subwarps > 1;
    bool has_blocks = shape_.cluster > 1;
    // Each round combines the states of `width` neighbouring threads by shuffles. If a level
    // remains, its states go through shared memory, and each thread gathers some for the next
    // round.
    while (true) {
      combine_in_subwarps<kWarpThreads>(states, width);
      if (!has_subwarps && !has_blocks) {
        return;
      }
      const std::uint32_t first = has_subwarps && has_blocks ? shape_.cluster : 0;
      const std::uint32_t count = has_subwarps ? shape_.subwarps : shape_.cluster;
      width = has_subwarps ? shape_.threads_for_subwarps : shape_.threads_for_blocks;
      has_subwarps ? share_in_block(states, first) : share_in_cluster(states);
      block_.as_threads(shape_.threads, [&](std::uint32_t thread) {
        states[thread] = gather(thread & (width - 1), count, width, [&](std::uint32_t index) {
          return reinterpret_cast<const State*>(
              block_.shared(slot(first + index, ranks_[thread].row)));
        });
      });
      has_blocks = has_blocks && has_subwarps;
      has_subwarps = false;
    }
  }

  /// Combines the states `first`, `first + step` and so on, below `count`. `find(index)` returns a
  /// pointer to one.
  template <class Find>
  static CSL_INLINE State gather(std::uint32_t first, std::uint32_t count, std::uint32_t step,
                                 const Find& find) {
    State state = first < count ? *find(first) : State{};
    std::uint32_t index = first + step;
    // In batches whose loads overlap, unless that takes too many registers.
    CSL_NO_UNROLL
    for (; sizeof(State) <= kChunkBytes && index + 2 * step < count; index += 3 * step) {
      const State batch[] = {*find(index), *find(index + step), *find(index + 2 * step)};
      state = state.combine(batch[0]).combine(batch[1].combine(batch[2]));
    }
    CSL_NO_UNROLL
    for (; index < count; index += step) {
      state = state.combine(*find(index));
    }
    return state;
  }

 private:
  [[nodiscard]] CSL_INLINE ClusterExchange exchange() const {
    return {{block_, block_.shared_begin() + shape_.states_begin}};
  }

  /// The address in shared memory of a row's state number `index`.
  [[nodiscard]] CSL_INLINE std::uint32_t slot(std::uint32_t index, std::uint32_t row) const {
    return exchange().barrier.address + Mbarrier::kBytes +
           (index * shape_.rows.value() + row) * sizeof(State);
  }

  /// Stores each subwarp's state in the slots from `first` on, and waits for the whole block.
  CSL_INLINE void share_in_block(PerThread<State>& states, std::uint32_t first) const {
    block_.as_threads(shape_.threads, [&](std::uint32_t thread) {
      const ThreadRank& rank = ranks_[thread];
      if (rank.in_subwarp == 0 && rank.subwarp < shape_.subwarps) {
        *reinterpret_cast<State*>(block_.shared(slot(first + rank.subwarp, rank.row))) =
            states[thread];
      }
    });
    Block::sync();
  }

  /// Sends this block's states to every block of the cluster, and waits for theirs.
  CSL_INLINE void share_in_cluster(PerThread<State>& states) const {
    ClusterExchange::wait_until_all_are_open();
    block_.as_threads(shape_.threads, [&](std::uint32_t thread) {
      const ThreadRank& rank = ranks_[thread];
      CSL_NO_UNROLL
      for (std::uint32_t to = rank.in_group; to < shape_.cluster && rank.subwarp < shape_.subwarps;
           to += shape_.group_threads()) {
        exchange().send(to, slot(split_, rank.row), states[thread]);
      }
    });
    exchange().receive();
  }

  /// Gives each set of `width` neighbouring threads their combined state. It recurses until
  /// `Threads` is `width`.
  template <int Threads>
  CSL_INLINE void combine_in_subwarps([[maybe_unused]] PerThread<State>& states,
                                      [[maybe_unused]] std::uint32_t width) const {
    if constexpr (Threads > 1) {
      if (width < Threads) {
        combine_in_subwarps<Threads / 2>(states, width);
        return;
      }
#ifdef __CUDA_ARCH__
      if constexpr (kHasWarpReduce<State>) {
        states[0] = states[0].warp_reduce(Subwarp<Threads>{});
      } else {
        using Reduce = cub::WarpReduce<State, Threads>;
        typename Reduce::TempStorage unused;  // It needs none for a power of two.
        const State total = Reduce(unused).Reduce(
            states[0], [](const State& a, const State& b) { return a.combine(b); });
        states[0] = cub::ShuffleIndex<Threads>(total, 0, ~0U);
      }
#else
      for (std::uint32_t first = 0; first < shape_.threads; first += Threads) {
        const State total = gather(first, first + Threads, 1,
                                   [&](std::uint32_t thread) { return &states[thread]; });
        for (int k = 0; k < Threads; ++k) {
          states[first + k] = total;
        }
      }
#endif
    }
  }

  Block block_;
  const ThreadGroupShape& shape_;
  PerThread<ThreadRank>& ranks_;
  std::uint32_t split_;
};

}  // namespace csl::detail

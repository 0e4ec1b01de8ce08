#pragma once

// Merges the states of the threads that share a row; see ThreadGroupShape. The order of the merges
// is fixed, so the result's bits are too.

#include <cstdint>
#include <cub/util_ptx.cuh>
#include <cub/warp/warp_reduce.cuh>

#include "csl/engine/core/block.cuh"
#include "engine/rows/cluster_exchange.cuh"
#include "engine/rows/subwarp.cuh"
#include "engine/rows/thread_group_shape.hpp"

namespace csl::detail {

/// A variable of each thread that Block::as_threads() runs.
template <class Value>
class PerThread {
 public:
#ifdef __CUDA_ARCH__
  CSL_INLINE Value& operator[](std::uint32_t /*thread*/) { return values_[0]; }

 private:
  Value values_[1];
#else
  CSL_INLINE Value& operator[](std::uint32_t thread) { return values_[thread]; }

 private:
  Value values_[kMaxRowThreads];
#endif
};

/// A thread's place in the teams of its block.
struct ThreadRank {
  std::uint32_t lane;
  std::uint32_t row;
  std::uint32_t group;
  std::uint32_t member;

  ThreadRank() = default;

  CSL_INLINE ThreadRank(const ThreadGroupShape& shape, std::uint32_t thread)
      : lane(thread & (shape.lanes() - 1)),
        row((thread >> shape.lane_bits) % shape.rows),
        group((thread >> shape.lane_bits) / shape.rows),
        member(lane + (group << shape.lane_bits)) {}
};

/// `State` starts empty, and has `combine(other)`.
template <class State>
class ThreadGroup {
 public:
  /// `part` is the block's number in its cluster.
  CSL_INLINE ThreadGroup(Block block, const ThreadGroupShape& shape, PerThread<ThreadRank>& seats,
                         std::uint32_t part)
      : block_(block), shape_(shape), seats_(seats), part_(part) {
    if (shape.cluster > 1) {
      exchange().open(shape.cluster * shape.rows.value() * sizeof(State));
    }
  }

  /// Gives every member the state of the whole row. Every thread calls it, once.
  CSL_INLINE void merge(PerThread<State>& states) const {
    std::uint32_t lanes = shape_.lanes();
    bool has_groups = shape_.groups > 1;
    bool has_blocks = shape_.cluster > 1;
    while (true) {
      merge_lanes<kWarpThreads>(states, lanes);
      if (!has_groups && !has_blocks) {
        return;
      }
      const std::uint32_t first = has_groups && has_blocks ? shape_.cluster : 0;
      const std::uint32_t count = has_groups ? shape_.groups : shape_.cluster;
      lanes = has_groups ? shape_.lanes_for_groups : shape_.lanes_for_blocks;
      has_groups ? share_in_block(states, first) : share_in_cluster(states);
      block_.as_threads(shape_.threads, [&](std::uint32_t thread) {
        states[thread] = gather(thread & (lanes - 1), count, lanes, [&](std::uint32_t index) {
          return reinterpret_cast<const State*>(
              block_.shared(slot(first + index, seats_[thread].row)));
        });
      });
      has_blocks = has_blocks && has_groups;
      has_groups = false;
    }
  }

  /// Merges the states `first`, `first + step` and so on, below `count`.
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

  [[nodiscard]] CSL_INLINE std::uint32_t slot(std::uint32_t index, std::uint32_t row) const {
    return exchange().barrier.address + Mbarrier::kBytes +
           (index * shape_.rows.value() + row) * sizeof(State);
  }

  CSL_INLINE void share_in_block(PerThread<State>& states, std::uint32_t first) const {
    block_.as_threads(shape_.threads, [&](std::uint32_t thread) {
      const ThreadRank& seat = seats_[thread];
      if (seat.lane == 0 && seat.group < shape_.groups) {
        *reinterpret_cast<State*>(block_.shared(slot(first + seat.group, seat.row))) =
            states[thread];
      }
    });
    Block::sync();
  }

  CSL_INLINE void share_in_cluster(PerThread<State>& states) const {
    ClusterExchange::wait_until_all_are_open();
    block_.as_threads(shape_.threads, [&](std::uint32_t thread) {
      const ThreadRank& seat = seats_[thread];
      CSL_NO_UNROLL
      for (std::uint32_t to = seat.member; to < shape_.cluster && seat.group < shape_.groups;
           to += shape_.members()) {
        exchange().send(to, slot(part_, seat.row), states[thread]);
      }
    });
    exchange().receive();
  }

  template <int Lanes>
  CSL_INLINE void merge_lanes([[maybe_unused]] PerThread<State>& states,
                              [[maybe_unused]] std::uint32_t lanes) const {
    if constexpr (Lanes > 1) {
      if (lanes < Lanes) {
        merge_lanes<Lanes / 2>(states, lanes);
        return;
      }
#ifdef __CUDA_ARCH__
      if constexpr (kHasWarpReduce<State>) {
        states[0] = states[0].warp_reduce(Subwarp<Lanes>{});
      } else {
        using Reduce = cub::WarpReduce<State, Lanes>;
        typename Reduce::TempStorage unused;  // It needs none for a power of two.
        const State total = Reduce(unused).Reduce(
            states[0], [](const State& a, const State& b) { return a.combine(b); });
        states[0] = cub::ShuffleIndex<Lanes>(total, 0, ~0U);
      }
#else
      for (std::uint32_t first = 0; first < shape_.threads; first += Lanes) {
        const State total =
            gather(first, first + Lanes, 1, [&](std::uint32_t lane) { return &states[lane]; });
        for (int lane = 0; lane < Lanes; ++lane) {
          states[first + lane] = total;
        }
      }
#endif
    }
  }

  Block block_;
  const ThreadGroupShape& shape_;
  PerThread<ThreadRank>& seats_;
  std::uint32_t part_;
};

}  // namespace csl::detail

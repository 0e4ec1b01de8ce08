#pragma once

// Combines the totals of a thread group: by shuffles within a warp, through shared memory within a
// block, and through distributed shared memory within a cluster.

#include <cstdint>

#include "csl/engine/core/cluster_exchange.cuh"
#include "csl/engine/core/pack_op.cuh"
#include "csl/engine/core/per_thread.cuh"
#include "csl/engine/rows/plan.hpp"

namespace csl::detail {

/// The results of `N` reductions that run together.
template <class Value, int N>
struct Totals {
  Value values[N];

  CSL_INLINE Value& operator[](int i) { return values[i]; }
  CSL_INLINE Value operator[](int i) const { return values[i]; }
};

/// An *item* is a thread's totals, for each of its rows.
template <class Shape>
class GroupReducer {
  using Value = typename Shape::Value;

 public:
  CSL_INLINE GroupReducer(Block block, const RowChainPlan& plan) : block_(block), plan_(plan) {
    if (has_cluster()) {
      cluster_exchange(0).open();
      cluster_exchange(1).open();
      ClusterExchange::announce_open();
    }
  }

  [[nodiscard]] CSL_INLINE Block block() const { return block_; }
  [[nodiscard]] CSL_INLINE const RowChainPlan& plan() const { return plan_; }

  /// Every thread calls this once, before its first reduction.
  CSL_INLINE void await_cluster() const {
    if (has_cluster()) {
      ClusterExchange::wait_until_all_are_open();
    }
  }

  /// Gives each thread the `combine` of the items of the threads whose numbers differ from its own
  /// only in the bits from `least` up to, but not including, `most`. These are within a warp.
  template <class Item, class Combine>
  CSL_INLINE void butterfly(PerThread<Item>& items, std::uint32_t least, std::uint32_t most,
                            const Combine& combine) {
    const auto exchange = [&](std::uint32_t distance) {
#ifdef __CUDA_ARCH__
      auto other = bit_cast<Totals<Value, sizeof(Item) / sizeof(Value)>>(items[0]);
      set_lanes(other.values, [&](int i) { return __shfl_xor_sync(~0U, other[i], distance); });
      join(items[0], bit_cast<Item>(other), combine);
#else
      for (std::uint32_t t = 0; t < plan_.grid.threads; ++t) {
        if ((t & distance) == 0) {
          join(items[t], items[t + distance], combine);
          items[t + distance] = items[t];
        }
      }
#endif
    };
    // Items of several rows take too many instructions to unroll.
    if (sizeof(Item) <= kMaxTotals * sizeof(Value) && !Shape::kAcross && most == kWarpThreads) {
      CSL_UNROLL
      for (std::uint32_t distance = 1; distance < kWarpThreads; distance *= 2) {
        exchange(distance);
      }
    } else {
      CSL_NO_UNROLL
      for (std::uint32_t distance = least; distance < most; distance *= 2) {
        exchange(distance);
      }
    }
  }

 protected:
  template <class Item, class Combine>
  static CSL_INLINE void join(Item& item, const Item& other, const Combine& combine) {
    using Flat = Totals<Value, sizeof(Item) / sizeof(Value)>;
    auto own = bit_cast<Flat>(item);
    set_lanes(own.values, [&](int i) { return combine(own[i], bit_cast<Flat>(other)[i]); });
    item = bit_cast<Item>(own);
  }

  /// Combines the items of a group's threads, and gives each of them the result.
  template <class Item, class Combine>
  CSL_INLINE void reduce_group(PerThread<Item>& items, const Combine& combine) {
    butterfly(items, columns(),
              lesser<std::uint32_t>(columns() * plan_.group_threads.value(), kWarpThreads),
              combine);
    if (plan_.warps == 1) {
      return;
    }
    // Rounds take two areas in turn, so a warp that runs ahead cannot overwrite what a slower one
    // has yet to read.
    const std::uint32_t area =
        block_.shared_begin() + plan_.exchange + round_ % 2 * plan_.warps * most_item_bytes();
    // An item is stored in parts, with the same part of all columns side by side.
    constexpr int kPart = load_alignment(sizeof(Item));
    const auto part_of = [&](std::uint32_t warp, int part, std::uint32_t t) {
      const std::uint32_t index = (warp * (sizeof(Item) / kPart) + part) * columns();
      return block_.shared(area + (index + (t & (columns() - 1))) * kPart);
    };
    const auto item_of = [&](std::uint32_t warp, std::uint32_t t) {
      return bit_cast<Item>(pack_lanes<kPart, sizeof(Item) / kPart>(
          [&](int part) { return load_bits<kPart>(part_of(warp, part, t)); }));
    };
    block_.as_threads(plan_.grid.threads, [&](std::uint32_t t) {
      CSL_UNROLL
      for (int part = 0; part < static_cast<int>(sizeof(Item)) / kPart; ++part) {
        if (t % kWarpThreads < columns()) {
          store_bits(part_of(t / kWarpThreads, part, t),
                     lane_of<kPart>(bit_cast<Bits<sizeof(Item)>>(items[t]), part));
        }
      }
    });
    Block::sync();
    if (Shape::kAcross || has_cluster()) {
      const std::uint32_t warp = reduce_in_shared<sizeof(Item) / sizeof(Value)>(area, combine);
      block_.as_threads(plan_.grid.threads, [&](std::uint32_t t) { items[t] = item_of(warp, t); });
    } else {
      block_.as_threads(plan_.grid.threads, [&](std::uint32_t t) {
        items[t] =
            combine_all(plan_.warps, [&](std::uint32_t warp) { return item_of(warp, t); }, combine);
      });
    }
    ++round_;
  }

 private:
  using One = Totals<Value, 1>;

  [[nodiscard]] CSL_INLINE bool has_cluster() const { return CSL_UNLIKELY(plan_.grid.cluster > 1); }

  [[nodiscard]] CSL_INLINE std::uint32_t columns() const {
    return Shape::kAcross ? 1U << plan_.column_bits : 1;
  }

  /// The room for an item of each column.
  [[nodiscard]] CSL_INLINE std::uint32_t most_item_bytes() const {
    return columns() * Shape::kRows * kMaxTotals * sizeof(Value);
  }

  /// Rounds take two mbarriers in turn, since a block may be sent the next round's totals before it
  /// has all of this one's.
  [[nodiscard]] CSL_INLINE ClusterExchange cluster_exchange(std::uint32_t round) const {
    constexpr std::uint32_t kBytes = sizeof(std::uint64_t);
    return {{block_, block_.shared_begin() + plan_.cluster_exchange + round % 2 * kBytes}};
  }

  /// For more totals than each thread could combine by itself: the block shares out those of the
  /// warps' items in `area`, which have `Count` each. Returns the warp whose place has the results.
  template <int Count, class Combine>
  CSL_INLINE std::uint32_t reduce_in_shared(std::uint32_t area, const Combine& combine) const {
    const std::uint32_t count = columns() * Count;
    auto* const totals = reinterpret_cast<Value*>(block_.shared(area));
    const auto combine_places = [&](const Value* first, std::uint32_t places) {
      CSL_NO_UNROLL
      for (const std::uint32_t i : block_.share(count)) {
        totals[i] = combine_all(
            places, [&](std::uint32_t place) { return One{first[place * count + i]}; }, combine)[0];
      }
    };
    combine_places(totals, plan_.warps);
    if (has_cluster()) {
      combine_places(gather_from_cluster(totals, count), plan_.grid.cluster);
    }
    Block::sync();
    if constexpr (Shape::kAcross) {
      if (plan_.joined_lanes.value() > 1) {
        join_lanes<Count / kChainLanes>(totals, totals + count, combine);
        Block::sync();
        return 1;
      }
    }
    return 0;
  }

  /// Sends this thread's share of `totals` to every block. Returns where those of all blocks lie.
  CSL_INLINE const Value* gather_from_cluster(const Value* totals, std::uint32_t count) const {
    const ClusterExchange exchange = cluster_exchange(round_);
    const std::uint32_t blocks = plan_.grid.cluster;
    const std::uint32_t area = block_.shared_begin() + plan_.cluster_exchange + kChunkBytes +
                               round_ % 2 * blocks * most_item_bytes();
    const std::uint32_t first = block_.index() % plan_.cluster * count;
    exchange.expect(blocks * count * sizeof(Value));
    CSL_NO_UNROLL
    for (const std::uint32_t i : block_.share(count)) {
      const Value total = totals[i];
      CSL_NO_UNROLL
      for (std::uint32_t rank = 0; rank < blocks; ++rank) {
        exchange.send(rank, area + (first + i) * sizeof(Value), total);
      }
    }
    exchange.receive(round_ / 2);
    return reinterpret_cast<const Value*>(block_.shared(area));
  }

  /// Gives each lane the `N` totals of all the lanes that it is joined with.
  template <int N, class Combine>
  CSL_INLINE void join_lanes(const Value* totals, Value* results, const Combine& combine) const {
    // Lanes are numbered through all columns. Items lie in parts, as in reduce_group().
    const auto place = [&](std::uint32_t lane, std::uint32_t n) {
      constexpr std::uint32_t kInPart = kChunkBytes / sizeof(Value);
      const std::uint32_t in_item = lane % kChainLanes * N + n;
      return (in_item / kInPart * columns() + lane / kChainLanes) * kInPart + in_item % kInPart;
    };
    CSL_NO_UNROLL
    for (const std::uint32_t i : block_.share(plan_.rows_in_block * kChainLanes * N)) {
      const std::uint32_t first = i / N - i / N % plan_.joined_lanes;
      results[place(i / N, i % N)] = combine_all(
          plan_.joined_lanes.value(),
          [&](std::uint32_t lane) { return One{totals[place(first + lane, i % N)]}; }, combine)[0];
    }
  }

  /// Combines `item_at(i)` for each i below `count`, in order.
  template <class ItemAt, class Combine>
  static CSL_INLINE auto combine_all(std::uint32_t count, const ItemAt& item_at,
                                     const Combine& combine) {
    constexpr std::uint32_t kBatch = 3;  // Loads that overlap.
    auto item = item_at(0);
    CSL_NO_UNROLL
    for (std::uint32_t first = 1; first < count; first += kBatch) {
      CSL_UNROLL
      for (std::uint32_t i = 0; i < kBatch; ++i) {
        if (first + i < count) {
          join(item, item_at(first + i), combine);
        }
      }
    }
    return item;
  }

  Block block_;
  const RowChainPlan& plan_;
  std::uint32_t round_ = 0;  ///< The exchanges so far.
};

}  // namespace csl::detail

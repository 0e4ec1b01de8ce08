#pragma once

// The values that a block's threads hold of their rows, and what row steps are built from: maps
// over the values, and reductions over a row.
//
// The order of a reduction depends only on the size of the thread group and the number of segments.
// The planner picks both from the row's length and the chain, so a row's bits do not depend on the
// rest of the call.

#include <cstdint>

#include "csl/engine/rows/group_reducer.cuh"
#include "csl/engine/rows/slots.cuh"

namespace csl::detail {

template <class S>
class RowValues : public GroupReducer<S> {
  using Reducer = GroupReducer<S>;
  using Reducer::join;

 public:
  using Reducer::block;
  using Reducer::plan;
  using Shape = S;
  using Value = typename Shape::Value;
  using Pack = typename Shape::Pack;
  static constexpr int kPacks = Shape::kPacks;
  static constexpr int kRows = Shape::kRows;
  static constexpr bool kHasSegments = !Shape::kIsSimple;

  template <class T>
  struct OfRows {
    T rows[kRows];
  };

  /// A `T` for each row that each thread works on.
  template <class T>
  using PerRow = PerThread<OfRows<T>>;

  struct Thread {
    Pack values[kPacks];
    ChainFragment fragment;
    std::uint32_t slots;     ///< The address of its first slot.
    std::int32_t looked_up;  ///< See RowLookup.
  };

  CSL_INLINE RowValues(Block block, const RowChainPlan& plan) : Reducer(block, plan) {
    for_each_thread([&](Thread& thread, std::uint32_t t) {
      thread.slots = opaque(block.shared_begin() + t / kWarpThreads * plan.warp_bytes +
                            t % kWarpThreads * kChunkBytes);
    });
  }

  [[nodiscard]] CSL_INLINE Slots<Shape> slots(std::uint32_t t) const {
    return {block(), plan(), threads_[t].slots};
  }

  /// An interpreter calls this before each instruction. Otherwise the compiler works out what every
  /// kind of instruction derives from a thread's place once, before the loop, and spills it.
  CSL_INLINE void forget_derived_values() {
    for_each_thread([](Thread& thread, std::uint32_t /*t*/) {
      ChainFragment& fragment = thread.fragment;
      fragment = {opaque(fragment.row), opaque(fragment.first),
                  static_cast<std::int32_t>(opaque(fragment.end)),
                  static_cast<std::int32_t>(opaque(fragment.lanes))};
      thread.looked_up = static_cast<std::int32_t>(opaque(thread.looked_up));
      thread.slots = opaque(thread.slots);
    });
  }

  /// Calls `visit(thread, t)` for each Thread and its number.
  template <class Visit>
  CSL_INLINE void for_each_thread(const Visit& visit) {
    block().as_threads(plan().grid.threads, [&](std::uint32_t t) { visit(threads_[t], t); });
  }

  /// Calls `visit(pack, k, t)` for each pack of values.
  template <class Visit>
  CSL_INLINE void for_each_pack(const Visit& visit) {
    for_each_thread([&](Thread& thread, std::uint32_t t) {
      CSL_UNROLL
      for (int k = 0; k < kPacks; ++k) {
        visit(thread.values[k], k, t);
      }
    });
  }

  /// Replaces each value x by f(x, its row's item of each of `given`).
  template <class F, class... Given>
  CSL_INLINE void map(const F& f, const Given&... given) {
    for_each_pack([&](Pack& x, int /*k*/, [[maybe_unused]] std::uint32_t t) {
      set_lanes(x, [&](int lane) { return f(x[lane], given[t].rows[lane % kRows]...); });
    });
  }

  /// Gives each row f(its item of each of `given`).
  template <class F, class... Given>
  CSL_INLINE auto per_row(const F& f, const Given&... given) {
    PerRow<decltype(f(given[0].rows[0]...))> results;
    for_each_thread([&](Thread& /*thread*/, std::uint32_t t) {
      set_lanes(results[t].rows, [&](int r) { return f(given[t].rows[r]...); });
    });
    return results;
  }

  /// Whether `holds` for the item of any row that has to take part in the same reductions as this
  /// thread. A warp is enough to ask: a group of several warps has all its rows in each.
  template <class Holds, class Given>
  CSL_INLINE bool any(const Holds& holds, const Given& given) {
    bool found = false;
    for_each_thread([&](Thread& thread, std::uint32_t t) {
      CSL_UNROLL
      for (int r = 0; r < kRows; ++r) {
        found |= r < thread.fragment.lanes && holds(given[t].rows[r]);
      }
    });
#ifdef __CUDA_ARCH__
    found = __any_sync(~0U, found ? 1 : 0) != 0;
#endif
    return found && !is_waiting();
  }

  /// Sets the values at positions from `end(thread)` on to `value`.
  template <class End>
  CSL_INLINE void fill_from(const End& end, Value value) {
    for_each_thread([&](Thread& thread, std::uint32_t /*t*/) {
      ChainFragment fragment = thread.fragment;
      fragment.end = end(thread);
      CSL_UNROLL
      for (int k = kPacks - 1; k >= 0; --k) {
        if (Shape::lanes(plan(), fragment, k) >= Shape::kPositions) {
          break;
        }
        // Without opaque(), the branch would become a select for every value of every row.
        const auto lanes = static_cast<int>(opaque(Shape::lanes(plan(), fragment, k)));
        Pack& x = thread.values[k];
        set_lanes(x, [&](int lane) { return !Shape::kAcross && lane < lanes ? x[lane] : value; });
      }
    });
  }

  /// Sets the values past the end of the row, which hold no elements, to one that a reduction
  /// ignores.
  CSL_INLINE void pad(Value value) {
    fill_from([](const Thread& thread) { return thread.fragment.end; }, value);
  }

  /// Reduces each row to `N` totals, which start as `identity`. `add(totals, x)` takes in a value,
  /// and the commutative `combine` joins two totals.
  template <int N, class Add, class Combine>
  CSL_INLINE PerRow<Totals<Value, N>> reduce(Value identity, const Add& add,
                                             const Combine& combine) {
    static_assert(N <= kMaxTotals);
    PerRow<Totals<Value, N>> totals;
    for_each_thread([&](Thread& thread, std::uint32_t t) {
      // Along a row each pack has totals of its own, so that their additions overlap.
      Totals<Value, N> parts[Shape::kAcross ? kRows : kPacks];
      for (auto& part : parts) {
        set_lanes(part.values, [&](int /*i*/) { return identity; });
      }
      CSL_UNROLL
      for (int i = 0; i < kPacks * kChainLanes; ++i) {
        const int k = i / kChainLanes;
        const int lane = i % kChainLanes;
        add(parts[Shape::kAcross ? lane : k], thread.values[k][lane]);
      }
      set_lanes(totals[t].rows, [&](int r) { return parts[r]; });
      CSL_UNROLL
      for (int k = 1; k < (Shape::kAcross ? 1 : kPacks); ++k) {
        join(totals[t], OfRows<Totals<Value, N>>{{parts[k]}}, combine);
      }
    });
    const bool has_segments = kHasSegments && CSL_UNLIKELY(plan().segments > 1);
    if (!has_segments || add_segment(totals, combine)) {
      this->reduce_group(totals, combine);
      if (has_segments) {
        keep(totals);
        ++known_;
      }
    }
    return totals;
  }

  /// reduce() for one total, which `combine` also adds the values to.
  template <class Combine>
  CSL_INLINE PerRow<Totals<Value, 1>> reduce(Value identity, const Combine& combine) {
    return reduce<1>(
        identity, [&](Totals<Value, 1>& total, Value x) { total[0] = combine(total[0], x); },
        combine);
  }

  // A row of several segments is reduced by running the instructions on one segment after another,
  // round and round. The first reduction whose result is not yet known takes in the segment, and
  // the thread then *waits*: its values mean nothing until it starts on the next segment. When that
  // reduction has seen every segment, its result is kept and the instructions go on.

  CSL_INLINE void start_segment() {
    reached_ = 0;
    is_waiting_ = false;
  }

  [[nodiscard]] CSL_INLINE bool is_waiting() const { return kHasSegments && is_waiting_; }

 private:
  [[nodiscard]] CSL_INLINE std::uint32_t kept_slot(std::uint32_t reduction) const {
    return plan().totals + reduction * slot_bytes(kRows * kMaxTotals * sizeof(Value));
  }

  template <class Item>
  CSL_INLINE void keep(const PerThread<Item>& items) {
    for_each_thread([&](Thread& /*thread*/, std::uint32_t t) {
      slots(t).store(kept_slot(known_), 0, bit_cast<Bits<sizeof(Item)>>(items[t]));
    });
  }

  /// Joins a segment's items to those of the segments before, and returns whether it was the last.
  /// If the reduction's result is already known, the items become that instead.
  template <class Item, class Combine>
  CSL_INLINE bool add_segment(PerThread<Item>& items, const Combine& combine) {
    if (is_waiting_) {
      return false;
    }
    const bool is_known = reached_ < known_;
    if (is_known || seen_ > 0) {
      for_each_thread([&](Thread& /*thread*/, std::uint32_t t) {
        const auto kept = bit_cast<Item>(slots(t).template load<sizeof(Item)>(kept_slot(reached_)));
        join(items[t], kept,
             [&](Value own, Value old) { return is_known ? old : combine(own, old); });
      });
    }
    ++reached_;
    if (is_known) {
      return false;
    }
    is_waiting_ = ++seen_ < plan().segments;
    if (is_waiting_) {
      keep(items);
    } else {
      seen_ = 0;
    }
    return !is_waiting_;
  }

  PerThread<Thread> threads_{};
  std::uint32_t reached_ = 0;  ///< The reductions that this segment has come to.
  std::uint32_t known_ = 0;    ///< The reductions whose results are kept.
  std::uint32_t seen_ = 0;     ///< The segments that the next one has taken in.
  bool is_waiting_ = false;
};

}  // namespace csl::detail

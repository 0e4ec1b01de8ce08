#pragma once

// Rotary position embedding. The cosines and sines are read straight from global memory: the heads
// of a token share them, so they mostly come from L1.

#include <cmath>
#include <cstdint>

#include "csl/engine/rows/row_values.cuh"
#include "engine/core/build.cuh"

namespace csl::detail {

template <class Rows>
class Rope {
  using Value = typename Rows::Value;
  using Thread = typename Rows::Thread;
  static constexpr int kPacks = Rows::kPacks;

 public:
  /// For a row that fills its group's registers, and whose halves are paired. A thread then holds
  /// both elements of each pair. The table has aligned packs of `T`.
  template <class T>
  static CSL_INLINE void rotate_halves(Rows& rows, const ChainTensor& table) {
    const RowLookup& lookup = rows.plan().lookup;
    rows.for_each_thread([&](Thread& thread, std::uint32_t /*t*/) {
      const char* const angles = row_of_table(table, lookup, thread);
      CSL_UNROLL
      for (int k = 0; k < kPacks / 2; ++k) {
        const char* const at =
            angles + Rows::Shape::position(rows.plan(), thread.fragment, k) * sizeof(T);
        const auto cosines = load_bits<sizeof(T) * kChainLanes>(at);
        const auto sines = load_bits<sizeof(T) * kChainLanes>(at + lookup.pairs * sizeof(T));
        CSL_UNROLL
        for (int lane = 0; lane < kChainLanes; ++lane) {
          rotate(thread.values[k][lane], thread.values[k + kPacks / 2][lane],
                 widen_lane<T>(cosines, lane), widen_lane<T>(sines, lane));
        }
      }
    });
    spoil_rows_outside_table(rows);
  }

  /// For any pairs and any table. A group, which lies within a warp, lays its row out in the warp's
  /// workspace and rotates the pairs there.
  static CSL_INLINE void rotate_any(Rows& rows, const ChainTensor& table, bool interleaved) {
    const RowChainPlan& plan = rows.plan();
    const std::uint32_t group = plan.group_threads.value();
    const auto row_of = [&](std::uint32_t t) {
      return reinterpret_cast<Value*>(rows.block().shared(rows.block().shared_begin() +
                                                          t / kWarpThreads * plan.warp_bytes +
                                                          plan.workspace)) +
             (t % kWarpThreads & ~(group - 1)) * kPacks * kChainLanes;
    };
    const auto pack_of = [&](int k, std::uint32_t t) {
      return row_of(t) + ((t & (group - 1)) + k * group) * kChainLanes;
    };
    sync_warp();
    rows.for_each_pack([&](auto& pack, int k, std::uint32_t t) {
      CSL_UNROLL
      for (int lane = 0; lane < kChainLanes; lane += kRun) {
        store_run(pack_of(k, t) + lane, pack + lane);
      }
    });
    sync_warp();
    rows.for_each_thread([&](Thread& thread, std::uint32_t t) {
      const char* const angles = row_of_table(table, plan.lookup, thread);
      visit_type<2, sizeof(Value)>(Built<FloatTypes>{}, table.dtype, [&](auto tag) {
        using T = typename decltype(tag)::type;
        const std::uint32_t rank = t & (group - 1);
        if (table.has_aligned_packs) {
          rotate_in_shared<T, kRun>(row_of(t), angles, sizeof(T), plan, rank, interleaved);
        } else {
          rotate_in_shared<T, 1>(row_of(t), angles, table.lane_stride, plan, rank, interleaved);
        }
      });
    });
    sync_warp();
    rows.for_each_pack([&](auto& pack, int k, std::uint32_t t) {
      CSL_UNROLL
      for (int lane = 0; lane < kChainLanes; lane += kRun) {
        load_run<kRun>(pack + lane, pack_of(k, t) + lane);
      }
    });
    sync_warp();
    spoil_rows_outside_table(rows);
  }

 private:
  static constexpr int kRun = kChunkBytes / sizeof(Value);

  template <int Count>
  static CSL_INLINE void load_run(Value* values, const Value* shared) {
    const auto run = bit_cast<Totals<Value, Count>>(load_bits<Count * sizeof(Value)>(shared));
    CSL_UNROLL
    for (int i = 0; i < Count; ++i) {
      values[i] = run[i];
    }
  }

  template <int Count = kRun>
  static CSL_INLINE void store_run(Value* shared, const Value* values) {
    Totals<Value, Count> run;
    set_lanes(run.values, [&](int i) { return values[i]; });
    store_bits(shared, bit_cast<Bits<Count * sizeof(Value)>>(run));
  }

  static CSL_INLINE void rotate(Value& a, Value& b, Value cosine, Value sine) {
    const Value first = std::fma(a, cosine, -(b * sine));
    b = std::fma(b, cosine, a * sine);
    a = first;
  }

  /// Rotates `Count` neighbouring pairs at a time. The table's elements are `stride` bytes apart.
  template <class T, int Count>
  static CSL_INLINE void rotate_in_shared(Value* row, const char* angles, std::int64_t stride,
                                          const RowChainPlan& plan, std::uint32_t rank,
                                          bool interleaved) {
    const std::uint32_t pairs = plan.lookup.pairs;
    CSL_NO_UNROLL
    for (std::uint32_t pair = rank * Count; pair < pairs;
         pair += plan.group_threads.value() * Count) {
      const auto cosines = load_bits<sizeof(T) * Count>(angles + pair * stride);
      const auto sines = load_bits<sizeof(T) * Count>(angles + (pairs + pair) * stride);
      Value* const low = row + (interleaved ? 2 * pair : pair);
      Value* const high = low + (interleaved ? Count : pairs);
      Value x[2 * Count];
      load_run<Count>(x, low);
      load_run<Count>(x + Count, high);
      const auto rotate_all = [&](int step, int gap) {
        CSL_UNROLL
        for (int i = 0; i < Count; ++i) {
          rotate(x[i * step], x[i * step + gap], widen_lane<T>(cosines, i),
                 widen_lane<T>(sines, i));
        }
      };
      interleaved ? rotate_all(2, 1) : rotate_all(1, Count);
      store_run<Count>(low, x);
      store_run<Count>(high, x + Count);
    }
  }

  static CSL_INLINE const char* row_of_table(const ChainTensor& table, const RowLookup& lookup,
                                             const Thread& thread) {
    return in_global_memory(pointer_to(table.address)) +
           greater(thread.looked_up, 0) * lookup.row_stride;
  }

  /// A position that the table lacks has been looked up as -1, and makes its row NaN.
  static CSL_INLINE void spoil_rows_outside_table(Rows& rows) {
    rows.for_each_thread([](Thread& thread, std::uint32_t /*t*/) {
      if (CSL_UNLIKELY(thread.looked_up < 0)) {
        // Without opaque(), the branch would become a select for every value of every row.
        const auto nan = bit_cast<float>(opaque(~0U));
        for (auto& pack : thread.values) {
          set_lanes(pack, [&](int /*lane*/) { return nan; });
        }
      }
    });
  }
};

}  // namespace csl::detail

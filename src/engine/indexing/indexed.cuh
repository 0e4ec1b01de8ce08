#pragma once

// The kernel for IndexedPlan, which explains the scheme.

#include <cstdint>
#include <type_traits>

#include "csl/device/atomic_add.cuh"
#include "csl/device/intrinsics.cuh"
#include "csl/engine/core/block.cuh"
#include "csl/engine/core/pack_io.cuh"
#include "engine/indexing/indexed_plan.hpp"

namespace csl::detail {

/// Gathers elements of `Size` if `Addend` is void. Otherwise it adds them, as packs of that type.
template <int Size, class Addend = void, bool kInRows = false>
struct IndexedKernel {
  static constexpr int kThreads = tuning::kBlockThreads;
  static constexpr bool kGathers = std::is_void_v<Addend>;
  static constexpr int kLanes = kInRows ? kChunkBytes / Size : 1;
  /// An item is two loads, one after the other, so it takes more than a copy's bytes in flight.
  static constexpr int kItems = lesser(2 * kChunkBytes / (Size * kLanes), 8);

  IndexedPlan<kGathers ? Kernel::gather : Kernel::scatter> plan;

  [[nodiscard]] Grid grid() const { return {ceil_div(plan.items, kThreads * kItems), kThreads}; }

  CSL_INLINE void operator()(Block block) const {
    block.as_threads(kThreads, [&](std::uint32_t thread) {
      const std::uint32_t first = block.index() * kThreads * kItems + thread;
      if (first < plan.items) {
        plan.has_wide_indices ? run<std::int64_t>(block, first) : run<std::int32_t>(block, first);
      }
    });
  }

 private:
  using Slot = PackSlot<Size, kLanes>;

  /// An item on its way. The pointers are to its element or its row; null for a bad index.
  struct Move {
    char* source;
    char* target;
    MisalignedPack<Size, kLanes> data;
  };

  [[nodiscard]] CSL_INLINE char* at(IndexedOperand operand, std::uint32_t offset) const {
    return plan.operands[operand].region.base + offset;
  }

  [[nodiscard]] CSL_INLINE char* entry(std::int64_t index, std::uint32_t offset) const {
    const std::int64_t position = index + (index < 0 ? plan.axis.extent : 0);
    const bool is_inside =
        static_cast<std::uint64_t>(position) < static_cast<std::uint64_t>(plan.axis.extent);
    return is_inside ? at(kTable, offset) + position * plan.axis.stride : nullptr;
  }

  static CSL_INLINE std::uint32_t lead(const char* row) {
    return kInRows ? reinterpret_cast<std::uintptr_t>(row) % kChunkBytes : 0;
  }

  [[nodiscard]] CSL_INLINE Slot slot(std::uint32_t item, const char* target) const {
    if constexpr (kInRows) {
      return {static_cast<int>(item % plan.packs_per_row * kLanes - lead(target) / Size), 0,
              plan.row_length, plan.row_length};
    } else {
      return {0, 0, 1, 1};
    }
  }

  CSL_INLINE void read(std::uint32_t item, Move& move) const {
    const std::uint32_t begin = lead(move.source);
    const Region row{in_global_memory(move.source) - begin, begin, begin + plan.row_length * Size};
    move.data = read_contiguous<Size, kLanes>(row, slot(item, move.target).first());
  }

  CSL_INLINE void write(std::uint32_t item, const Move& move) const {
    const Slot place = slot(item, move.target);
    char* const row = in_global_memory(move.target);
    const auto pack = move.data.pack();
    if constexpr (kGathers) {
      place.store(row - lead(row), lead(row), pack);
    } else if (place.full()) {
      add(row + place.first() * Size, pack);
    } else {
      add_lanes(row + place.first() * Size, place, pack);
    }
  }

  /// In pairs where it can, since adding a lone 16-bit float is several times as slow.
  static CSL_INLINE void add_lanes(char* first, const Slot& place,
                                   const Bits<Size * kLanes>& pack) {
    CSL_UNROLL
    for (int lane = 0; lane < kLanes; ++lane) {
      char* const target = first + lane * Size;
      const bool starts_word = reinterpret_cast<std::uintptr_t>(target) % 4 == 0;
      if (Size > 2 || !place.has(starts_word ? lane + 1 : lane - 1)) {
        if (place.has(lane)) {
          add(target, lane_of<Size>(pack, lane));
        }
      } else if constexpr (Size == 2) {
        if (starts_word && place.has(lane)) {
          add(target,
              pack_lanes<Size, 2>([&](int k) { return lane_of<Size>(pack, (lane + k) % kLanes); }));
        }
      }
    }
  }

  template <int Bytes>
  static CSL_INLINE void add(char* target, const Bits<Bytes>& bits) {
    atomic_add(reinterpret_cast<Addend*>(target),
               bit_cast<Pack<Addend, Bytes / sizeof(Addend)>>(bits));
  }

  template <class Index>
  CSL_INLINE void run(Block block, std::uint32_t first) const {
    // Items past the end read what the first does.
    Indices<kItems> items;
    CSL_UNROLL
    for (int k = 0; k < kItems; ++k) {
      items[k] = first + k * kThreads < plan.items ? first + k * kThreads : first;
    }
    const auto in_indices = plan.operands[kIndices].map(items);
    const auto in_table = plan.operands[kTable].map(items);
    const auto in_dense = plan.operands[kDense].map(items);
    block.await_inputs();

    Index indices[kItems];
    CSL_UNROLL
    for (int k = 0; k < kItems; ++k) {
      indices[k] = bit_cast<Index>(load_bits<sizeof(Index)>(at(kIndices, in_indices[k])));
    }
    Move moves[kItems];
    CSL_UNROLL
    for (int k = 0; k < kItems; ++k) {
      (kGathers ? moves[k].source : moves[k].target) = entry(indices[k], in_table[k]);
      (kGathers ? moves[k].target : moves[k].source) = at(kDense, in_dense[k]);
      if (!kGathers || moves[k].source != nullptr) {
        read(items[k], moves[k]);
      }
    }
    CSL_UNROLL
    for (int k = 0; k < kItems; ++k) {
      const bool is_bad = (kGathers ? moves[k].source : moves[k].target) == nullptr;
      if (is_bad) {
        *plan.axis.out_of_range = 1;
      }
      if ((kGathers || !is_bad) && (k == 0 || items[k] != first)) {
        write(items[k], moves[k]);
      }
    }
  }
};

}  // namespace csl::detail

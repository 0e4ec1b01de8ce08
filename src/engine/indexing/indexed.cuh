#pragma once

// The kernel of gather and scatter_add. indexed_plan.hpp explains the scheme. A thread loads the
// indices of all its items, then their data, and then stores or adds them, so that the loads of
// each phase are in flight together.

#include <cstdint>
#include <type_traits>

#include "csl/device/atomic_add.cuh"
#include "csl/device/intrinsics.cuh"
#include "csl/engine/core/block.cuh"
#include "csl/engine/core/grid.hpp"
#include "csl/engine/core/pack_io.cuh"
#include "engine/indexing/indexed_plan.hpp"

namespace csl::detail {

/// Moves elements of `Size` bytes. If `Addend` is void, it gathers them. Otherwise it scatters, and
/// adds each element atomically as one or more values of that type. With `kInRows`, an item is a
/// pack of a misaligned row instead of a single element.
template <int Size, class Addend = void, bool kInRows = false>
struct IndexedKernel {
  static constexpr int kThreads = tuning::kBlockThreads;
  static constexpr bool kGathers = std::is_void_v<Addend>;
  static constexpr int kLanes = kInRows ? kChunkBytes / Size : 1;
  /// The items that a thread takes. Each needs two dependent loads, the index and then the data, so
  /// a thread has to keep more bytes in flight than in a plain copy.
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

  /// An item between its load and its store. The pointers are to its element, or to the start of
  /// its row. The pointer into the table is null if the index is out of range.
  struct Move {
    char* source;
    char* target;
    MisalignedPack<Size, kLanes> data;
  };

  [[nodiscard]] CSL_INLINE char* at(IndexedOperand operand, std::uint32_t offset) const {
    return plan.operands[operand].region.base + offset;
  }

  /// The address in the table for `index`, or null if that is out of range. A negative index counts
  /// from the end.
  [[nodiscard]] CSL_INLINE char* entry(std::int64_t index, std::uint32_t offset) const {
    const std::int64_t position = index + (index < 0 ? plan.axis.extent : 0);
    const bool is_inside =
        static_cast<std::uint64_t>(position) < static_cast<std::uint64_t>(plan.axis.extent);
    return is_inside ? at(kTable, offset) + position * plan.axis.stride : nullptr;
  }

  /// The bytes from the start of a row's first chunk to the row.
  static CSL_INLINE std::uint32_t misaligned_bytes(const char* row) {
    return kInRows ? reinterpret_cast<std::uintptr_t>(row) % kChunkBytes : 0;
  }

  /// The elements of its row that an item covers: those in one aligned chunk of the target row.
  [[nodiscard]] CSL_INLINE Slot slot(std::uint32_t item, const char* target) const {
    if constexpr (kInRows) {
      return {
          static_cast<int>(item % plan.packs_per_row * kLanes - misaligned_bytes(target) / Size), 0,
          plan.row_length, plan.row_length};
    } else {
      return {0, 0, 1, 1};
    }
  }

  CSL_INLINE void read(std::uint32_t item, Move& move) const {
    const std::uint32_t begin = misaligned_bytes(move.source);
    const Region row{in_global_memory(move.source) - begin, begin, begin + plan.row_length * Size};
    move.data = read_contiguous<Size, kLanes>(row, slot(item, move.target).first());
  }

  CSL_INLINE void write(std::uint32_t item, const Move& move) const {
    const Slot place = slot(item, move.target);
    char* const row = in_global_memory(move.target);
    const auto pack = move.data.pack();
    if constexpr (kGathers) {
      place.store(row - misaligned_bytes(row), misaligned_bytes(row), pack);
    } else if (place.full()) {
      add(row + place.first() * Size, pack);
    } else {
      add_lanes(row + place.first() * Size, place, pack);
    }
  }

  /// Adds the lanes of a partial pack at an end of a row. Two 16-bit floats that share an aligned 4
  /// bytes are added as a pair, since adding a lone one is several times as slow.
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
    // An item past the end is replaced by the thread's first, so that its loads are safe. It is not
    // written.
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
      // For an index out of range, gather writes the zeros that `data` starts as, and scatter adds
      // nothing.
      if ((kGathers || !is_bad) && (k == 0 || items[k] != first)) {
        write(items[k], moves[k]);
      }
    }
  }
};

}  // namespace csl::detail

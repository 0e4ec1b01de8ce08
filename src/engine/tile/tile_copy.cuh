#pragma once

// Copies a tile between a tensor and its shared tile, as a TileCopy plans; see tile.hpp.
//
// The two sides *agree* if each chunk of the tensor is also a chunk of the shared tile. A load then
// copies the chunks that cover each run asynchronously, by TMA or cp.async, and a store copies the
// whole chunks inside each run. Otherwise the tensor's whole chunks pass through registers, and are
// taken apart or put together there. The elements that this leaves, at the ends of a run or in runs
// that have no chunks, are moved one by one.

#include <cstdint>

#include "engine/tile/tile.hpp"
#include "engine/tile/tma.cuh"

namespace csl::detail {

/// The shared address of the first element of the tile at `address`, if the space for its shared
/// tile starts `begin` bytes into shared memory. Both lie equally far into a chunk.
CSL_INLINE std::uint32_t shared_origin(Block block, std::uint32_t begin, std::uintptr_t address) {
  return block.shared_begin() + begin + static_cast<std::uint32_t>(address) % kChunkBytes;
}

/// Loads or stores one tile of elements of `Size` bytes. All threads of a block take part.
template <int Size>
class TileMover {
 public:
  /// `address` and `shared` are those of the tile's first element, in global and in shared memory.
  CSL_INLINE TileMover(Block block, const TileCopy& copy, std::uintptr_t address,
                       std::uint32_t shared, const TileCounts& counts)
      : block_(block),
        copy_(copy),
        address_(address),
        shared_(shared),
        counts_(counts),
        length_(count(0)) {}

  /// The shared tile may be read after `loads.wait()`.
  CSL_INLINE void start_load(const TileLoads& loads) const {
    if (sides_agree() &&
        (address_ - copy_.first_coverable < copy_.coverable_span || is_aligned())) {
      if (kHasTma && copy_.uses_tma) {
        visit_runs<Items::covering_chunks>(
            [&](const char* global, std::uint32_t shared, int bytes) {
              loads.start_tma(shared, global, bytes);
            });
      } else {
        // cp.async reads and writes in one instruction, so no value passes through registers.
        const auto read_nothing = [](const Item& /*item*/) { return 0; };
        move_chunks<Items::covering_chunks>(read_nothing, [&](const Item& item, int /*nothing*/) {
          start_copy_to_shared(block_.shared(item.shared), item.global());
        });
      }
      return;
    }
    if (copy_.has_chunks) {
      move_items<Items::whole_chunks, 2>(
          [](const Item& item) { return load_bits<kChunkBytes>(item.global()); },
          [&](const Item& item, const Bits<kChunkBytes>& chunk) {
            CSL_UNROLL
            for (int lane = 0; lane < kLanes; ++lane) {
              store_bits(lane_at(item, lane), lane_of<Size>(chunk, lane));
            }
          });
    }
    move_items<Items::other_elements, 4>(
        [](const Item& item) { return load_bits<Size>(item.global()); },
        [&](const Item& item, const Bits<Size>& element) {
          store_bits(lane_at(item, 0), element);
        });
  }

  /// `is_overlapped` says that the tile overlaps its neighbours on both sides, which store the ends
  /// of each run, so that this one needs to store only whole sectors. See TileGrid::add().
  CSL_INLINE void start_store(const TileStores& stores, bool is_overlapped = false) const {
    const auto store = [](const Item& item, const auto& bits) {
      store_past_l1(item.global(), bits);
    };
    const auto read_chunk = [&](const Item& item) {
      return load_bits<kChunkBytes>(block_.shared(item.shared));
    };
    if (!sides_agree()) {
      if (copy_.has_chunks) {
        const auto gather = [&](const Item& item) {
          return load_lanes<Size, kLanes>(lane_at(item, 0), copy_.level[0].shared_stride);
        };
        move_items<Items::whole_chunks, 1>(gather, store);
      }
    } else if (kHasTma && copy_.uses_tma) {
      visit_runs<Items::whole_chunks>([&](char* global, std::uint32_t shared, int bytes) {
        stores.start_tma(global, shared, bytes);
      });
    } else if (is_overlapped) {
      move_items<Items::own_sectors, 2>(read_chunk, store);
      return;
    } else {
      move_chunks<Items::whole_chunks>(read_chunk, store);
    }
    if (!is_aligned()) {
      move_items<Items::other_elements, 1>(
          [&](const Item& item) { return load_bits<Size>(lane_at(item, 0)); }, store);
    }
  }

 private:
  static constexpr int kLanes = kChunkBytes / Size;

  /// The items of a run that one pass of a copy moves.
  enum class Items : std::uint8_t {
    aligned_chunks,   ///< All chunks of a run that starts and ends at chunk boundaries.
    covering_chunks,  ///< Every chunk that has an element of the run.
    whole_chunks,     ///< The chunks that lie wholly inside the run.
    own_sectors,      ///< The chunks from its first sector boundary to that of the next tile.
    other_elements    ///< The elements that lie in no whole chunk.
  };

  /// A run, a chunk or an element, with its addresses in global and in shared memory.
  struct Item {
    std::uintptr_t address;
    std::uint32_t shared;
    bool exists;  ///< False if it lies beyond this tile's extents.

    [[nodiscard]] CSL_INLINE char* global() const { return in_global_memory(pointer_to(address)); }
  };

  /// Where an item lies in its run. `bytes` counts from the run's first element as if the run were
  /// contiguous, and may be negative for a covering chunk. The item exists if `bytes` is below
  /// `end`.
  struct Offset {
    int bytes;
    int end;
  };

  /// This tile's extent on a level of the copy.
  [[nodiscard]] CSL_INLINE std::uint32_t count(int level) const {
    const int axis = copy_.level[level].axis;
    const std::uint32_t low = axis == 0 ? counts_[0] : counts_[1];
    const std::uint32_t high = axis == 2 ? counts_[2] : counts_[3];
    return (axis < 2 ? low : high) * copy_.level[level].merged;
  }

  /// Whether each chunk of the tensor is also a chunk of the shared tile.
  [[nodiscard]] CSL_INLINE bool sides_agree() const {
    return copy_.strides_agree && (address_ - shared_) % kChunkBytes == 0;
  }

  /// Whether every run starts and ends at a chunk boundary in the tensor.
  [[nodiscard]] CSL_INLINE bool is_aligned() const {
    return copy_.strides_align && (address_ | length_ * Size) % kChunkBytes == 0;
  }

  /// Where the shared tile has one lane of an item.
  [[nodiscard]] CSL_INLINE char* lane_at(const Item& item, int lane) const {
    return block_.shared(item.shared + lane * copy_.level[0].shared_stride);
  }

  /// Finds run `index` along level 1 of a *sheet*, which is the runs that share their indices on
  /// the levels above 1. The caller must check `index` against runs_in_sheet().
  [[nodiscard]] CSL_INLINE Item find_run(std::uint32_t sheet, std::uint32_t index) const {
    Item run{address_ + index * copy_.level[1].tensor_stride,
             shared_ + index * copy_.level[1].shared_stride, true};
    CSL_NO_UNROLL
    for (int level = 2; level < copy_.levels; ++level) {
      index = sheet % copy_.level[level].extent;
      sheet = sheet / copy_.level[level].extent;
      run = {run.address + index * copy_.level[level].tensor_stride,
             run.shared + index * copy_.level[level].shared_stride,
             run.exists && index < count(level)};
    }
    return run;
  }

  [[nodiscard]] CSL_INLINE std::uint32_t runs_in_sheet() const {
    return copy_.levels > 1 ? count(1) : 1;
  }

  template <Items kItems>
  [[nodiscard]] CSL_INLINE Offset find_in_run(int item, std::uint32_t run_address) const {
    const int bytes = static_cast<int>(length_) * Size;
    // The alignment peel: the bytes before the run's first chunk boundary, or sector boundary.
    const auto peel = static_cast<int>((0 - run_address) %
                                       (kItems == Items::own_sectors ? kSectorBytes : kChunkBytes));
    if constexpr (kItems == Items::aligned_chunks) {
      return {item * kChunkBytes, bytes};
    } else if constexpr (kItems == Items::covering_chunks) {
      return {item * kChunkBytes - static_cast<int>(run_address % kChunkBytes), bytes};
    } else if constexpr (kItems == Items::whole_chunks) {
      return {peel + item * kChunkBytes, bytes - kChunkBytes + 1};
    } else if constexpr (kItems == Items::own_sectors) {
      return {peel + item * kChunkBytes, peel + bytes - kSectorBytes};
    } else if (!copy_.has_chunks) {
      return {item * Size, bytes};
    } else if (item < kLanes) {
      // The first kLanes items are the peel, and the others follow the last whole chunk.
      return {item * Size, lesser(peel, bytes)};
    } else {
      return {peel + (greater(bytes - peel, 0) & -kChunkBytes) + (item - kLanes) * Size, bytes};
    }
  }

  template <Items kItems>
  [[nodiscard]] CSL_INLINE Item find_item(const Item& run, int item) const {
    const Offset offset = find_in_run<kItems>(item, run.address);
    const std::uint32_t element = static_cast<std::uint32_t>(offset.bytes) / Size;
    const bool is_element = kItems == Items::other_elements;
    const bool may_be_spread = is_element || kItems == Items::whole_chunks;
    return {run.address + (is_element ? element * copy_.level[0].tensor_stride : offset.bytes),
            run.shared + (may_be_spread ? element * copy_.level[0].shared_stride : offset.bytes),
            offset.bytes < offset.end};
  }

  /// Has the first warp call `visit(global, shared, bytes)` once for each run, with the range that
  /// the run's chunks of the kind `kItems` take up.
  template <Items kItems, class Visit>
  CSL_INLINE void visit_runs(const Visit& visit) const {
    CSL_NO_UNROLL
    for (const std::uint32_t number : block_.share_among(kWarpThreads, copy_.runs)) {
      const std::uint32_t index = number % copy_.level[1].extent;
      const Item run = find_run(number / copy_.level[1].extent, index);
      const Offset first = find_in_run<kItems>(0, run.address);
      if (run.exists && index < runs_in_sheet() && first.bytes < first.end) {
        visit(pointer_to(run.address + first.bytes), run.shared + first.bytes,
              (first.end - first.bytes + kChunkBytes - 1) & -kChunkBytes);
      }
    }
  }

  /// Calls `write(item, read(item))` for this thread's items. It makes `kBatch` reads before their
  /// writes, so that the reads are in flight together.
  template <Items kItems, int kBatch, class Read, class Write>
  CSL_INLINE void move_items(const Read& read, const Write& write) const {
    const CopyWalk& walk = kItems == Items::other_elements ? copy_.elements : copy_.chunks;
    CSL_NO_UNROLL
    for (const std::uint32_t start : block_.share(walk.starts)) {
      const auto item = static_cast<int>(start % walk.items);
      const std::uint32_t index = start / walk.items % walk.runs;
      Item run = find_run(start / walk.items / walk.runs, index);
      const auto step = static_cast<int>(walk.runs.value());
      CSL_NO_UNROLL
      for (int left = run.exists ? static_cast<int>(runs_in_sheet() - index) : 0; left > 0;
           left -= kBatch * step) {
        Item items[kBatch];
        decltype(read(run)) values[kBatch] = {};
        CSL_UNROLL
        for (int k = 0; k < kBatch;
             ++k, run.address += walk.tensor_step, run.shared += walk.shared_step) {
          items[k] = find_item<kItems>(run, item);
          items[k].exists = items[k].exists && (k == 0 || left > k * step);
          if (items[k].exists) {
            values[k] = read(items[k]);
          }
        }
        CSL_UNROLL
        for (int k = 0; k < kBatch; ++k) {
          if (items[k].exists) {
            write(items[k], values[k]);
          }
        }
      }
    }
  }

  /// move_items(), with a fast path for aligned runs, whose chunks are the same for every `kItems`.
  template <Items kItems, class Read, class Write>
  CSL_INLINE void move_chunks(const Read& read, const Write& write) const {
    is_aligned() ? move_items<Items::aligned_chunks, 4>(read, write)
                 : move_items<kItems, 2>(read, write);
  }

  Block block_;
  const TileCopy& copy_;
  std::uintptr_t address_;
  std::uint32_t shared_;
  TileCounts counts_;
  std::uint32_t length_;  ///< The number of elements in a run of this tile.
};

}  // namespace csl::detail

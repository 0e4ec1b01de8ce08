#pragma once

// Copies a tile between a tensor and its image; see tile.hpp.

#include <cstdint>

#include "engine/tile/tile.hpp"
#include "engine/tile/tma.cuh"

namespace csl::detail {

/// Where an image whose room begins at `room` has the first element of the tile at `address`.
CSL_INLINE std::uint32_t shared_origin(Block block, std::uint32_t room, std::uintptr_t address) {
  return block.shared_begin() + room + static_cast<std::uint32_t>(address) % kChunkBytes;
}

/// One tile of elements of `Size` bytes, on its way in or out.
template <int Size>
class TileMover {
 public:
  CSL_INLINE TileMover(Block block, const TileCopy& copy, std::uintptr_t address,
                       std::uint32_t image, const TileCounts& counts)
      : block_(block),
        copy_(copy),
        address_(address),
        image_(image),
        counts_(counts),
        length_(count(0)) {}

  CSL_INLINE void start_load(const TileLoads& loads) const {
    if (sides_agree() &&
        (address_ - copy_.first_coverable < copy_.coverable_span || is_aligned())) {
      if (kHasTma && copy_.uses_tma) {
        visit_runs<Items::covering_chunks>([&](const char* global, std::uint32_t image, int bytes) {
          loads.start_tma(image, global, bytes);
        });
      } else {
        const auto read_nothing = [](const Item& /*item*/) { return 0; };
        move_chunks<Items::covering_chunks>(read_nothing, [&](const Item& item, int /*nothing*/) {
          start_copy_to_shared(block_.shared(item.image), item.global());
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

  /// With `is_overlapped`, the tiles on either side store the ends of each run; see TileGrid.
  CSL_INLINE void start_store(const TileStores& stores, bool is_overlapped = false) const {
    const auto store = [](const Item& item, const auto& bits) {
      store_past_l1(item.global(), bits);
    };
    const auto read_chunk = [&](const Item& item) {
      return load_bits<kChunkBytes>(block_.shared(item.image));
    };
    if (!sides_agree()) {
      if (copy_.has_chunks) {
        move_items<Items::whole_chunks, 1>([&](const Item& item) { return gather(item); }, store);
      }
    } else if (kHasTma && copy_.uses_tma) {
      visit_runs<Items::whole_chunks>([&](char* global, std::uint32_t image, int bytes) {
        stores.start_tma(global, image, bytes);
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

  enum class Items : std::uint8_t {
    aligned_chunks,
    covering_chunks,
    whole_chunks,
    own_sectors,
    other_elements
  };

  /// A run, a chunk or an element.
  struct Item {
    std::uintptr_t address;
    std::uint32_t image;
    bool exists;

    [[nodiscard]] CSL_INLINE char* global() const { return in_global_memory(pointer_to(address)); }
  };

  /// An item's first byte, counted from the start of a run's elements. It exists if below `end`.
  struct Offset {
    int bytes;
    int end;
  };

  [[nodiscard]] CSL_INLINE std::uint32_t count(int level) const {
    const int axis = copy_.level[level].axis;
    const std::uint32_t low = axis == 0 ? counts_[0] : counts_[1];
    const std::uint32_t high = axis == 2 ? counts_[2] : counts_[3];
    return (axis < 2 ? low : high) * copy_.level[level].merged;
  }

  [[nodiscard]] CSL_INLINE bool sides_agree() const {
    return copy_.strides_agree && (address_ - image_) % kChunkBytes == 0;
  }

  [[nodiscard]] CSL_INLINE bool is_aligned() const {
    return copy_.strides_align && (address_ | length_ * Size) % kChunkBytes == 0;
  }

  [[nodiscard]] CSL_INLINE char* lane_at(const Item& item, int lane) const {
    return block_.shared(item.image + lane * copy_.level[0].shared_stride);
  }

  /// A chunk of the tensor that is not one in the image.
  [[nodiscard]] CSL_INLINE Bits<kChunkBytes> gather(const Item& item) const {
    if (copy_.level[0].shared_stride != Size) {
      return pack_lanes<Size, kLanes>(
          [&](int lane) { return load_bits<Size>(lane_at(item, lane)); });
    }
    const char* const first = block_.shared(item.image - item.image % kChunkBytes);
    const Bits<kChunkBytes> both[] = {load_bits<kChunkBytes>(first),
                                      load_bits<kChunkBytes>(first + kChunkBytes)};
    return bytes_from<kChunkBytes>(bit_cast<Bits<2 * kChunkBytes>>(both), item.image % kChunkBytes);
  }

  /// Run `index` of level 1, in a *sheet*: the runs that share their indices on the levels above.
  [[nodiscard]] CSL_INLINE Item find_run(std::uint32_t sheet, std::uint32_t index) const {
    Item run{address_ + index * copy_.level[1].tensor_stride,
             image_ + index * copy_.level[1].shared_stride, true};
    CSL_NO_UNROLL
    for (int level = 2; level < copy_.levels; ++level) {
      index = sheet % copy_.level[level].extent;
      sheet = sheet / copy_.level[level].extent;
      run = {run.address + index * copy_.level[level].tensor_stride,
             run.image + index * copy_.level[level].shared_stride,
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
    const auto head = static_cast<int>((0 - run_address) %
                                       (kItems == Items::own_sectors ? kSectorBytes : kChunkBytes));
    if constexpr (kItems == Items::aligned_chunks) {
      return {item * kChunkBytes, bytes};
    } else if constexpr (kItems == Items::covering_chunks) {
      return {item * kChunkBytes - static_cast<int>(run_address % kChunkBytes), bytes};
    } else if constexpr (kItems == Items::whole_chunks) {
      return {head + item * kChunkBytes, bytes - kChunkBytes + 1};
    } else if constexpr (kItems == Items::own_sectors) {
      return {head + item * kChunkBytes, head + bytes - kSectorBytes};
    } else if (!copy_.has_chunks) {
      return {item * Size, bytes};
    } else if (item < kLanes) {
      return {item * Size, lesser(head, bytes)};
    } else {
      return {head + (greater(bytes - head, 0) & -kChunkBytes) + (item - kLanes) * Size, bytes};
    }
  }

  template <Items kItems>
  [[nodiscard]] CSL_INLINE Item find_item(const Item& run, int item) const {
    const Offset offset = find_in_run<kItems>(item, run.address);
    const std::uint32_t element = static_cast<std::uint32_t>(offset.bytes) / Size;
    const bool is_element = kItems == Items::other_elements;
    const bool may_be_spread = is_element || kItems == Items::whole_chunks;
    return {run.address + (is_element ? element * copy_.level[0].tensor_stride : offset.bytes),
            run.image + (may_be_spread ? element * copy_.level[0].shared_stride : offset.bytes),
            offset.bytes < offset.end};
  }

  /// Has the first warp call `visit(global, image, bytes)` for the chunks of each run.
  template <Items kItems, class Visit>
  CSL_INLINE void visit_runs(const Visit& visit) const {
    CSL_NO_UNROLL
    for (const std::uint32_t number : block_.share_among(kWarpThreads, copy_.runs)) {
      const std::uint32_t index = number % copy_.level[1].extent;
      const Item run = find_run(number / copy_.level[1].extent, index);
      const Offset first = find_in_run<kItems>(0, run.address);
      if (run.exists && index < runs_in_sheet() && first.bytes < first.end) {
        visit(pointer_to(run.address + first.bytes), run.image + first.bytes,
              (first.end - first.bytes + kChunkBytes - 1) & -kChunkBytes);
      }
    }
  }

  /// Calls `write(item, read(item))` for this thread's items, in batches of reads.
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
             ++k, run.address += walk.tensor_step, run.image += walk.shared_step) {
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

  template <Items kItems, class Read, class Write>
  CSL_INLINE void move_chunks(const Read& read, const Write& write) const {
    is_aligned() ? move_items<Items::aligned_chunks, 4>(read, write)
                 : move_items<kItems, 2>(read, write);
  }

  Block block_;
  const TileCopy& copy_;
  std::uintptr_t address_;
  std::uint32_t image_;
  TileCounts counts_;
  std::uint32_t length_;  ///< Of a run.
};

}  // namespace csl::detail

#pragma once

// Moves a thread's packs between global memory, its slots in shared memory (plan.hpp), and
// registers.

#include <cstdint>
#include <type_traits>

#include "csl/engine/core/block.cuh"
#include "csl/engine/core/pack_op.cuh"
#include "csl/engine/core/visit.cuh"
#include "csl/engine/rows/plan.hpp"

namespace csl::detail {

/// The packs of a row that one thread holds.
struct ChainFragment {
  std::uint32_t row;
  std::uint32_t first;  ///< The position of its first pack in the row.
  std::int32_t end;     ///< The row's length, or 0 if the thread has no row.
  std::int32_t lanes;   ///< How many lanes belong to a row that exists.
};

/// `kPacks` packs of `Value` for each thread, of rows that lie along the lanes or across them. With
/// `kKnown`, the kernel is for a precompiled chain, whose rows are one segment and one run, along
/// up to three outer axes.
template <class V, bool kIsAcross, bool kKnown = false>
struct ChainShape {
  using Value = V;
  using Pack = Value[kChainLanes];
  static constexpr bool kAcross = kIsAcross;
  static constexpr bool kIsKnown = kKnown;
  static constexpr int kPacks = chain_packs(sizeof(Value));
  static constexpr int kRows = kAcross ? kChainLanes : 1;       ///< In a pack.
  static constexpr int kPositions = kAcross ? 1 : kChainLanes;  ///< In a pack.

  static CSL_INLINE std::uint32_t position(const RowChainPlan& plan, const ChainFragment& fragment,
                                           int k) {
    return fragment.first + k * kPositions * plan.group_threads.value();
  }

  /// How many lanes of pack `k` hold elements. It may be negative, or more than there are lanes.
  static CSL_INLINE int lanes(const RowChainPlan& plan, const ChainFragment& fragment, int k) {
    const int left = fragment.end - static_cast<int>(position(plan, fragment, k));
    return kAcross && left > 0 ? fragment.lanes : left;
  }
};

/// Orders the accesses of a warp's threads to each other's slots.
CSL_INLINE void sync_warp() {
#ifdef __CUDA_ARCH__
  __syncwarp();
#endif
}

/// A thread's slots. `offset` is always that of a slot from the start of the warp's.
template <class Shape>
class Slots {
  using Value = typename Shape::Value;
  using Pack = typename Shape::Pack;
  static constexpr int kPacks = Shape::kPacks;
  static constexpr int kPackBytes = sizeof(Pack);

 public:
  /// `begin` is the address of the thread's first slot.
  CSL_INLINE Slots(Block block, const RowChainPlan& plan, std::uint32_t begin)
      : block_(block), plan_(plan), begin_(begin) {}

  /// Item `k` of those of `Bytes` each that start at `offset`.
  template <int Bytes>
  [[nodiscard]] CSL_INLINE Bits<Bytes> load(std::uint32_t offset, int k = 0) const {
    constexpr int kPart = lesser(Bytes, kChunkBytes);
    return pack_lanes<kPart, Bytes / kPart>([&](int part) {
      return load_bits<kPart>(at(offset + k * slot_bytes(Bytes) + part * kSlotBytes));
    });
  }

  template <int Bytes>
  CSL_INLINE void store(std::uint32_t offset, int k, const Bits<Bytes>& bits) const {
    constexpr int kPart = lesser(Bytes, kChunkBytes);
    CSL_UNROLL
    for (int part = 0; part < Bytes / kPart; ++part) {
      store_bits(at(offset + k * slot_bytes(Bytes) + part * kSlotBytes),
                 lane_of<kPart>(bits, part));
    }
  }

  /// Converts pack `k` of elements of type `T` to values.
  template <class T>
  CSL_INLINE void read(std::uint32_t offset, int k, Pack& values) const {
    const auto pack = load<sizeof(T) * kChainLanes>(offset, k);
    set_lanes(values, [&](int lane) { return static_cast<Value>(widen_lane<T>(pack, lane)); });
  }

  /// The same for a tensor that `is_scalar`.
  CSL_INLINE void read_scalar(std::uint32_t offset, int k, Pack& values) const {
    const auto value = bit_cast<Value>(load_bits<sizeof(Value)>(at(offset + k * sizeof(Value))));
    set_lanes(values, [&](int /*lane*/) { return value; });
  }

  CSL_INLINE void write(std::uint32_t offset, int k, const Pack& values) const {
    store(offset, k, bit_cast<Bits<kPackBytes>>(values));
  }

  /// Starts to copy the fragment of a tensor that has aligned packs of `Size`-byte elements. With
  /// `kSimple`, it is_simple().
  template <int Size, bool kSimple = true>
  CSL_INLINE void fetch_packs(const ChainTensor& tensor, const ChainFragment& fragment,
                              std::uint32_t offset) const {
    constexpr int kBytes = Size * kChainLanes;
    constexpr int kPart = lesser(kBytes, kChunkBytes);
    const Packs packs = find_packs<kSimple, Size>(tensor, fragment);
    const auto copy_with = [&](const auto& copy) {
      CSL_UNROLL
      for (int i = 0; i < kPacks * kBytes / kPart; ++i) {
        const int k = i / (kBytes / kPart);
        copy(at(offset + i * kSlotBytes), packs.global[k] + i % (kBytes / kPart) * kPart,
             packs.exists[k]);
      }
    };
    // Each copy of a wider pack takes half of a sector, which should wait in L1 for the next.
    kBytes == kChunkBytes && !tensor.is_broadcast
        ? copy_with([](auto... given) { start_copy_to_shared(given...); })
        : copy_with([](auto... given) { start_copy_through_l1<kPart>(given...); });
  }

  /// Copies the fragment of a tensor that `is_scalar` and has one of `Types`, as values.
  template <class Types>
  CSL_INLINE void fetch_scalars(const ChainTensor& tensor, const ChainFragment& fragment,
                                std::uint32_t offset) const {
    const Packs packs = find_packs(tensor, fragment);
    if (tensor.dtype == dtype_of<Value>) {
      CSL_UNROLL
      for (int k = 0; k < kPacks; ++k) {
        start_copy_through_l1<sizeof(Value)>(at(offset + k * sizeof(Value)), packs.global[k],
                                             packs.exists[k]);
      }
      return;
    }
    Value values[kPacks] = {};
    visit_type<1, sizeof(Value)>(Types{}, tensor.dtype, [&](auto tag) {
      using T = typename decltype(tag)::type;
      Bits<sizeof(T)> elements[kPacks] = {};
      CSL_UNROLL
      for (int k = 0; k < kPacks; ++k) {
        if (packs.exists[k]) {
          elements[k] = load_bits<sizeof(T)>(packs.global[k]);
        }
      }
      set_lanes(values, [&](int k) { return static_cast<Value>(widen_lane<T>(elements[k], 0)); });
    });
    store(offset, 0, bit_cast<Bits<sizeof(values)>>(values));
  }

  /// Copies the fragment of a tensor that has one of `Types`, and any layout.
  template <class Types>
  CSL_INLINE void fetch(const ChainTensor& tensor, const ChainFragment& fragment,
                        std::uint32_t offset) const {
    // The commonest case comes first, as each test waits for a load from constant memory.
    if constexpr (has_size(Types{}, 2)) {
      if (tensor.simple_pack_size == 2) {
        fetch_packs<2>(tensor, fragment, offset);
        return;
      }
    }
    if (tensor.is_scalar) {
      fetch_scalars<Types>(tensor, fragment, offset);
      return;
    }
    visit_size<sizeof(Value)>(Types{}, tensor.element_size, [&](auto size) {
      constexpr int kSize = decltype(size)::value;
      if (tensor.has_aligned_packs) {
        fetch_packs<kSize, false>(tensor, fragment, offset);
        return;
      }
      // The loads below wait for each pack in turn, so all are sent on their way first.
      const Packs packs = find_packs(tensor, fragment);
      CSL_UNROLL
      for (int k = 0; k < kPacks; ++k) {
        if (packs.exists[k]) {
          prefetch_to_l2(packs.global[k]);
        }
      }
      sync_warp();
      for_each_loose_pack<kSize>(tensor, fragment, offset, true, [&](const LoosePack& pack) {
        Bits<kSize> elements[kChainLanes] = {};
        for_each_lane(pack,
                      [&](int lane) { elements[lane] = load_bits<kSize>(pack.global[lane]); });
        for_each_lane(pack, [&](int lane) { store_bits(pack.shared[lane], elements[lane]); });
      });
      sync_warp();
    });
  }

  /// Rounds values to `T`, and stores them in a tensor that has a `simple_pack_size`.
  template <class T>
  CSL_INLINE void store_packs(const ChainTensor& tensor, const ChainFragment& fragment,
                              const Pack (&values)[kPacks]) const {
    const Packs packs = find_packs<true, sizeof(T)>(tensor, fragment);
    CSL_UNROLL
    for (int k = 0; k < kPacks; ++k) {
      store_aligned(packs.global[k], narrow_pack<T>(values[k]), packs.exists[k]);
    }
  }

  /// Stores the values in the slots at `offset` in a tensor that has one of `Types`, and any
  /// layout.
  template <class Types>
  CSL_INLINE void store_any(const ChainTensor& tensor, const ChainFragment& fragment,
                            std::uint32_t offset) const {
    sync_warp();
    const bool is_whole = tensor.has_aligned_packs;
    for_each_loose_pack<sizeof(Value)>(
        tensor, fragment, offset, !is_whole, [&](const LoosePack& pack) {
          Pack values;
          set_lanes(values, [&](int lane) {
            return bit_cast<Value>(load_bits<sizeof(Value)>(pack.shared[lane]));
          });
          visit_size<sizeof(Value)>(Types{}, tensor.element_size, [&](auto size) {
            constexpr int kSize = decltype(size)::value;
            Bits<kSize * kChainLanes> bits{};
            visit_type<kSize, kSize>(Types{}, tensor.dtype, [&](auto tag) {
              bits = narrow_pack<typename decltype(tag)::type>(values);
            });
            if (is_whole) {
              store_aligned(pack.global[0], bits);
            } else {
              for_each_lane(pack, [&](int lane) {
                store_bits(pack.global[lane], lane_of<kSize>(bits, lane));
              });
            }
          });
        });
    sync_warp();
  }

  /// The address of the element at position 0 of a row.
  static CSL_INLINE char* row_of(const ChainTensor& tensor, std::uint32_t row) {
    return element_at(tensor, offset_of_row(tensor, row));
  }

  template <bool kSimple = Shape::kIsKnown>
  static CSL_INLINE std::uint32_t offset_of_row(const ChainTensor& tensor, std::uint32_t row) {
    if constexpr (kSimple) {
      const auto& map = tensor.rows;
      const auto jump = [&](int k) { return row / map.level[k].period * map.level[k].jump; };
      return row * map.stride + jump(0) + jump(1);
    } else {
      return tensor.rows(row);
    }
  }

 private:
  [[nodiscard]] CSL_INLINE char* at(std::uint32_t offset) const {
    return block_.shared(begin_ + offset);
  }

  static CSL_INLINE char* element_at(const ChainTensor& tensor, std::uint32_t offset) {
    return in_global_memory(pointer_to(tensor.address + static_cast<int>(offset)));
  }

  template <int Bytes>
  static CSL_INLINE void store_aligned(char* global, const Bits<Bytes>& pack, bool wanted = true) {
    constexpr int kPart = lesser(Bytes, kChunkBytes);
    CSL_UNROLL
    for (int part = 0; part < Bytes / kPart; ++part) {
      store_past_l1(global + part * kPart, lane_of<kPart>(pack, part), wanted);
    }
  }

  /// The part of a fragment that a tensor has. A reduced one has only the group's first position,
  /// in whichever segment the thread is.
  [[nodiscard]] CSL_INLINE ChainFragment part_of(const ChainTensor& tensor,
                                                 ChainFragment fragment) const {
    if (tensor.is_reduced && (Shape::kAcross || !Shape::kIsKnown)) {
      if constexpr (!Shape::kIsKnown) {
        fragment.first = fragment.first / Shape::kPositions % plan_.group_threads;
      }
      fragment.end = fragment.lanes > 0 ? 1 : 0;
    }
    return fragment;
  }

  /// Where each of a fragment's packs starts, which means nothing unless it holds an element.
  struct Packs {
    char* global[kPacks];
    bool exists[kPacks];
  };

  /// `Size` is that of the elements if the packs are known to be contiguous.
  template <bool kSimple = Shape::kIsKnown, int Size = 0>
  [[nodiscard]] CSL_INLINE Packs find_packs(const ChainTensor& tensor,
                                            const ChainFragment& whole) const {
    // A reduced tensor has no contiguous packs along its rows.
    constexpr bool kIsRun = Size > 0 && !Shape::kAcross;
    const ChainFragment fragment = kIsRun ? whole : part_of(tensor, whole);
    const std::uint32_t step = Shape::kPositions * plan_.group_threads.value();
    const std::uint32_t stride = kIsRun ? Size : tensor.positions.stride;
    const std::uint32_t row = offset_of_row<kSimple>(tensor, fragment.row);
    auto offsets = Indices<kPacks>::from(row + fragment.first * stride, step * stride);
    if (!kSimple && CSL_UNLIKELY(tensor.positions.levels > 0)) {
      offsets = tensor.positions(Indices<kPacks>::from(fragment.first, step));
      set_lanes(offsets.values, [&](int k) { return row + offsets[k]; });
    }
    const int left = fragment.end - static_cast<int>(fragment.first);
    Packs packs;
    set_lanes(packs.global, [&](int k) { return element_at(tensor, offsets[k]); });
    set_lanes(packs.exists, [&](int k) { return static_cast<int>(k * step) < left; });
    return packs;
  }

  /// Eight elements that move one by one, and where each lies in the tensor and in the slots.
  struct LoosePack {
    int lanes;  ///< How many of them exist.
    char* global[kChainLanes];
    char* shared[kChainLanes];
  };

  template <class Visit>
  static CSL_INLINE void for_each_lane(const LoosePack& pack, const Visit& visit) {
    CSL_UNROLL
    for (int lane = 0; lane < kChainLanes; ++lane) {
      if (lane < pack.lanes) {
        visit(lane);
      }
    }
  }

  /// Calls `visit` in a loop on LoosePacks that cover the fragment, whose slots at `offset` have
  /// elements of `Size` bytes. If it `may_interleave`, the threads of a group in one warp take the
  /// elements of their packs in turn, so that their accesses coalesce. They then use each other's
  /// slots.
  template <int Size, class Visit>
  CSL_INLINE void for_each_loose_pack(const ChainTensor& tensor, const ChainFragment& whole,
                                      std::uint32_t offset, bool may_interleave,
                                      const Visit& visit) const {
    ChainFragment fragment = part_of(tensor, whole);
    const std::uint32_t group = plan_.group_threads.value();
    const bool interleaves =
        may_interleave && !Shape::kAcross && !tensor.is_reduced && group >= kChainLanes;
    const std::uint32_t threads = interleaves ? lesser<std::uint32_t>(group, kWarpThreads) : 1;
    const std::uint32_t rank = fragment.first / kChainLanes & (threads - 1);
    fragment.first -= rank * (kChainLanes - 1);
    const auto place_of_lane = [](std::uint32_t lane) {
      return lane * Size / kChunkBytes * kSlotBytes + lane * Size % kChunkBytes;
    };
    offset += (rank / kChainLanes - rank) * kChunkBytes + place_of_lane(rank % kChainLanes);
    const std::uint32_t row = offset_of_row(tensor, fragment.row);
    CSL_NO_UNROLL
    for (int k = 0; k < kPacks && Shape::lanes(plan_, fragment, k) > 0; ++k) {
      const std::uint32_t position = Shape::position(plan_, fragment, k);
      const auto offsets = !Shape::kAcross && tensor.positions.levels > 0
                               ? tensor.positions(Indices<kChainLanes>::from(position, threads))
                               : Indices<kChainLanes>::from(tensor.positions(position),
                                                            tensor.lane_stride * threads);
      LoosePack pack;
      pack.lanes = ((Shape::lanes(plan_, fragment, k) - 1) >> count_ones(threads - 1)) + 1;
      set_lanes(pack.global, [&](int lane) { return element_at(tensor, row + offsets[lane]); });
      set_lanes(pack.shared, [&](int lane) {
        return at(
            offset + k * slot_bytes(Size * kChainLanes) +
            (interleaves ? lane * (threads / kChainLanes * kChunkBytes) : place_of_lane(lane)));
      });
      visit(pack);
    }
  }

  static CSL_INLINE int count_ones(std::uint32_t bits) {
#ifdef __CUDA_ARCH__
    return __popc(bits);
#else
    return __builtin_popcount(bits);
#endif
  }

  Block block_;
  const RowChainPlan& plan_;
  std::uint32_t begin_;
};

}  // namespace csl::detail

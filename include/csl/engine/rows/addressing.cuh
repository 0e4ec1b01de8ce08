#pragma once

// Which elements of a row a thread holds, and where they lie in a tensor.

#include <cstdint>

#include "csl/engine/core/pack_op.cuh"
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
/// `kSimple`, the kernel takes only plans that are RowChainPlan::is_simple().
template <class V, bool kIsAcross, bool kSimple = false>
struct ChainShape {
  using Value = V;
  using Pack = Value[kChainLanes];
  static constexpr bool kAcross = kIsAcross;
  static constexpr bool kIsSimple = kSimple;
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

template <class Shape>
class Addressing {
  static constexpr int kPacks = Shape::kPacks;

 public:
  CSL_INLINE explicit Addressing(const RowChainPlan& plan) : plan_(plan) {}

  /// The address of the element at position 0 of a row.
  static CSL_INLINE char* row_of(const ChainTensor& tensor, std::uint32_t row) {
    return element_at(tensor, offset_of_row(tensor, row));
  }

  template <bool kSimple = Shape::kIsSimple>
  static CSL_INLINE std::uint32_t offset_of_row(const ChainTensor& tensor, std::uint32_t row) {
    if constexpr (kSimple) {
      const auto& map = tensor.rows;
      const auto jump = [&](int k) { return row / map.level[k].period * map.level[k].jump; };
      return row * map.stride + jump(0) + jump(1);
    } else {
      return tensor.rows(row);
    }
  }

  /// The low bits of an element's address, which give its alignment.
  static CSL_INLINE std::uint32_t low_address(const ChainTensor& tensor, std::uint32_t offset) {
    return static_cast<std::uint32_t>(tensor.address) + offset;
  }

  /// The part of a fragment that a tensor has. A reduced one has only the group's first position,
  /// in whichever segment the thread is.
  [[nodiscard]] CSL_INLINE ChainFragment part_of(const ChainTensor& tensor,
                                                 ChainFragment fragment) const {
    if (tensor.is_reduced && (Shape::kAcross || !Shape::kIsSimple)) {
      if constexpr (!Shape::kIsSimple) {
        fragment.first = fragment.first / Shape::kPositions % plan_.group_threads;
      }
      fragment.end = fragment.lanes > 0 ? 1 : 0;
    }
    return fragment;
  }

  /// Where each of a fragment's packs starts, which means nothing unless it holds an element.
  struct Packs {
    Indices<kPacks> offsets;
    char* global[kPacks];
    bool exists[kPacks];
  };

  /// `Size` is that of the elements if the packs are known to be contiguous.
  template <bool kSimple = Shape::kIsSimple, int Size = 0>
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
    packs.offsets = offsets;
    set_lanes(packs.global, [&](int k) { return element_at(tensor, offsets[k]); });
    set_lanes(packs.exists, [&](int k) { return static_cast<int>(k * step) < left; });
    return packs;
  }

  /// Whether a warp can walk along the rows of a tensor with for_each_interleaved().
  [[nodiscard]] CSL_INLINE bool can_interleave(const ChainTensor& tensor) const {
    return !Shape::kAcross && tensor.positions.levels == 0 && !tensor.is_reduced &&
           plan_.group_threads.value() >= kChainLanes;
  }

  /// Calls `visit(global, slot, exists)` for as many elements as a fragment has. The threads of a
  /// group in one warp take the elements of their packs in turn, so that their accesses coalesce.
  /// The slots hold `Size` bytes for each element, and `slot` may be another thread's.
  template <int Size, class Visit>
  CSL_INLINE void for_each_interleaved(const ChainTensor& tensor, ChainFragment fragment,
                                       const Visit& visit) const {
    const std::uint32_t threads = lesser<std::uint32_t>(plan_.group_threads.value(), kWarpThreads);
    const std::uint32_t rank = fragment.first / kChainLanes & (threads - 1);
    fragment.first -= rank * kChainLanes;
    const std::uint32_t row = offset_of_row(tensor, fragment.row);
    // The threads start at the first sector boundary and wrap round at the end, since a store to
    // part of a sector is slow.
    const std::uint32_t to_boundary =
        -low_address(tensor, row) % kSectorBytes >> count_ones(tensor.element_size - 1);
    const std::uint32_t first = rank + (to_boundary & (threads - 1));
    const std::uint32_t last = (first - threads) & (threads * kChainLanes - 1);
    const auto slot_of = [&](std::uint32_t i) {
      return (i / kChainLanes - rank) * kChunkBytes + slot_of_lane<Size>(i % kChainLanes);
    };
    const std::int64_t step = std::int64_t{tensor.lane_stride} * threads;
    CSL_UNROLL
    for (int k = 0; k < kPacks; ++k) {
      const auto address = [&](std::uint32_t i) {
        return element_at(tensor,
                          row + (Shape::position(plan_, fragment, k) + i) * tensor.lane_stride);
      };
      const std::uint32_t slots = k * slot_bytes(Size * kChainLanes);
      const int left = Shape::lanes(plan_, fragment, k);
      char* global = address(first);
      CSL_UNROLL
      for (int lane = 0; lane < kChainLanes - 1; ++lane, global += step) {
        visit(global, slots + slot_of(first) + lane * threads * (kChunkBytes / kChainLanes),
              static_cast<int>(first + lane * threads) < left);
      }
      visit(address(last), slots + slot_of(last), static_cast<int>(last) < left);
    }
  }

  /// A pack whose elements move one by one.
  struct LoosePack {
    int k;      ///< Its number in the fragment.
    int lanes;  ///< How many of them exist.
    char* global[kChainLanes];

    template <class Visit>
    CSL_INLINE void for_each_lane(const Visit& visit) const {
      CSL_UNROLL
      for (int lane = 0; lane < kChainLanes; ++lane) {
        if (lane < lanes) {
          visit(lane);
        }
      }
    }
  };

  /// Calls `visit` in a loop on the LoosePacks of a fragment, for a tensor of any layout.
  template <class Visit>
  CSL_INLINE void for_each_loose_pack(const ChainTensor& tensor, const ChainFragment& whole,
                                      const Visit& visit) const {
    const ChainFragment fragment = part_of(tensor, whole);
    const std::uint32_t row = offset_of_row(tensor, fragment.row);
    CSL_NO_UNROLL
    for (int k = 0; k < kPacks && Shape::lanes(plan_, fragment, k) > 0; ++k) {
      const std::uint32_t position = Shape::position(plan_, fragment, k);
      const auto offsets =
          !Shape::kAcross && tensor.positions.levels > 0
              ? tensor.positions(Indices<kChainLanes>::from(position))
              : Indices<kChainLanes>::from(tensor.positions(position), tensor.lane_stride);
      LoosePack pack{k, Shape::lanes(plan_, fragment, k), {}};
      set_lanes(pack.global, [&](int lane) { return element_at(tensor, row + offsets[lane]); });
      visit(pack);
    }
  }

 private:
  /// Where a lane of a pack lies in a thread's slots.
  template <int Size>
  static CSL_INLINE std::uint32_t slot_of_lane(std::uint32_t lane) {
    return lane * Size / kChunkBytes * kSlotBytes + lane * Size % kChunkBytes;
  }

  static CSL_INLINE char* element_at(const ChainTensor& tensor, std::uint32_t offset) {
    return in_global_memory(pointer_to(tensor.address + static_cast<int>(offset)));
  }

  static CSL_INLINE int count_ones(std::uint32_t bits) {
#ifdef __CUDA_ARCH__
    return __popc(bits);
#else
    return __builtin_popcount(bits);
#endif
  }

  const RowChainPlan& plan_;
};

}  // namespace csl::detail

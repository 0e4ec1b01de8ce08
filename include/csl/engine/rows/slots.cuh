#pragma once

// Moves a thread's packs between global memory, its slots in shared memory (plan.hpp), and
// registers.

#include <cstdint>
#include <type_traits>

#include "csl/engine/core/block.cuh"
#include "csl/engine/core/visit.cuh"
#include "csl/engine/rows/addressing.cuh"

namespace csl::detail {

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

  /// Starts to copy the first `Count` packs of a tensor that has aligned packs of `Size`-byte
  /// elements. With `kSimple`, it is_simple().
  template <int Size, bool kSimple = true, int Count = kPacks>
  CSL_INLINE void fetch_packs(const ChainTensor& tensor, const ChainFragment& fragment,
                              std::uint32_t offset) const {
    constexpr int kBytes = Size * kChainLanes;
    constexpr int kPart = lesser(kBytes, kChunkBytes);
    const auto packs = addressing().template find_packs<kSimple, Size>(tensor, fragment);
    const auto copy_with = [&](const auto& copy) {
      CSL_UNROLL
      for (int i = 0; i < Count * kBytes / kPart; ++i) {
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
    const auto packs = addressing().find_packs(tensor, fragment);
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
      if constexpr (Shape::kIsSimple) {
        fetch_packs<kSize>(tensor, fragment, offset);
      } else if (tensor.has_aligned_packs) {
        fetch_packs<kSize, false>(tensor, fragment, offset);
      } else if (!fetch_misaligned<kSize>(tensor, fragment, offset)) {
        fetch_loose<kSize>(tensor, fragment, offset);
      }
    });
  }

  /// Rounds the first `Count` packs to `T`, and stores them in a tensor that has a
  /// `simple_pack_size`.
  template <class T, int Count>
  CSL_INLINE void store_packs(const ChainTensor& tensor, const ChainFragment& fragment,
                              const Pack (&values)[kPacks]) const {
    const auto packs = addressing().template find_packs<true, sizeof(T)>(tensor, fragment);
    CSL_UNROLL
    for (int k = 0; k < Count; ++k) {
      store_aligned(packs.global[k], narrow_pack<T>(values[k]), packs.exists[k]);
    }
  }

  /// Stores the values in the slots at `offset` in a tensor that has one of `Types`, and any
  /// layout.
  template <class Types>
  CSL_INLINE void store_any(const ChainTensor& tensor, const ChainFragment& fragment,
                            std::uint32_t offset) const {
    if (!tensor.has_aligned_packs && addressing().can_interleave(tensor) &&
        store_interleaved<Types>(tensor, fragment, offset)) {
      return;
    }
    addressing().for_each_loose_pack(tensor, fragment, [&](const auto& pack) {
      Pack values;
      read<Value>(offset, pack.k, values);
      visit_size<sizeof(Value)>(Types{}, tensor.element_size, [&](auto size) {
        constexpr int kSize = decltype(size)::value;
        Bits<kSize * kChainLanes> bits{};
        visit_type<kSize, kSize>(Types{}, tensor.dtype, [&](auto tag) {
          bits = narrow_pack<typename decltype(tag)::type>(values);
        });
        if (tensor.has_aligned_packs) {
          store_aligned(pack.global[0], bits);
        } else {
          pack.for_each_lane(
              [&](int lane) { store_bits(pack.global[lane], lane_of<kSize>(bits, lane)); });
        }
      });
    });
  }

 private:
  [[nodiscard]] CSL_INLINE Addressing<Shape> addressing() const { return Addressing<Shape>(plan_); }

  [[nodiscard]] CSL_INLINE char* at(std::uint32_t offset) const {
    return block_.shared(begin_ + offset);
  }

  template <int Bytes>
  static CSL_INLINE void store_aligned(char* global, const Bits<Bytes>& pack, bool wanted = true) {
    constexpr int kPart = lesser(Bytes, kChunkBytes);
    CSL_UNROLL
    for (int part = 0; part < Bytes / kPart; ++part) {
      store_past_l1(global + part * kPart, lane_of<kPart>(pack, part), wanted);
    }
  }

  /// Copies a fragment in one of the quicker ways, and returns whether any suited it.
  template <int Size>
  [[nodiscard]] CSL_INLINE bool fetch_misaligned(const ChainTensor& tensor,
                                                 const ChainFragment& fragment,
                                                 std::uint32_t offset) const {
    // cp.async moves no less than 4 bytes.
    if constexpr (Size < 4) {
      return tensor.has_contiguous_packs && fetch_shifted<Size>(tensor, fragment, offset);
    } else {
      if (!addressing().can_interleave(tensor)) {
        return false;
      }
      sync_warp();
      addressing().template for_each_interleaved<Size>(
          tensor, fragment, [&](const char* global, std::uint32_t slot, bool exists) {
            start_copy_through_l1<Size>(at(offset + slot), global, exists);
          });
      return true;
    }
  }

  /// Copies a fragment of contiguous packs by loading the two aligned packs that each overlaps. It
  /// does nothing, and returns false, if they reach outside the tensor.
  template <int Size>
  [[nodiscard]] CSL_INLINE bool fetch_shifted(const ChainTensor& tensor,
                                              const ChainFragment& fragment,
                                              std::uint32_t offset) const {
    constexpr int kBytes = Size * kChainLanes;
    const auto packs = addressing().template find_packs<false, Size>(tensor, fragment);
    std::uint32_t shifts[kPacks];
    set_lanes(shifts, [&](int k) {
      return Addressing<Shape>::low_address(tensor, packs.offsets[k]) % kBytes;
    });
    bool fits = true;
    CSL_UNROLL
    for (int k = 0; k < kPacks; ++k) {
      const auto first = static_cast<std::int32_t>(packs.offsets[k] - shifts[k]);
      fits &= !packs.exists[k] || (first >= tensor.begin && first <= tensor.end - 2 * kBytes);
    }
    if (CSL_UNLIKELY(!fits)) {
      return false;
    }
    Bits<kBytes> aligned[kPacks][2] = {};
    CSL_UNROLL
    for (int i = 0; i < 2 * kPacks; ++i) {
      const int k = i / 2;
      // What holds no element may be a gap in the tensor, which need not be mapped.
      const int lanes =
          lesser(Shape::lanes(plan_, addressing().part_of(tensor, fragment), k), kChainLanes);
      if (i % 2 == 0 ? packs.exists[k] : lanes * Size > kBytes - static_cast<int>(shifts[k])) {
        aligned[k][i % 2] = load_bits<kBytes>(packs.global[k] - shifts[k] + i % 2 * kBytes);
      }
    }
    CSL_UNROLL
    for (int k = 0; k < kPacks; ++k) {
      store(offset, k, bytes_from<kBytes>(bit_cast<Bits<2 * kBytes>>(aligned[k]), shifts[k]));
    }
    return true;
  }

  /// Copies a fragment of any layout.
  template <int Size>
  CSL_INLINE void fetch_loose(const ChainTensor& tensor, const ChainFragment& fragment,
                              std::uint32_t offset) const {
    // The loads below wait for each pack in turn, so all are sent on their way first.
    const auto packs = addressing().find_packs(tensor, fragment);
    CSL_UNROLL
    for (int k = 0; k < kPacks; ++k) {
      if (packs.exists[k]) {
        prefetch_to_l2(packs.global[k]);
      }
    }
    addressing().for_each_loose_pack(tensor, fragment, [&](const auto& pack) {
      Bits<Size> elements[kChainLanes] = {};
      pack.for_each_lane([&](int lane) { elements[lane] = load_bits<Size>(pack.global[lane]); });
      store(offset, pack.k, bit_cast<Bits<Size * kChainLanes>>(elements));
    });
  }

  /// Returns false, and stores nothing, unless the tensor has a float type. The code for each type
  /// is long, and rows of the others are seldom misaligned.
  template <class Types>
  [[nodiscard]] CSL_INLINE bool store_interleaved(const ChainTensor& tensor,
                                                  const ChainFragment& fragment,
                                                  std::uint32_t offset) const {
    bool is_stored = false;
    visit_type<2, sizeof(Value)>(Types{}, tensor.dtype, [&](auto tag) {
      using T = typename decltype(tag)::type;
      if constexpr (!std::is_integral_v<T> && !Shape::kAcross) {
        sync_warp();
        addressing().template for_each_interleaved<sizeof(Value)>(
            tensor, fragment, [&](char* global, std::uint32_t slot, bool exists) {
              const Value value[] = {bit_cast<Value>(load_bits<sizeof(Value)>(at(offset + slot)))};
              store_past_l1(global, narrow_pack<T>(value), exists);
            });
        sync_warp();
        is_stored = true;
      }
    });
    return is_stored;
  }

  Block block_;
  const RowChainPlan& plan_;
  std::uint32_t begin_;
};

}  // namespace csl::detail

#pragma once

// Loads and stores of packs at any alignment.

#include <cstdint>

#include "csl/device/bits.cuh"
#include "csl/device/intrinsics.cuh"
#include "csl/engine/core/index_map.hpp"

namespace csl::detail {

/// Prefetches into L2 the address `bytes` past `offset`, if that is still inside the region.
CSL_INLINE void prefetch_ahead(const Region& region, std::uint32_t offset, std::uint32_t bytes) {
  if (offset + bytes < region.end) {
    prefetch_to_l2(region.base + (offset + bytes));
  }
}

/// A pack's place in a row of the output, whose elements have `Size` bytes.
///
/// A pack that would hang over an end of the row is moved back inside it, and stores only the lanes
/// that its original place covered. So every lane computes on real elements, and only the store has
/// to know about edges.
template <int Size, int Lanes>
class PackSlot {
 public:
  /// The slot for the aligned pack that starts at element `wanted` of the row. This thread may
  /// write only the elements in [begin, end).
  CSL_INLINE PackSlot(int wanted, int begin, int end, int row_length)
      : first_(clamped(wanted, 0, row_length - Lanes)),
        from_(greater(wanted, begin) - first_),
        to_(lesser(wanted + Lanes, end) - first_) {}

  [[nodiscard]] CSL_INLINE bool empty() const { return to_ <= from_; }
  [[nodiscard]] CSL_INLINE bool full() const { return to_ - from_ == Lanes; }

  /// Whether store() writes this lane.
  [[nodiscard]] CSL_INLINE bool has(int lane) const { return lane >= from_ && lane < to_; }

  /// The element that lane 0 holds.
  [[nodiscard]] CSL_INLINE std::uint32_t first() const { return first_; }

  /// Writes this slot's lanes of `pack` to the row that starts `row` bytes after `base`.
  CSL_INLINE void store(char* base, std::uint32_t row, const Bits<Size * Lanes>& pack) const {
    const std::uint32_t offset = row + first() * Size;
    if (full()) {
      store_bits(base + offset, pack);
    } else if (Lanes > 1 && !empty()) {
      // Each store to part of a sector is slow, so these lanes are written in as few stores as
      // possible.
      const std::uint32_t begin = offset + from_ * Size;
      const std::uint32_t end = offset + to_ * Size;
      if (begin % kBytes == 0 || end % kBytes == 0) {
        store_pieces<Size>(base, offset, begin, end - begin, pack);
        return;
      }
      CSL_NO_UNROLL
      for (std::uint32_t at = begin; at < end; at += Size) {
        store_bits(base + at, bytes_from<Size>(pack, at - offset));
      }
    }
  }

 private:
  static constexpr int kBytes = Size * Lanes;

  /// Stores the `count` bytes from offset `begin`, one end of which is aligned to the pack's size.
  /// Each bit that is set in `count` becomes one aligned store of that many bytes. `offset` is
  /// where lane 0 of `pack` belongs.
  template <int Piece>
  static CSL_INLINE void store_pieces(char* base, std::uint32_t offset, std::uint32_t begin,
                                      std::uint32_t count, const Bits<kBytes>& pack) {
    if constexpr (Piece < kBytes) {
      if ((count & Piece) != 0) {
        const std::uint32_t at = begin + (count & (begin % kBytes == 0 ? -2 * Piece : Piece - 1));
        store_bits(base + at, bytes_from<Piece>(pack, at - offset));
      }
      store_pieces<2 * Piece>(base, offset, begin, count, pack);
    }
  }

  int first_;
  int from_;  ///< The lanes in [from_, to_) are stored.
  int to_;
};

/// A pack whose loads may still be in flight. A misaligned pack of 1- or 2-byte elements is fetched
/// as the aligned 32-bit words that cover it. They are shifted into place only in pack(), so the
/// thread does not wait for them until it needs the values.
template <int Size, int Lanes>
class MisalignedPack {
  static constexpr int kBytes = Size * Lanes;
  static constexpr int kWords = Bits<kBytes>::kWords;

 public:
  /// Whether fetch() stays inside the region, for a pack that may itself lie partly outside.
  static CSL_INLINE bool fits(const Region& region, std::uint32_t offset) {
    return region.holds(offset & ~3U, 4 * kWords + 4);
  }

  /// Loads the pack at `offset`. It may read one word past the pack, so more elements of the same
  /// tensor must follow directly.
  CSL_INLINE void fetch(const char* base, std::uint32_t offset) {
    fetch_if(base, offset, [](int /*first_byte*/) { return true; });
  }

  /// Loads only the words that hold some of the pack's bytes below `end`. What follows them may be
  /// a gap in the tensor, which need not be mapped.
  CSL_INLINE void fetch_head(const char* base, std::uint32_t offset, int end) {
    const int limit = end + static_cast<int>(offset % 4);
    fetch_if(base, offset, [&](int first_byte) { return first_byte == 0 || first_byte < limit; });
  }

  /// Loads only the words that hold some of the pack's bytes from `begin` on.
  CSL_INLINE void fetch_tail(const char* base, std::uint32_t offset, int begin) {
    const int misalignment = static_cast<int>(offset % 4);
    fetch_if(base, offset, [&](int first_byte) {
      return first_byte + 4 > begin + misalignment &&
             (first_byte < kBytes || first_byte < kBytes + misalignment);
    });
  }

  /// Takes a pack that was read in some other way.
  CSL_INLINE void assign(const Bits<kBytes>& bits) {
    CSL_UNROLL
    for (int w = 0; w < kWords; ++w) {
      words_[w] = bits.words[w];
    }
  }

  [[nodiscard]] CSL_INLINE Bits<kBytes> pack() const {
    Bits<kBytes> bits;
    CSL_UNROLL
    for (int w = 0; w < kWords; ++w) {
      bits.words[w] = Size < 4 ? funnel_shift(words_[w], words_[w + 1], shift_) : words_[w];
    }
    return bits;
  }

 private:
  template <class IsWanted>
  CSL_INLINE void fetch_if(const char* base, std::uint32_t offset, const IsWanted& is_wanted) {
    const char* const address = base + (offset & ~3U);
    CSL_UNROLL
    for (int w = 0; w <= kWords; ++w) {
      if (is_wanted(4 * w)) {
        words_[w] = load_bits<4>(address + 4 * w).words[0];
      }
    }
    shift_ = 8 * offset;
  }

  std::uint32_t words_[kWords + 1] = {};
  std::uint32_t shift_ = 0;
};

/// Reads the pack that starts at element `first` of a contiguous input, by the widest loads that
/// stay inside the input.
template <int Size, int Lanes>
CSL_INLINE MisalignedPack<Size, Lanes> read_contiguous(const Region& input, std::uint32_t first) {
  const std::uint32_t offset = input.begin + first * Size;
  const char* const address = input.base + offset;
  MisalignedPack<Size, Lanes> pack;
  if (offset % load_alignment(Size * Lanes) == 0) {
    pack.assign(load_bits<Size * Lanes>(address));
  } else if (Size < 4 && pack.fits(input, offset)) {
    pack.fetch(input.base, offset);
  } else {
    pack.assign(load_lanes<Size, Lanes>(address));
  }
  return pack;
}

}  // namespace csl::detail

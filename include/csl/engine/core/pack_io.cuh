#pragma once

// Loads and stores of packs at any alignment.

#include <cstdint>

#include "csl/device/bits.cuh"
#include "csl/device/intrinsics.cuh"
#include "csl/engine/core/index_map.hpp"

namespace csl::detail {

CSL_INLINE void prefetch_ahead(const Region& region, std::uint32_t offset, std::uint32_t bytes) {
  if (offset + bytes < region.end) {
    prefetch_to_l2(region.base + (offset + bytes));
  }
}

/// A pack's place in a row of the output.
///
/// A pack that would hang over an end of the row is moved inside, and stores only some lanes. So
/// every lane computes on real elements, and only the store knows about edges.
template <int Size, int Lanes>
class PackSlot {
 public:
  /// For the aligned pack at element `wanted`, of which only [begin, end) is this thread's to
  /// write.
  CSL_INLINE PackSlot(int wanted, int begin, int end, int row_length)
      : first_(clamped(wanted, 0, row_length - Lanes)),
        from_(greater(wanted, begin) - first_),
        to_(lesser(wanted + Lanes, end) - first_) {}

  [[nodiscard]] CSL_INLINE bool empty() const { return to_ <= from_; }
  [[nodiscard]] CSL_INLINE bool full() const { return to_ - from_ == Lanes; }

  [[nodiscard]] CSL_INLINE bool has(int lane) const { return lane >= from_ && lane < to_; }

  /// The element that lane 0 holds.
  [[nodiscard]] CSL_INLINE std::uint32_t first() const { return first_; }

  CSL_INLINE void store(char* base, std::uint32_t row, const Bits<Size * Lanes>& pack) const {
    const std::uint32_t offset = row + first() * Size;
    if (full()) {
      store_bits(base + offset, pack);
    } else if (Lanes > 1 && !empty()) {
      // Each store to part of a sector is slow, so these lanes go out in as few as they can.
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

  /// Stores `count` bytes, one end of which is aligned, as a piece for each bit of `count`.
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
  int from_;
  int to_;
};

/// A pack on its way from memory. A misaligned pack of small elements is fetched as the aligned
/// words that cover it, and shifted only when it is needed.
template <int Size, int Lanes>
class MisalignedPack {
  static constexpr int kBytes = Size * Lanes;
  static constexpr int kWords = Bits<kBytes>::kWords;

 public:
  /// Whether fetch() stays inside the region, for a pack that may itself lie partly outside.
  static CSL_INLINE bool fits(const Region& region, std::uint32_t offset) {
    return region.holds(offset & ~3U, 4 * kWords + 4);
  }

  /// Only for a pack that has more elements of its tensor right after it, as it may read a word
  /// more.
  CSL_INLINE void fetch(const char* base, std::uint32_t offset) {
    fetch_if(base, offset, [](int /*first_byte*/) { return true; });
  }

  /// Loads only the words that hold some of the pack's bytes below `end`. What follows them may be
  /// a gap in the tensor, which need not be mapped.
  CSL_INLINE void fetch_head(const char* base, std::uint32_t offset, int end) {
    const int limit = end + static_cast<int>(offset % 4);
    fetch_if(base, offset, [&](int first_byte) { return first_byte == 0 || first_byte < limit; });
  }

  /// The same for its bytes from `begin` on.
  CSL_INLINE void fetch_tail(const char* base, std::uint32_t offset, int begin) {
    const int peel = static_cast<int>(offset % 4);
    fetch_if(base, offset, [&](int first_byte) {
      return first_byte + 4 > begin + peel && (first_byte < kBytes || first_byte < kBytes + peel);
    });
  }

  /// Takes a pack that was read in some other way.
  CSL_INLINE void hold(const Bits<kBytes>& bits) {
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

/// Reads a pack of a contiguous input by the widest loads that stay inside it.
template <int Size, int Lanes>
CSL_INLINE MisalignedPack<Size, Lanes> read_contiguous(const Region& input, std::uint32_t first) {
  const std::uint32_t offset = input.begin + first * Size;
  const char* const address = input.base + offset;
  MisalignedPack<Size, Lanes> window;
  if (offset % load_alignment(Size * Lanes) == 0) {
    window.hold(load_bits<Size * Lanes>(address));
  } else if (Size < 4 && window.fits(input, offset)) {
    window.fetch(input.base, offset);
  } else {
    window.hold(
        pack_lanes<Size, Lanes>([&](int lane) { return load_bits<Size>(address + lane * Size); }));
  }
  return window;
}

}  // namespace csl::detail

#pragma once

// Loads and stores of packs at any alignment.

#include <cstdint>

#include "csl/device/bits.cuh"
#include "csl/engine/plan/index_map.hpp"

namespace csl::detail {

/// A pack's place in a row of the output.
///
/// A pack that would hang over an end of the row is moved inside, and stores only some lanes. So
/// every lane computes on real elements, and only the store knows about edges.
template <int Size, int Lanes>
class PackSlot {
 public:
  /// For the aligned pack at element `wanted`, of which only [begin, end) is this thread's to write.
  CSL_INLINE PackSlot(int wanted, int begin, int end, int row_length)
      : first_(clamped(wanted, 0, row_length - Lanes)),
        from_(greater(wanted, begin) - first_),
        to_(lesser(wanted + Lanes, end) - first_) {}

  [[nodiscard]] CSL_INLINE bool empty() const { return to_ <= from_; }
  [[nodiscard]] CSL_INLINE bool full() const { return to_ - from_ == Lanes; }

  /// The element that lane 0 holds.
  [[nodiscard]] CSL_INLINE std::uint32_t first() const { return first_; }

  CSL_INLINE void store(char* base, std::uint32_t row, const Bits<Size * Lanes>& pack) const {
    char* const address = base + (row + first() * Size);
    if (full()) {
      store_bits(address, pack);
      return;
    }
    const std::uint32_t lanes = low_mask(to_) & ~low_mask(from_);
    CSL_UNROLL
    for (int lane = 0; lane < Lanes; ++lane) {
      if ((lanes >> lane & 1U) != 0) {
        store_bits(address + lane * Size, lane_of<Size>(pack, lane));
      }
    }
  }

 private:
  int first_;
  int from_;
  int to_;
};

/// The aligned words that cover a pack. Fetching and shifting are apart, so that several windows
/// can be in flight at once.
template <int Size, int Lanes>
class Window {
  static constexpr int kBytes = Size * Lanes;
  static constexpr int kWords = Bits<kBytes>::kWords;

 public:
  /// Whether fetch() stays inside the region, for a pack that may itself lie partly outside.
  static CSL_INLINE bool fits(const Region& region, std::uint32_t offset) {
    return Size >= 4 ? region.holds(offset, kBytes) : region.holds(offset & ~3U, 4 * kWords + 4);
  }

  CSL_INLINE void fetch(const Region& region, std::uint32_t offset) {
    if constexpr (Size >= 4) {
      hold(load_elements(region, offset));
    } else {
      const char* const address = region.base + (offset & ~3U);
      CSL_UNROLL
      for (int w = 0; w <= kWords; ++w) {
        words_[w] = load_bits<4>(address + 4 * w).words[0];
      }
      shift_ = 8 * offset;
    }
  }

  /// Reads a pack that lies inside the region, by the widest loads that do too.
  CSL_INLINE void fetch_inside(const Region& region, std::uint32_t offset) {
    if (offset % kBytes == 0) {
      hold(load_bits<kBytes>(region.base + offset));
    } else if (Size >= 4 || fits(region, offset)) {
      fetch(region, offset);
    } else {
      hold(load_elements(region, offset));
    }
  }

  [[nodiscard]] CSL_INLINE Bits<kBytes> pack() const {
    Bits<kBytes> bits;
    CSL_UNROLL
    for (int w = 0; w < kWords; ++w) {
      bits.words[w] = Size >= 4 ? words_[w] : funnel_shift(words_[w], words_[w + 1], shift_);
    }
    return bits;
  }

 private:
  static CSL_INLINE Bits<kBytes> load_elements(const Region& region, std::uint32_t offset) {
    const char* const address = region.base + offset;
    return pack_lanes<Size, Lanes>([&](int lane) { return load_bits<Size>(address + lane * Size); });
  }

  CSL_INLINE void hold(const Bits<kBytes>& bits) {
    CSL_UNROLL
    for (int w = 0; w < kWords; ++w) {
      words_[w] = bits.words[w];
    }
  }

  std::uint32_t words_[kWords + 1] = {};
  std::uint32_t shift_ = 0;
};

}  // namespace csl::detail

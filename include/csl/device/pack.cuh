#pragma once

#include <cstdint>

#include "csl/device/bits.cuh"

namespace csl {

inline constexpr int kMaxPackBytes = 16;

/// The most lanes that a pack can have, if one pack of each of these types is to fit in 16 bytes.
template <class... T>
inline constexpr int kPackLanes = [] {
  std::size_t widest = 1;
  ((widest = sizeof(T) > widest ? sizeof(T) : widest), ...);
  return static_cast<int>(kMaxPackBytes / widest);
}();

/// Consecutive elements that one instruction loads or stores.
template <class T, int Lanes = kPackLanes<T>>
struct alignas(sizeof(T) * Lanes) Pack {
  static constexpr int kLanes = Lanes;
  static constexpr int kBytes = static_cast<int>(sizeof(T)) * Lanes;

  T lanes[Lanes];

  CSL_INLINE T& operator[](int lane) { return lanes[lane]; }
  CSL_INLINE const T& operator[](int lane) const { return lanes[lane]; }

  /// Whether load() and store() may use `address`.
  [[nodiscard]] static CSL_INLINE bool is_aligned(const T* address) {
    return reinterpret_cast<std::uintptr_t>(address) % kBytes == 0;
  }

  [[nodiscard]] static CSL_INLINE Pack load(const T* address) {
    return detail::bit_cast<Pack>(detail::load_bits<kBytes>(address));
  }

  CSL_INLINE void store(T* address) const {
    detail::store_bits(address, detail::bit_cast<detail::Bits<kBytes>>(*this));
  }
};

}  // namespace csl

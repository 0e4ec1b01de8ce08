#pragma once

// Untyped bytes in registers: their loads and stores, and ways to take lanes out and put them
// together.

#include <cassert>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "csl/values/macros.hpp"

namespace csl::detail {

template <class To, class From>
CSL_INLINE To bit_cast(const From& from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  memcpy(static_cast<void*>(&to), static_cast<const void*>(&from), sizeof(To));
  return to;
}

/// The alignment that a load of `bytes` needs. One of 32 bytes takes two instructions.
CSL_INLINE constexpr int load_alignment(int bytes) { return bytes < 16 ? bytes : 16; }

/// Untyped bytes that are loaded or stored together. They are kept as whole registers, not as
/// separate elements. So a thread does not unpack a load, which would make it wait for the load,
/// until it needs the values.
template <int Bytes>
struct alignas(load_alignment(Bytes)) Bits {
  static_assert(Bytes > 0 && Bytes <= 64 && (Bytes & (Bytes - 1)) == 0,
                "an element is 1, 2, 4, 8 or 16 bytes, and a pair of packs up to 64");
  static constexpr int kWords = (Bytes + 3) / 4;
  using Word = std::conditional_t<Bytes == 1, std::uint8_t,
                                  std::conditional_t<Bytes == 2, std::uint16_t, std::uint32_t>>;
  Word words[kWords];
};

/// Calls `visit` with `size`, a power of two up to `Largest`, as a std::integral_constant.
template <int Largest, class Visit>
void dispatch_size(std::int64_t size, const Visit& visit) {
  if (size == Largest) {
    visit(std::integral_constant<int, Largest>{});
  } else if constexpr (Largest > 1) {
    dispatch_size<Largest / 2>(size, visit);
  }
}

/// The built-in type that moves `Bytes` at once. nvcc may split the copy of any other aggregate.
template <int Bytes>
using Vector =
    std::conditional_t<Bytes == 16, uint4,
                       std::conditional_t<Bytes == 8, uint2, typename Bits<Bytes>::Word>>;

// On the host, loads and stores assert the alignment that a GPU demands, but use memcpy and so do
// not rely on it: g++ 13 can merge an aligned access with the misaligned one of another branch.
template <int Bytes>
CSL_INLINE Bits<Bytes> load_bits(const void* address) {
#ifdef __CUDA_ARCH__
  if constexpr (Bytes > 16) {
    const uint4 halves[] = {static_cast<const uint4*>(address)[0],
                            static_cast<const uint4*>(address)[1]};
    return bit_cast<Bits<Bytes>>(halves);
  } else {
    return bit_cast<Bits<Bytes>>(Vector<Bytes>(*static_cast<const Vector<Bytes>*>(address)));
  }
#else
  assert(reinterpret_cast<std::uintptr_t>(address) % load_alignment(Bytes) == 0);
  Bits<Bytes> bits;
  memcpy(&bits, address, Bytes);
  return bits;
#endif
}

template <int Bytes>
CSL_INLINE void store_bits(void* address, const Bits<Bytes>& bits) {
#ifdef __CUDA_ARCH__
  *static_cast<Vector<Bytes>*>(address) = bit_cast<Vector<Bytes>>(bits);
#else
  assert(reinterpret_cast<std::uintptr_t>(address) % Bytes == 0);
  memcpy(address, &bits, Bytes);
#endif
}

/// The low word of the 64-bit number high:low, shifted right by `shift` modulo 32.
CSL_INLINE std::uint32_t funnel_shift(std::uint32_t low, std::uint32_t high, std::uint32_t shift) {
#ifdef __CUDA_ARCH__
  return __funnelshift_r(low, high, shift);
#else
  return static_cast<std::uint32_t>((std::uint64_t{high} << 32 | low) >> shift % 32);
#endif
}

/// A word whose lowest `count` bits are set; `count` is clamped to between 0 and 32.
CSL_INLINE std::uint32_t low_mask(int count) {
  count = count < 0 ? 0 : count;
#ifdef __CUDA_ARCH__
  return __funnelshift_lc(~0U, 0, count);
#else
  return count >= 32 ? ~0U : (1U << count) - 1;
#endif
}

/// Element `lane` of `bits`, taken as elements of `Size` bytes.
template <int Size, int Bytes>
CSL_INLINE Bits<Size> lane_of(const Bits<Bytes>& bits, int lane) {
  Bits<Size> element;
  CSL_UNROLL
  for (int w = 0; w < Bits<Size>::kWords; ++w) {
    element.words[w] = static_cast<typename Bits<Size>::Word>(bits.words[lane * Size / 4 + w] >>
                                                              (lane * Size % 4 * 8));
  }
  return element;
}

/// The `Size` bytes from byte `first` on, where `first` is known only at run time.
template <int Size, int Bytes>
CSL_INLINE Bits<Size> bytes_from(const Bits<Bytes>& bits, std::uint32_t first) {
  // The words are moved down by conditional selects, since indexing an array by a run-time value
  // would put it in local memory.
  constexpr int kWords = Bits<Bytes>::kWords;
  std::uint32_t words[kWords + 1] = {};
  CSL_UNROLL
  for (int w = 0; w < kWords; ++w) {
    words[w] = bits.words[w];
  }
  CSL_UNROLL
  for (int hop = kWords / 2; hop > 0; hop /= 2) {
    CSL_UNROLL
    for (int w = 0; w + hop < kWords; ++w) {
      words[w] = (first & 4 * hop) != 0 ? words[w + hop] : words[w];
    }
  }
  Bits<Size> piece;
  CSL_UNROLL
  for (int w = 0; w < Bits<Size>::kWords; ++w) {
    piece.words[w] =
        static_cast<typename Bits<Size>::Word>(funnel_shift(words[w], words[w + 1], 8 * first));
  }
  return piece;
}

/// Packs the elements `element_at(0)`, `element_at(1)` and so on.
template <int Size, int Lanes, class ElementAt>
CSL_INLINE Bits<Size * Lanes> pack_lanes(const ElementAt& element_at) {
  Bits<Size * Lanes> bits{};
  CSL_UNROLL
  for (int lane = 0; lane < Lanes; ++lane) {
    const Bits<Size> element = element_at(lane);
    CSL_UNROLL
    for (int w = 0; w < Bits<Size>::kWords; ++w) {
      bits.words[lane * Size / 4 + w] += std::uint32_t{element.words[w]} << (lane * Size % 4 * 8);
    }
  }
  return bits;
}

/// Loads a pack one element at a time, so the elements may lie at any `stride` in bytes, and need
/// only their own alignment.
template <int Size, int Lanes>
CSL_INLINE Bits<Size * Lanes> load_lanes(const char* first, std::int32_t stride = Size) {
  return pack_lanes<Size, Lanes>([&](int lane) { return load_bits<Size>(first + lane * stride); });
}

/// `bits`, extended with zeros to `Bytes` bytes.
template <int Bytes, int Fewer>
CSL_INLINE Bits<Bytes> extended(const Bits<Fewer>& bits) {
  return pack_lanes<Fewer, Bytes / Fewer>(
      [&](int lane) { return lane == 0 ? bits : Bits<Fewer>{}; });
}

/// A pack with `element` in every lane.
template <int Bytes, int Size>
CSL_INLINE Bits<Bytes> splat(const Bits<Size>& element) {
  return pack_lanes<Size, Bytes / Size>([&](int /*lane*/) { return element; });
}

/// Rotates the four words by `count` places, from 0 to 3: word w moves to (w + count) % 4.
CSL_INLINE Bits<16> rotate_words(Bits<16> bits, std::uint32_t count) {
  CSL_UNROLL
  for (int hop = 1; hop <= 2; ++hop) {
    const Bits<16> before = bits;
    CSL_UNROLL
    for (int w = 0; w < 4; ++w) {
      bits.words[w] = (count & hop) != 0 ? before.words[(w + 4 - hop) % 4] : before.words[w];
    }
  }
  return bits;
}

/// The first `count` bytes of `head`, then the remaining bytes of `tail`.
template <int Bytes>
CSL_INLINE Bits<Bytes> splice(const Bits<Bytes>& head, const Bits<Bytes>& tail, int count) {
  Bits<Bytes> bits;
  CSL_UNROLL
  for (int w = 0; w < Bits<Bytes>::kWords; ++w) {
    const std::uint32_t mask = low_mask(count * 8 - w * 32);
    bits.words[w] = (head.words[w] & mask) | (tail.words[w] & ~mask);
  }
  return bits;
}

}  // namespace csl::detail

#pragma once

// Atomic addition on every GPU, and on the host.
//
// T is __half, __half2, __nv_bfloat16, __nv_bfloat162, float, double, std::int32_t or std::int64_t.
// Additions are relaxed, and atomic among the threads of one device.
//
// Before sm_70, the smallest compare-and-swap is of 32 bits. In code compiled for those GPUs, the
// whole aligned word around a 16-bit element must lie in the allocation, as it does in csl's own.
// The other element of that word is never corrupted, even if it is written at the same time.

#include <cstdint>
#include <type_traits>

#include "csl/device/math.cuh"
#include "csl/device/pack.cuh"
#include "csl/values/architecture.hpp"

namespace csl {
namespace detail {

/// The compute capability being compiled for, such as 90, or -1 for the host.
#ifdef __CUDA_ARCH__
inline constexpr int kCompiledFor = __CUDA_ARCH__ / 10;
#else
inline constexpr int kCompiledFor = -1;
#endif

/// The integers that CUDA's atomics take.
template <int Bytes>
using AtomicWord = std::conditional_t<Bytes == 8, unsigned long long,
                                      std::conditional_t<Bytes == 4, unsigned, unsigned short>>;

/// The element of a pair of 16-bit floats, or void.
template <class T>
using HalfOf =
    std::conditional_t<std::is_same_v<T, __half2>, __half,
                       std::conditional_t<std::is_same_v<T, __nv_bfloat162>, __nv_bfloat16, void>>;

template <class T>
CSL_INLINE T rounded_sum(const T& a, const T& b) {
  if constexpr (std::is_void_v<HalfOf<T>>) {
    return numeric_cast<T>(math::wrapping(widen(a)) + math::wrapping(widen(b)));
  } else {
    return T(rounded_sum(a.x, b.x), rounded_sum(a.y, b.y));
  }
}

/// Returns the word's previous value.
template <class Word>
CSL_INLINE Word compare_and_swap(Word* word, Word expected, Word desired) {
#ifdef __CUDA_ARCH__
  return atomicCAS(word, expected, desired);
#else
  __atomic_compare_exchange_n(word, &expected, desired, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
  return expected;
#endif
}

#define CSL_REDUCE(form, operands, ...)                                                  \
  asm volatile("red.global.add." form " [%0], " operands ";" ::"l"(address), __VA_ARGS__ \
               : "memor"                                                                 \
                 "y")
#define CSL_REDUCE_WORDS(type, in_register, at)                                        \
  if constexpr (Bytes == 8) {                                                          \
    CSL_REDUCE("v2." type, "{%1, %2}", in_register(at(0)), in_register(at(1)));        \
  } else {                                                                             \
    CSL_REDUCE("v4." type, "{%1, %2, %3, %4}", in_register(at(0)), in_register(at(1)), \
               in_register(at(2)), in_register(at(3)));                                \
  }

/// Hopper's vector reductions, for 8 or 16 bytes of global memory.
template <class T, int Bytes>
CSL_INLINE void reduce_vector([[maybe_unused]] T* address,
                              [[maybe_unused]] const Bits<Bytes>& bits) {
#ifdef __CUDA_ARCH__
  const auto word = [&](int w) { return bits.words[w]; };
  if constexpr (std::is_same_v<T, float>) {
    const auto real = [&](int w) { return bit_cast<float>(word(w)); };
    CSL_REDUCE_WORDS("f32", "f", real)
  } else if constexpr (std::is_same_v<T, __half>) {
    CSL_REDUCE_WORDS("f16x2.noftz", "r", word)
  } else {
    CSL_REDUCE_WORDS("bf16x2.noftz", "r", word)
  }
#endif
}

#undef CSL_REDUCE_WORDS
#undef CSL_REDUCE

}  // namespace detail

/// atomic_add() by a compare-and-swap loop, whatever the GPU has.
template <class T>
CSL_INLINE T software_atomic_add(T* address, const typename TypeTag<T>::type& value) {
  using detail::bit_cast;
  using Element = detail::AtomicWord<sizeof(T)>;
  constexpr bool kSharesWord =
      sizeof(T) == 2 && detail::kCompiledFor >= 0 && detail::kCompiledFor < detail::kShortSwapFrom;
  using Word = std::conditional_t<kSharesWord, unsigned, Element>;
  const unsigned misalignment = reinterpret_cast<std::uintptr_t>(address) % sizeof(Word);
  const unsigned shift = kSharesWord ? 8 * misalignment : 0;
  Word* const word = reinterpret_cast<Word*>(reinterpret_cast<char*>(address) - shift / 8);

  // Bits are compared, since a NaN equals no value.
  for (Word seen = *static_cast<volatile Word*>(word);;) {
    const auto old = static_cast<Element>(seen >> shift);
    const auto sum = bit_cast<Element>(detail::rounded_sum(bit_cast<T>(old), value));
    const Word expected = seen;
    seen = detail::compare_and_swap<Word>(word, expected, expected ^ Word(old ^ sum) << shift);
    if (seen == expected) {
      return bit_cast<T>(old);
    }
  }
}

/// Adds `value` to `*address`, and returns the previous value. For a pair of 16-bit floats, each
/// half is added atomically, but not both together.
template <class T>
CSL_INLINE T atomic_add(T* address, const typename TypeTag<T>::type& value) {
#ifdef __CUDA_ARCH__
  if constexpr (std::is_integral_v<T>) {
    using Word = detail::AtomicWord<sizeof(T)>;
    return static_cast<T>(atomicAdd(reinterpret_cast<Word*>(address), static_cast<Word>(value)));
  } else if constexpr (detail::kCompiledFor >= detail::kAtomicAddFrom<T>) {
    return atomicAdd(address, value);
  } else
#endif
  {
    return software_atomic_add(address, value);
  }
}

/// Adds a pack to the elements at `address`, which must be aligned to the pack, in as few
/// instructions as the GPU can. Each lane is added atomically, but not the pack as a whole.
template <class T, int Lanes>
CSL_INLINE void atomic_add(T* address, const Pack<T, Lanes>& pack) {
  using detail::bit_cast;
  constexpr int kBytes = Pack<T, Lanes>::kBytes;
  const auto bits = bit_cast<detail::Bits<kBytes>>(pack);
#ifdef __CUDA_ARCH__
  if constexpr (detail::kCompiledFor >= detail::kPackAtomicsFrom && kBytes >= 8 &&
                (sizeof(T) == 2 || std::is_same_v<T, float>)) {
    if (__isGlobal(address) != 0) {
      detail::reduce_vector(address, bits);
      return;
    }
  }
#endif
  using Pair = std::conditional_t<std::is_same_v<T, __half>, __half2, __nv_bfloat162>;
  using Piece = std::conditional_t<sizeof(T) == 2 && Lanes >= 2, Pair, T>;
  CSL_UNROLL
  for (int k = 0; k < kBytes / static_cast<int>(sizeof(Piece)); ++k) {
    atomic_add(reinterpret_cast<Piece*>(address) + k,
               bit_cast<Piece>(detail::lane_of<sizeof(Piece)>(bits, k)));
  }
}

}  // namespace csl

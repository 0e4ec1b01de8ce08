#pragma once

// The parts of a concat or split. They travel in the kernel's parameters, so that a captured graph
// owns them.

#include <cstdint>

#include "csl/engine/core/index_map.hpp"

namespace csl::detail {

inline constexpr int kSmallTableWords = 96;

/// One part: where it starts on the joined axis, its address, and a stride in bytes for each axis.
struct PartRecord {
  enum Field : std::uint8_t { kStart, kAddressLow, kAddressHigh, kStrides };

  const std::uint32_t* words;
  std::uint32_t size;

  [[nodiscard]] CSL_INLINE PartRecord next() const { return {words + size, size}; }
  [[nodiscard]] CSL_INLINE std::uint32_t start() const { return words[kStart]; }
  [[nodiscard]] CSL_INLINE std::uint32_t end() const { return next().start(); }
  [[nodiscard]] CSL_INLINE std::uint32_t width() const { return end() - start(); }

  /// Where position 0 of the joined axis would be, so that kernels need not subtract the start.
  [[nodiscard]] CSL_INLINE std::uint64_t address() const {
    return std::uint64_t{words[kAddressHigh]} << 32 | words[kAddressLow];
  }

  [[nodiscard]] CSL_INLINE std::int32_t stride(int axis) const {
    return static_cast<std::int32_t>(words[kStrides + axis]);
  }
};

template <int Words>
struct PartTable {
  std::uint32_t parts;
  std::uint32_t record_size;
  FastDivisor even_width;  ///< Of every part, if they are alike, which spares the search.
  bool is_even;
  std::uint32_t words[Words];  ///< The records, then the start that one more part would have.

  static constexpr std::uint32_t capacity(int rank) {
    return (Words - 1) / (PartRecord::kStrides + rank);
  }

  [[nodiscard]] CSL_INLINE PartRecord record(std::uint32_t first_word) const {
    const std::uint32_t* table = words;
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 700
    // The constant cache serves a warp one address at a time. Hiding where a long table lies makes
    // the compiler read it through L1.
    if constexpr (Words > kSmallTableWords) {
      asm("" : "+l"(table));
    }
#endif
    return {table + first_word, record_size};
  }

  /// For positions on the joined axis, the first words of their parts' records.
  template <int Count>
  [[nodiscard]] CSL_INLINE Indices<Count> find(const Indices<Count>& positions) const {
    auto found = Indices<Count>::from(0, 0);
    if (is_even) {
      CSL_UNROLL
      for (int j = 0; j < Count; ++j) {
        found[j] = positions[j] / even_width * record_size;
      }
      return found;
    }
    CSL_NO_UNROLL
    for (std::uint32_t candidates = parts; candidates > 1; candidates -= candidates / 2) {
      CSL_UNROLL
      for (int j = 0; j < Count; ++j) {
        const std::uint32_t middle = found[j] + candidates / 2 * record_size;
        found[j] = record(middle).start() <= positions[j] ? middle : found[j];
      }
    }
    return found;
  }

  [[nodiscard]] CSL_INLINE PartRecord find(std::uint32_t position) const {
    return record(find(Indices<1>{{position}})[0]);
  }
};

}  // namespace csl::detail

#pragma once

// The table that describes the parts of a concat or split to a kernel. It is passed in the kernel's
// parameters, so that a captured CUDA graph has its own copy.

#include <cstdint>

#include "csl/engine/core/index_map.hpp"

namespace csl::detail {

/// The size, in 32-bit words, of the table for calls with few parts.
inline constexpr int kSmallTableWords = 96;

/// A view of one part's entry in a PartTable: where the part starts on the joined axis, its
/// address, and a stride in bytes for each axis.
struct PartRecord {
  enum Field : std::uint8_t { kStart, kAddressLow, kAddressHigh, kStrides };

  const std::uint32_t* words;
  std::uint32_t size;  ///< The words in a record.

  [[nodiscard]] CSL_INLINE PartRecord next() const { return {words + size, size}; }
  [[nodiscard]] CSL_INLINE std::uint32_t start() const { return words[kStart]; }
  [[nodiscard]] CSL_INLINE std::uint32_t end() const { return next().start(); }
  [[nodiscard]] CSL_INLINE std::uint32_t width() const { return end() - start(); }

  /// The address that position 0 of the joined axis would have if the part reached back that far.
  /// Kernels can then index a part by positions in the whole, without subtracting start().
  [[nodiscard]] CSL_INLINE std::uint64_t address() const {
    return std::uint64_t{words[kAddressHigh]} << 32 | words[kAddressLow];
  }

  [[nodiscard]] CSL_INLINE std::int32_t stride(int axis) const {
    return static_cast<std::int32_t>(words[kStrides + axis]);
  }
};

/// The records of the parts that are not empty, in order. A record's size depends on the rank.
template <int Words>
struct PartTable {
  std::uint32_t parts;
  std::uint32_t record_size;   ///< In words.
  FastDivisor even_width;      ///< The width of every part, if `is_even`.
  bool is_even;                ///< All parts have one width, so a division replaces the search.
  std::uint32_t words[Words];  ///< The records, then the start that one more part would have.

  /// The most parts that the table can hold.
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

  /// Finds the part that holds each position on the joined axis, and returns the index in `words`
  /// of its record. The binary search takes the same number of rounds in every thread.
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

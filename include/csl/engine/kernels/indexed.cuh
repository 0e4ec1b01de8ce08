#pragma once

// The kernel for IndexedPlan, which explains the scheme. A thread takes a few words, each of which
// is neighbouring elements that share an index.

#include <cstdint>
#include <type_traits>

#include "csl/device/atomic_add.cuh"
#include "csl/device/intrinsics.cuh"
#include "csl/engine/kernels/block.cuh"
#include "csl/engine/plan/indexed_plan.hpp"

namespace csl::detail {

/// Gathers words of `Bytes` if `Addend` is void. Otherwise it adds them, as packs of that type.
template <int Bytes, class Addend = void>
struct IndexedKernel {
  static constexpr int kThreads = tuning::kBlockThreads;
  static constexpr bool kGathers = std::is_void_v<Addend>;
  /// A word is two loads, one after the other, so it takes twice a copy's bytes in flight.
  static constexpr int kWords = lesser(2 * kChunkBytes / Bytes, 8);

  IndexedPlan<kGathers ? Kernel::gather : Kernel::scatter> plan;

  [[nodiscard]] Grid grid() const { return {ceil_div(plan.words, kThreads * kWords), kThreads}; }

  CSL_INLINE void operator()(Block block) const {
    block.as_threads(kThreads, [&](std::uint32_t thread) {
      const std::uint32_t first = block.index() * kThreads * kWords + thread;
      if (first < plan.words) {
        plan.has_wide_indices ? run<std::int64_t>(block, first) : run<std::int32_t>(block, first);
      }
    });
  }

 private:
  [[nodiscard]] CSL_INLINE char* at(IndexedOperand operand, std::uint32_t offset) const {
    return plan.operands[operand].region.base + offset;
  }

  template <class Index>
  CSL_INLINE void run(Block block, std::uint32_t first) const {
    // Words past the end read what the first does.
    Indices<kWords> words;
    CSL_UNROLL
    for (int k = 0; k < kWords; ++k) {
      words[k] = first + k * kThreads < plan.words ? first + k * kThreads : first;
    }
    const auto in_indices = plan.operands[kIndices].map(words);
    const auto in_table = plan.operands[kTable].map(words);
    const auto in_dense = plan.operands[kDense].map(words);
    block.await_inputs();

    Index indices[kWords];
    CSL_UNROLL
    for (int k = 0; k < kWords; ++k) {
      indices[k] = bit_cast<Index>(load_bits<sizeof(Index)>(at(kIndices, in_indices[k])));
    }
    Bits<Bytes> values[kWords] = {};
    char* entries[kWords];
    bool is_inside[kWords];
    bool all_inside = true;
    CSL_UNROLL
    for (int k = 0; k < kWords; ++k) {
      const std::int64_t position = indices[k] + (indices[k] < 0 ? plan.axis.extent : 0);
      is_inside[k] =
          static_cast<std::uint64_t>(position) < static_cast<std::uint64_t>(plan.axis.extent);
      all_inside &= is_inside[k];
      entries[k] = is_inside[k] ? at(kTable, in_table[k]) + position * plan.axis.stride : nullptr;
      if (!kGathers || is_inside[k]) {
        values[k] = load_bits<Bytes>(kGathers ? entries[k] : at(kDense, in_dense[k]));
      }
    }
    CSL_UNROLL
    for (int k = 0; k < kWords; ++k) {
      if (k > 0 && words[k] == first) {
        break;
      }
      if constexpr (kGathers) {
        store_bits(at(kDense, in_dense[k]), values[k]);
      } else if (is_inside[k]) {
        atomic_add(in_global_memory(reinterpret_cast<Addend*>(entries[k])),
                   bit_cast<Pack<Addend, Bytes / sizeof(Addend)>>(values[k]));
      }
    }
    if (!all_inside) {
      *plan.axis.out_of_range = 1;
    }
  }
};

}  // namespace csl::detail

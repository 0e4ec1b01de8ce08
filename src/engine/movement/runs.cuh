#pragma once

// The kernel that copies long contiguous runs of small elements. run_plan.hpp explains the scheme.

#include <cstdint>

#include "csl/engine/core/block.cuh"
#include "csl/engine/core/grid.hpp"
#include "csl/engine/core/pack_io.cuh"
#include "engine/movement/run_plan.hpp"

namespace csl::detail {

template <int Size, class Locator>
struct RunKernel {
  static constexpr int kThreads = tuning::kBlockThreads;

  RunPlan<Locator> plan;

  [[nodiscard]] Grid grid() const {
    return {u32(ceil_div(plan.locator.walk.count, kChunks * kStep)), kThreads};
  }

  CSL_INLINE void operator()(Block block) const {
    block.as_threads(kThreads, [&](std::uint32_t thread) {
      run(block, static_cast<int>(block.index() * kChunks * kStep + thread * kLanes));
    });
  }

 private:
  static constexpr int kLanes = kChunkBytes / Size;
  static constexpr int kMargin = kRunMarginBytes / Size;  ///< In elements.
  static constexpr int kChunks = 2;                       ///< The chunks that a thread copies.
  static constexpr int kStep = kThreads * kLanes;  ///< The elements between a thread's chunks.

  static CSL_INLINE char* at(std::uint64_t address) {
    return in_global_memory(pointer_to(address));
  }

  /// False for an element that gets the constant of a pad.
  static CSL_INLINE bool has_source(const Cursor& cursor) {
    return !Locator::kHasConstant || cursor.source != 0;
  }

  [[nodiscard]] CSL_INLINE Bits<kChunkBytes> constant() const {
    if constexpr (Locator::kHasConstant) {
      return splat<kChunkBytes>(bit_cast<Bits<8>>(plan.locator.constant));
    } else {
      return {};
    }
  }

  CSL_INLINE void run(Block block, int first) const {
    const int count = plan.locator.walk.count;
    // Locate the element one margin before each of this thread's own. If the run goes on for two
    // margins from there, the thread's element is well inside it.
    Indices<kChunks> margin_starts;
    CSL_UNROLL
    for (int k = 0; k < kChunks; ++k) {
      margin_starts[k] = clamped(first + k * kStep - kMargin, 0, count - 1);
    }
    Cursor cursors[kChunks] = {};
    plan.locator.locate(margin_starts, cursors);

    block.await_inputs();
    bool inside[kChunks];
    MisalignedPack<Size, kLanes> packs[kChunks];
    CSL_UNROLL
    for (int k = 0; k < kChunks; ++k) {
      Cursor& cursor = cursors[k];
      inside[k] = first + k * kStep >= kMargin && cursor.indices_left >= plan.least_run &&
                  (!has_source(cursor) || cursor.source_step == plan.index_bytes);
      // The bytes from the located element to the aligned chunk that holds the thread's own.
      const std::uint32_t ahead = kRunMarginBytes - (cursor.target + kRunMarginBytes) % kChunkBytes;
      cursor.target += ahead;
      packs[k].assign(constant());
      if (inside[k] && has_source(cursor)) {
        const std::uint32_t offset = (cursor.source + ahead) % 4;
        packs[k].fetch(at(cursor.source + ahead - offset), offset);
      }
    }
    CSL_UNROLL
    for (int k = 0; k < kChunks; ++k) {
      if (inside[k]) {
        store_bits(at(cursors[k].target), packs[k].pack());
      }
    }
    CSL_UNROLL
    for (int k = 0; k < kChunks; ++k) {
      const int element = first + k * kStep;
      // Near a boundary, the warp copies a chunk's length on each side of the element. The earlier
      // side is needed because the previous thread may have stopped at the end of its aligned
      // chunk, up to a chunk before this element, and left the rest to this thread's aligned chunk.
      Block::share_in_warp(!inside[k] && element < count, element - kLanes, 2 * kLanes,
                           [&](int near_boundary) { copy_element(near_boundary); });
    }
  }

  CSL_INLINE void copy_element(int element) const {
    if (element >= 0 && element < plan.locator.walk.count) {
      Cursor cursor[1] = {};
      plan.locator.locate(Indices<1>::from(element), cursor);
      store_bits(at(cursor->target), has_source(*cursor) ? load_bits<Size>(at(cursor->source))
                                                         : lane_of<Size>(constant(), 0));
    }
  }
};

}  // namespace csl::detail

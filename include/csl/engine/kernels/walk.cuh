#pragma once

// The kernel for the plans that are built on Walk, which explains the scheme.

#include <cstdint>

#include "csl/device/bits.cuh"
#include "csl/device/intrinsics.cuh"
#include "csl/engine/kernels/block.cuh"
#include "csl/engine/plan/walk.hpp"

namespace csl::detail {

template <int Size, class Plan>
struct WalkKernel {
  static constexpr int kThreads = tuning::kBlockThreads;

  Plan plan;

  [[nodiscard]] Grid grid() const { return {ceil_div(plan.walk.threads, kThreads), kThreads}; }

  CSL_INLINE void operator()(Block block) const {
    for (const std::uint32_t thread : block.threads(kThreads)) {
      const std::uint32_t index = block.index() * kThreads + thread;
      if (index < plan.walk.threads) {
        run(index);
      }
    }
  }

 private:
  static constexpr int kLanes = word_lanes(Size);
  static constexpr int kWordBytes = Size * kLanes;
  /// Steps whose loads are in flight together.
  static constexpr int kBatch = Size == 2 || Size == 4 ? 8 : 4;

  CSL_INLINE void run(std::uint32_t thread) const {
    const Walk& walk = plan.walk;
    const std::uint32_t period = walk.words_per_step.value() * kLanes;
    int index = static_cast<int>(thread / walk.words_per_step * walk.steps * period +
                                 thread % walk.words_per_step * kLanes) -
                walk.lead;
    // Each round goes as far as the steps of all lanes stay constant.
    CSL_NO_UNROLL
    for (std::uint32_t left = walk.steps; left > 0;) {
      const int first = index < 0 ? index : static_cast<int>(plan.element_at(index));
      if (first >= walk.count) {
        return;
      }
      Cursor cursors[kLanes];
      std::uint32_t run = first < 0 ? 0 : ~0U;
      CSL_UNROLL
      for (int lane = 0; lane < kLanes; ++lane) {
        // A lane beyond either end copies the element at that end again.
        const int element = lane == 0 || index < 0 ? first + lane : static_cast<int>(plan.element_at(index + lane));
        cursors[lane] = plan.locate(clamped(element, 0, walk.count - 1));
        run = lesser(run, cursors[lane].run);
      }
      const std::uint32_t steps = lesser(left, run / walk.step + 1);
      copy(cursors, static_cast<int>(steps));
      left -= steps;
      index += static_cast<int>(steps * period);
    }
  }

  static CSL_INLINE bool form_a_word(const Cursor (&cursors)[kLanes]) {
    const Cursor& first = cursors[0];
    bool word = (reinterpret_cast<std::uintptr_t>(first.target) | first.target_step) % kWordBytes == 0;
    CSL_UNROLL
    for (int lane = 1; lane < kLanes; ++lane) {
      word = word && cursors[lane].target == first.target + lane * Size &&
             cursors[lane].target_step == first.target_step;
    }
    return kLanes == 1 || word;
  }

  [[nodiscard]] CSL_INLINE Bits<Size> load(const Cursor& cursor, int step) const {
    if constexpr (Plan::kHasConstant) {
      if (cursor.source == nullptr) {
        return lane_of<Size>(splat<kChunkBytes>(bit_cast<Bits<8>>(plan.constant)), 0);
      }
    }
    return load_bits<Size>(in_global_memory(cursor.source + std::int64_t{step} * cursor.source_step));
  }

  template <int Bytes>
  static CSL_INLINE void store(const Cursor& cursor, int step, const Bits<Bytes>& bits) {
    store_bits(in_global_memory(cursor.target + std::int64_t{step} * cursor.target_step), bits);
  }

  CSL_INLINE void copy(const Cursor (&cursors)[kLanes], int steps) const {
    const bool as_words = form_a_word(cursors);
    CSL_NO_UNROLL
    for (int first = 0; first < steps; first += kBatch) {
      Bits<kWordBytes> words[kBatch];
      CSL_UNROLL
      for (int k = 0; k < kBatch; ++k) {
        // Loading the last step again, not branching, lets all loads go out before any is used.
        const int step = lesser(first + k, steps - 1);
        words[k] = pack_lanes<Size, kLanes>([&](int lane) { return load(cursors[lane], step); });
      }
      if (as_words) {
        CSL_UNROLL
        for (int k = 0; k < kBatch; ++k) {
          if (first + k < steps) {
            store(cursors[0], first + k, words[k]);
          }
        }
        continue;
      }
      CSL_UNROLL
      for (int k = 0; k < kBatch * kLanes; ++k) {
        if (first + k / kLanes < steps) {
          store(cursors[k % kLanes], first + k / kLanes, lane_of<Size>(words[k / kLanes], k % kLanes));
        }
      }
    }
  }
};

}  // namespace csl::detail

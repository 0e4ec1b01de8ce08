#pragma once

// The walk kernel of concat, split and pad. walk.hpp explains the scheme.

#include <cstdint>

#include "csl/device/bits.cuh"
#include "csl/device/intrinsics.cuh"
#include "csl/engine/core/block.cuh"
#include "csl/engine/core/grid.hpp"
#include "csl/engine/core/operand.hpp"
#include "engine/movement/walk.hpp"

namespace csl::detail {

/// Copies elements of `Size` bytes. `Plan` is a JoinPlan or a PadPlan. Its elements_from() says
/// which elements make up a word, and its locate() gives a Cursor for each of them.
template <int Size, class Plan>
struct WalkKernel {
  static constexpr int kThreads = tuning::kBlockThreads;

  Plan plan;

  [[nodiscard]] Grid grid() const { return {ceil_div(plan.walk.threads, kThreads), kThreads}; }

  CSL_INLINE void operator()(Block block) const {
    block.as_threads(kThreads, [&](std::uint32_t thread) {
      const std::uint32_t index = block.index() * kThreads + thread;
      if (index < plan.walk.threads) {
        run(block, index);
      }
    });
  }

 private:
  static constexpr int kLanes = word_lanes(Size);
  /// The number of steps whose loads are all issued before the first of their stores.
  static constexpr int kBatch = Size == 1 ? 4 : lesser(8, 32 / Size);

  CSL_INLINE void run(Block block, std::uint32_t thread) const {
    const Walk& walk = plan.walk;
    const std::uint32_t period = walk.words_per_step.value() * kLanes;
    int index = static_cast<int>(thread / walk.words_per_step * walk.steps * period +
                                 thread % walk.words_per_step * kLanes) -
                walk.misalignment;
    // Each round locates the word's elements, and then walks for as long as the address steps of
    // all of them stay constant.
    CSL_NO_UNROLL
    for (std::uint32_t left = walk.steps; left > 0;) {
      auto elements = plan.template elements_from<kLanes>(index);
      if (static_cast<int>(elements[0]) >= walk.count) {
        return;
      }
      // A word that starts before the first element is clamped below, so it takes a single step.
      std::uint32_t indices_left = static_cast<int>(elements[0]) < 0 ? 0 : ~0U;
      // A lane beyond either end copies the element at that end again.
      CSL_UNROLL
      for (int lane = 0; lane < kLanes; ++lane) {
        elements[lane] = clamped(static_cast<int>(elements[lane]), 0, walk.count - 1);
      }
      Cursor cursors[kLanes] = {};
      plan.locate(elements, cursors);
      CSL_UNROLL
      for (int lane = 0; lane < kLanes; ++lane) {
        indices_left = lesser(indices_left, cursors[lane].indices_left);
      }
      const std::uint32_t steps = lesser(left, indices_left / walk.step + 1);
      left -= steps;
      index += static_cast<int>(steps * period);

      block.await_inputs();
      if (form_a_word(cursors)) {
        copy(cursors, static_cast<int>(steps));
      } else {
        CSL_UNROLL
        for (int lane = 0; lane < kLanes; ++lane) {
          Cursor alone[] = {cursors[lane]};
          copy(alone, static_cast<int>(steps));
        }
      }
    }
  }

  /// Whether the lanes' targets are one aligned word at every step, so that one store writes them
  /// all.
  static CSL_INLINE bool form_a_word(const Cursor (&cursors)[kLanes]) {
    const Cursor& first = cursors[0];
    bool word = (first.target | first.target_step) % (Size * kLanes) == 0;
    CSL_UNROLL
    for (int lane = 1; lane < kLanes; ++lane) {
      word &= cursors[lane].target == first.target + lane * Size &&
              cursors[lane].target_step == first.target_step;
    }
    return kLanes == 1 || word;
  }

  static CSL_INLINE char* at(std::uint64_t address, std::int32_t byte_step, int steps) {
    return in_global_memory(pointer_to(address + std::int64_t{byte_step} * steps));
  }

  /// Walks `steps` steps. Each lane is loaded by itself, and the lanes of a step are stored
  /// together.
  template <int Lanes>
  CSL_INLINE void copy(Cursor (&cursors)[Lanes], int steps) const {
    bool loads[Lanes];
    Bits<Size> elements[kBatch][Lanes] = {};
    CSL_UNROLL
    for (int lane = 0; lane < Lanes; ++lane) {
      loads[lane] = !Plan::kHasConstant || cursors[lane].source != 0;
      if constexpr (Plan::kHasConstant) {
        CSL_UNROLL
        for (int k = 0; k < kBatch; ++k) {
          elements[k][lane] =
              lane_of<Size>(splat<kChunkBytes>(bit_cast<Bits<8>>(plan.constant)), 0);
        }
      }
    }
    // Prefetch the later batches to L2 while the first is copied, which takes no registers.
    CSL_NO_UNROLL
    for (int k = kBatch; k < steps && loads[0] && cursors[0].source_step >= 2 * kSectorBytes; ++k) {
      prefetch_to_l2(at(cursors[0].source, cursors[0].source_step, k));
    }
    CSL_NO_UNROLL
    for (; steps > 0; steps -= kBatch) {
      CSL_UNROLL
      for (int k = 0; k < kBatch * Lanes; ++k) {
        const Cursor& cursor = cursors[k % Lanes];
        if (k / Lanes < steps && loads[k % Lanes]) {
          elements[k / Lanes][k % Lanes] =
              load_bits<Size>(at(cursor.source, cursor.source_step, k / Lanes));
        }
      }
      CSL_UNROLL
      for (int k = 0; k < kBatch; ++k) {
        if (k < steps) {
          store_bits(at(cursors[0].target, cursors[0].target_step, k),
                     pack_lanes<Size, Lanes>([&](int lane) { return elements[k][lane]; }));
        }
      }
      CSL_UNROLL
      for (int lane = 0; lane < Lanes; ++lane) {
        cursors[lane].source += std::int64_t{cursors[lane].source_step} * kBatch;
      }
      cursors[0].target += std::int64_t{cursors[0].target_step} * kBatch;
    }
  }
};

}  // namespace csl::detail

#pragma once

// The kernel for contiguous operands (FlatPlan). A thread writes one to four aligned packs of the
// output, a block's width apart. It issues the loads for all of them first, and only then shifts
// misaligned inputs into place, applies the op and stores. Only the packs at the two ends of the
// output may be partial.

#include <cstdint>
#include <utility>

#include "csl/engine/core/block.cuh"
#include "csl/engine/core/grid.hpp"
#include "csl/engine/core/pack_io.cuh"
#include "csl/engine/elementwise/direct_plans.hpp"

namespace csl::detail {

template <class Op>
struct FlatKernel {
  static constexpr int kThreads = tuning::kBlockThreads;
  static constexpr int kLanes = Op::kLanes;
  /// The packs that a thread takes: enough for it to read 16 bytes and to write 16, but at most 4.
  /// Reading less would leave too few bytes in flight, and writing less would make blocks too
  /// short-lived.
  static constexpr int kPacks = clamped(
      kChunkBytes /
          (kLanes * (Op::kInputs == 0 ? Op::kOutSize : lesser(Op::kInputBytes, Op::kOutSize))),
      1, 4);

  FlatPlan<Op::kInputs + 1> plan;
  Op op;

  [[nodiscard]] Grid grid() const {
    return {static_cast<std::uint32_t>(
                ceil_div(plan.misalignment + plan.count, kThreads * kPacks * kLanes)),
            kThreads};
  }

  CSL_INLINE void operator()(Block block) const {
    block.await_inputs();
    block.as_threads(kThreads, [&](std::uint32_t thread) {
      run(block.index() * kThreads * kPacks + thread, std::make_index_sequence<Op::kInputs>{});
    });
  }

 private:
  /// A thread's packs of one input, loaded but not yet shifted into place.
  template <int Size>
  struct FetchedPacks {
    MisalignedPack<Size, kLanes> of_pack[kPacks];
  };

  /// The place in the output of pack `k` of the thread whose first pack is `first_pack`.
  [[nodiscard]] CSL_INLINE PackSlot<Op::kOutSize, kLanes> slot(std::uint32_t first_pack,
                                                               int k) const {
    const int wanted = static_cast<int>((first_pack + k * kThreads) * kLanes) - plan.misalignment;
    return {wanted, 0, plan.count, plan.count};
  }

  template <int Size>
  [[nodiscard]] CSL_INLINE FetchedPacks<Size> fetch(const Region& input,
                                                    std::uint32_t first_pack) const {
    FetchedPacks<Size> fetched;
    CSL_UNROLL
    for (int k = 0; k < kPacks; ++k) {
      // A thread that loads only 16 bytes has too little in flight to hide both the memory latency
      // and the maths, so it also prefetches for a later thread.
      if constexpr (Op::kInputBytes * kLanes * kPacks <= kChunkBytes) {
        prefetch_ahead(input, input.begin + slot(first_pack, k).first() * Size, plan.bytes_ahead);
      }
      fetched.of_pack[k] = read_contiguous<Size, kLanes>(input, slot(first_pack, k).first());
    }
    return fetched;
  }

  template <class... Fetched>
  CSL_INLINE void apply_and_store(std::uint32_t first_pack, const Fetched&... inputs) const {
    const Region& out = plan.operands[0];
    CSL_UNROLL
    for (int k = 0; k < kPacks; ++k) {
      slot(first_pack, k)
          .store(out.base, out.begin, op.template apply<kLanes>(inputs.of_pack[k].pack()...));
    }
  }

  template <std::size_t... I>
  CSL_INLINE void run(std::uint32_t first_pack, std::index_sequence<I...> /*inputs*/) const {
    apply_and_store(first_pack, fetch<Op::template kSize<I>>(plan.operands[I + 1], first_pack)...);
  }
};

}  // namespace csl::detail

#pragma once

// The paired and channels kernels; paired_plan.hpp says which calls they serve. A thread takes two
// aligned packs, a block's width apart, and applies the op to them as one pack of twice the lanes.
// If the plan has several planes, it does so in each plane in turn.

#include <cstdint>
#include <utility>

#include "csl/engine/core/block.cuh"
#include "csl/engine/core/grid.hpp"
#include "csl/engine/core/pack_io.cuh"
#include "csl/engine/elementwise/paired_plan.hpp"

namespace csl::detail {

template <class Op, class Plan>
struct PairedBody {
  static constexpr int kThreads = tuning::kBlockThreads / 2;
  static constexpr int kLanes = Op::kLanes;
  static constexpr int kPacks = 2;

  Plan plan;
  Op op;

  [[nodiscard]] Grid grid() const { return {ceil_div(plan.packs, kPacks * kThreads), kThreads}; }

  CSL_INLINE void operator()(Block block) const {
    block.as_threads(kThreads, [&](std::uint32_t thread) {
      const std::uint32_t pack = block.index() * kPacks * kThreads + thread;
      if (pack < plan.packs) {
        run(block, pack, std::make_index_sequence<Op::kInputs>{});
      }
    });
  }

 private:
  /// An element number or a byte offset for each of a thread's packs.
  using PerPack = Indices<kPacks>;

  /// Whether input `I` is a ChannelPlan's scale or shift, which is read as one value for each pack.
  template <std::size_t I>
  static constexpr bool kOneValuePerPack = Plan::kKernel == Kernel::channels && I > 0;

  /// Reads an input's pack at each of the byte offsets, and returns them side by side.
  template <int Size>
  static CSL_INLINE Bits<kPacks * Size * kLanes> read(const MappedOperand& input,
                                                      const PerPack& offsets) {
    constexpr int kBytes = Size * kLanes;
    const auto all = [&](const auto& read_one) {
      return pack_lanes<kBytes, kPacks>(
          [&](int k) { return read_one(input.region.base + offsets[k]); });
    };
    const auto stride = static_cast<std::int32_t>(input.map.stride);
    if (stride == Size) {
      return all([](const char* address) { return load_bits<kBytes>(address); });
    }
    if (stride == 0) {
      return all([](const char* address) { return splat<kBytes>(load_bits<Size>(address)); });
    }
    const auto stepped = [&](std::int32_t step) {
      return all([&](const char* address) { return load_lanes<Size, kLanes>(address, step); });
    };
    // A constant stride folds into each load's address at no cost. The stride of RGB bytes gets a
    // case of its own, since they need that saving most.
    return Size == 1 && stride == 3 ? stepped(3) : stepped(stride);
  }

  template <std::size_t I>
  [[nodiscard]] CSL_INLINE auto read_input(const PerPack& offsets) const {
    const MappedOperand& input = plan.operands[I + 1];
    if constexpr (kOneValuePerPack<I>) {
      Repeated<Op::template kSize<I>, kLanes, kPacks> packs;
      CSL_UNROLL
      for (int k = 0; k < kPacks; ++k) {
        packs.values[k] = op.template read_sized<I, 1>([&](auto size) {
          return load_bits<decltype(size)::value>(input.region.base + offsets[k]);
        });
      }
      return packs;
    } else {
      return op.template read_sized<I, kPacks * kLanes>(
          [&](auto size) { return read<decltype(size)::value>(input, offsets); });
    }
  }

  template <std::size_t I>
  CSL_INLINE void prefetch(const PerPack& offsets) const {
    if (!kOneValuePerPack<I> && plan.bytes_ahead[I + 1] != 0) {
      CSL_UNROLL
      for (int k = 0; k < kPacks; ++k) {
        prefetch_ahead(plan.operands[I + 1].region, offsets[k], plan.bytes_ahead[I + 1]);
      }
    }
  }

  template <std::size_t... I>
  CSL_INLINE void run(Block block, std::uint32_t pack, std::index_sequence<I...> /*inputs*/) const {
    // The number of each pack's first element. If the second pack lies past the end, the thread
    // does its first pack twice instead.
    PerPack firsts;
    CSL_UNROLL
    for (int k = 0; k < kPacks; ++k) {
      firsts[k] = (pack + k * kThreads < plan.packs ? pack + k * kThreads : pack) * kLanes;
    }
    PerPack offsets[] = {plan.operands[0].map(firsts), plan.operands[I + 1].map(firsts)...};
    block.await_inputs();
    (prefetch<I>(offsets[I + 1]), ...);
    CSL_NO_UNROLL
    for (std::uint32_t left = plan.planes;; --left) {
      const auto results = op.template apply<kPacks * kLanes>(read_input<I>(offsets[I + 1])...);
      CSL_UNROLL
      for (int k = 0; k < kPacks; ++k) {
        char* const target = plan.operands[0].region.base + offsets[0][k];
        const auto result = lane_of<Op::kOutSize * kLanes>(results, k);
        plan.reuses_inputs ? store_past_l1(target, result) : store_bits(target, result);
      }
      if (left == 1) {
        return;
      }
      CSL_UNROLL
      for (std::size_t k = 0; k < kPacks * (Op::kInputs + 1); ++k) {
        offsets[k / kPacks][k % kPacks] += plan.plane_stride[k / kPacks];
      }
    }
  }
};

template <class Op>
using PairedKernel = PairedBody<Op, PairedPlan<Op::kInputs + 1>>;

template <class Op>
using ChannelKernel = PairedBody<Op, ChannelPlan>;

}  // namespace csl::detail

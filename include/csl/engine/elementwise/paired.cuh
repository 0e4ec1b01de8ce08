#pragma once

// The kernels for PairedPlan, which explains the scheme.

#include <cstdint>
#include <utility>

#include "csl/engine/core/block.cuh"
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
  using Heads = Indices<kPacks>;

  template <std::size_t I>
  static constexpr bool kRepeats = Plan::kKernel == Kernel::channels && I > 0;

  /// The packs at all the offsets, side by side.
  template <int Size>
  static CSL_INLINE Bits<kPacks * Size * kLanes> read(const MappedOperand& input,
                                                      const Heads& heads) {
    constexpr int kBytes = Size * kLanes;
    const auto all = [&](const auto& read_one) {
      return pack_lanes<kBytes, kPacks>(
          [&](int k) { return read_one(input.region.base + heads[k]); });
    };
    const auto stride = static_cast<std::int32_t>(input.map.stride);
    if (stride == Size) {
      return all([](const char* head) { return load_bits<kBytes>(head); });
    }
    if (stride == 0) {
      return all([](const char* head) { return splat<kBytes>(load_bits<Size>(head)); });
    }
    const auto stepped = [&](std::int32_t step) {
      return all([&](const char* head) {
        return pack_lanes<Size, kLanes>(
            [&](int lane) { return load_bits<Size>(head + lane * step); });
      });
    };
    // A constant step is free in a load's address, and RGB bytes need the saving most.
    return Size == 1 && stride == 3 ? stepped(3) : stepped(stride);
  }

  template <std::size_t I>
  [[nodiscard]] CSL_INLINE auto read_input(const Heads& heads) const {
    const MappedOperand& input = plan.operands[I + 1];
    if constexpr (kRepeats<I>) {
      Repeated<Op::template kSize<I>, kLanes, kPacks> packs;
      CSL_UNROLL
      for (int k = 0; k < kPacks; ++k) {
        packs.values[k] = op.template read_sized<I, 1>([&](auto size) {
          return load_bits<decltype(size)::value>(input.region.base + heads[k]);
        });
      }
      return packs;
    } else {
      return op.template read_sized<I, kPacks * kLanes>(
          [&](auto size) { return read<decltype(size)::value>(input, heads); });
    }
  }

  template <std::size_t I>
  CSL_INLINE void prefetch(const Heads& heads) const {
    if (!kRepeats<I> && plan.bytes_ahead[I + 1] != 0) {
      CSL_UNROLL
      for (int k = 0; k < kPacks; ++k) {
        prefetch_ahead(plan.operands[I + 1].region, heads[k], plan.bytes_ahead[I + 1]);
      }
    }
  }

  template <std::size_t... I>
  CSL_INLINE void run(Block block, std::uint32_t pack, std::index_sequence<I...> /*inputs*/) const {
    // Packs past the end repeat the first.
    Heads firsts;
    CSL_UNROLL
    for (int k = 0; k < kPacks; ++k) {
      firsts[k] = (pack + k * kThreads < plan.packs ? pack + k * kThreads : pack) * kLanes;
    }
    Heads heads[] = {plan.operands[0].map(firsts), plan.operands[I + 1].map(firsts)...};
    block.await_inputs();
    (prefetch<I>(heads[I + 1]), ...);
    CSL_NO_UNROLL
    for (std::uint32_t left = plan.planes;; --left) {
      const auto results = op.template apply<kPacks * kLanes>(read_input<I>(heads[I + 1])...);
      CSL_UNROLL
      for (int k = 0; k < kPacks; ++k) {
        char* const target = plan.operands[0].region.base + heads[0][k];
        const auto result = lane_of<Op::kOutSize * kLanes>(results, k);
        plan.reuses_inputs ? store_past_l1(target, result) : store_bits(target, result);
      }
      if (left == 1) {
        return;
      }
      CSL_UNROLL
      for (std::size_t k = 0; k < kPacks * (Op::kInputs + 1); ++k) {
        heads[k / kPacks][k % kPacks] += plan.plane_stride[k / kPacks];
      }
    }
  }
};

template <class Op>
using PairedKernel = PairedBody<Op, PairedPlan<Op::kInputs + 1>>;

template <class Op>
using ChannelKernel = PairedBody<Op, ChannelPlan>;

}  // namespace csl::detail

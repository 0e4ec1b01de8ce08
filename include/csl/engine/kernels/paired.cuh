#pragma once

// The kernel for PairedPlan, which explains the scheme.

#include <cstdint>
#include <utility>

#include "csl/engine/kernels/block.cuh"
#include "csl/engine/kernels/pack_io.cuh"
#include "csl/engine/plan/paired_plan.hpp"

namespace csl::detail {

template <class Op>
struct PairedKernel {
  static constexpr int kThreads = tuning::kBlockThreads / 2;
  static constexpr int kLanes = Op::kLanes;

  PairedPlan<Op::kInputs + 1> plan;
  Op op;

  [[nodiscard]] Grid grid() const { return {ceil_div(plan.packs, 2 * kThreads), kThreads}; }

  CSL_INLINE void operator()(Block block) const {
    block.as_threads(kThreads, [&](std::uint32_t thread) {
      const std::uint32_t pack = block.index() * 2 * kThreads + thread;
      if (pack < plan.packs) {
        run(block, pack, std::make_index_sequence<Op::kInputs>{});
      }
    });
  }

 private:
  /// The packs at both offsets, side by side.
  template <int Size>
  static CSL_INLINE Bits<2 * Size * kLanes> read(const MappedOperand& input,
                                                 const Indices<2>& heads) {
    constexpr int kBytes = Size * kLanes;
    const auto both = [&](const auto& read_one) {
      return pack_lanes<kBytes, 2>([&](int k) { return read_one(input.region.base + heads[k]); });
    };
    const auto stride = static_cast<std::int32_t>(input.map.stride);
    if (stride == Size) {
      return both([](const char* head) { return load_bits<kBytes>(head); });
    }
    if (stride == 0) {
      return both([](const char* head) { return splat<kBytes>(load_bits<Size>(head)); });
    }
    const auto stepped = [&](std::int32_t step) {
      return both([&](const char* head) {
        return pack_lanes<Size, kLanes>(
            [&](int lane) { return load_bits<Size>(head + lane * step); });
      });
    };
    // A constant step is free in a load's address, and RGB bytes need the saving most.
    return Size == 1 && stride == 3 ? stepped(3) : stepped(stride);
  }

  template <std::size_t I>
  [[nodiscard]] CSL_INLINE auto read_input(const Indices<2>& heads) const {
    const MappedOperand& input = plan.operands[I + 1];
    if (plan.bytes_ahead[I + 1] != 0) {
      prefetch_ahead(input.region, heads[0], plan.bytes_ahead[I + 1]);
      prefetch_ahead(input.region, heads[1], plan.bytes_ahead[I + 1]);
    }
    return op.template read_sized<I, 2 * kLanes>(
        [&](auto size) { return read<decltype(size)::value>(input, heads); });
  }

  template <std::size_t I>
  [[nodiscard]] CSL_INLINE auto read_values(const Indices<2>& heads) const {
    const char* const base = plan.operands[I + 1].region.base;
    Repeated<Op::template kSize<I>, kLanes> pair;
    CSL_UNROLL
    for (int k = 0; k < 2; ++k) {
      pair.values[k] = op.template read_sized<I, 1>(
          [&](auto size) { return load_bits<decltype(size)::value>(base + heads[k]); });
    }
    return pair;
  }

  template <std::size_t... I>
  [[nodiscard]] CSL_INLINE auto apply(const Indices<2> (&heads)[Op::kInputs + 1],
                                      std::index_sequence<I...> /*inputs*/) const {
    // A scale and a shift for each channel would otherwise be most of the work.
    if constexpr (Op::kInputs == 3) {
      const auto first = read_input<0>(heads[1]);
      if (plan.later_inputs_repeat) {
        return op.template apply<2 * kLanes>(first, read_values<1>(heads[2]),
                                             read_values<2>(heads[3]));
      }
      return op.template apply<2 * kLanes>(first, read_input<1>(heads[2]), read_input<2>(heads[3]));
    } else {
      return op.template apply<2 * kLanes>(read_input<I>(heads[I + 1])...);
    }
  }

  template <std::size_t... I>
  CSL_INLINE void run(Block block, std::uint32_t pack, std::index_sequence<I...> inputs) const {
    // Past the end, the second pack repeats the first.
    const auto firsts =
        Indices<2>::from(pack * kLanes, pack + kThreads < plan.packs ? kThreads * kLanes : 0);
    Indices<2> heads[] = {plan.operands[0].map(firsts), plan.operands[I + 1].map(firsts)...};
    block.await_inputs();
    CSL_NO_UNROLL
    for (std::uint32_t left = plan.planes;; --left) {
      const auto results = apply(heads, inputs);
      CSL_UNROLL
      for (int k = 0; k < 2; ++k) {
        char* const target = plan.operands[0].region.base + heads[0][k];
        const auto result = lane_of<Op::kOutSize * kLanes>(results, k);
        plan.reuses_inputs ? store_past_l1(target, result) : store_bits(target, result);
      }
      if (left == 1) {
        return;
      }
      CSL_UNROLL
      for (std::size_t o = 0; o <= Op::kInputs; ++o) {
        heads[o] = {{heads[o][0] + plan.plane_stride[o], heads[o][1] + plan.plane_stride[o]}};
      }
    }
  }
};

}  // namespace csl::detail

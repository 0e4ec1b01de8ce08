#pragma once

#include <cstdint>
#include <utility>

#include "csl/device/bits.cuh"
#include "csl/engine/kernels/block.cuh"
#include "csl/engine/plan/direct_plans.hpp"

namespace csl::detail {

/// Neighbouring threads take neighbouring elements, so a warp shares what sectors it can.
template <class Op>
struct ScalarKernel {
  static constexpr int kThreads = tuning::kBlockThreads;
  static constexpr int kLanes = lesser(Op::kLanes, 8);

  ScalarPlan<Op::kInputs + 1> plan;
  Op op;

  [[nodiscard]] Grid grid() const { return {ceil_div(plan.count, kThreads * kLanes), kThreads}; }

  CSL_INLINE void operator()(Block block) const {
    block.await_inputs();
    block.as_threads(kThreads, [&](std::uint32_t thread) {
      const std::uint32_t first = block.index() * kThreads * kLanes + thread;
      if (first < plan.count) {
        run(first, std::make_index_sequence<Op::kInputs>{});
      }
    });
  }

 private:
  [[nodiscard]] CSL_INLINE bool exists(std::uint32_t first, int lane) const {
    return first + lane * kThreads < plan.count;
  }

  /// Lanes past the end repeat lane 0, so that the functor sees only real elements.
  template <int Size>
  [[nodiscard]] CSL_INLINE Bits<Size * kLanes> read(const MappedOperand& input,
                                                    std::uint32_t first) const {
    const auto offsets = input.map(Indices<kLanes>::from(first, kThreads));
    return pack_lanes<Size, kLanes>([&](int lane) {
      return load_bits<Size>(input.region.base +
                             (exists(first, lane) ? offsets[lane] : offsets[0]));
    });
  }

  template <std::size_t I>
  [[nodiscard]] CSL_INLINE auto read_input(std::uint32_t first) const {
    return op.template read_sized<I, kLanes>(
        [&](auto size) { return read<decltype(size)::value>(plan.operands[I + 1], first); });
  }

  template <std::size_t... I>
  CSL_INLINE void run(std::uint32_t first, std::index_sequence<I...> /*inputs*/) const {
    const auto results = op.template apply<kLanes>(read_input<I>(first)...);
    const MappedOperand& out = plan.operands[0];
    const auto offsets = out.map(Indices<kLanes>::from(first, kThreads));
    CSL_UNROLL
    for (int lane = 0; lane < kLanes; ++lane) {
      if (exists(first, lane)) {
        store_bits(out.region.base + offsets[lane], lane_of<Op::kOutSize>(results, lane));
      }
    }
  }
};

}  // namespace csl::detail

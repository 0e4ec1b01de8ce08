#pragma once

// The scalar and tiny kernels, which load and store every element by itself through its operand's
// IndexMap, and so serve any layout.

#include <cstdint>
#include <utility>

#include "csl/device/bits.cuh"
#include "csl/engine/core/block.cuh"
#include "csl/engine/core/grid.hpp"
#include "csl/engine/elementwise/scalar_plans.hpp"

namespace csl::detail {

/// A thread takes `kLanes` elements, a block's width apart, and hands them to the op as one pack.
/// Neighbouring threads take neighbouring elements, so that a warp shares what sectors it can.
template <class Op, class Plan, int Threads, int kLanes>
struct ScalarBody {
  static constexpr int kThreads = Threads;

  Plan plan;
  Op op;

  [[nodiscard]] Grid grid() const { return {ceil_div(plan.count, kThreads * kLanes), kThreads}; }

  CSL_INLINE void operator()(Block block) const {
    block.as_threads(kThreads, [&](std::uint32_t thread) {
      const std::uint32_t first = block.index() * kThreads * kLanes + thread;
      if (first < plan.count) {
        run(block, first, std::make_index_sequence<Op::kInputs>{});
      }
    });
  }

 private:
  [[nodiscard]] CSL_INLINE bool exists(std::uint32_t first, int lane) const {
    return lane == 0 || first + lane * kThreads < plan.count;
  }

  /// Lanes past the end repeat lane 0, so that the functor sees only real elements.
  template <std::size_t I>
  [[nodiscard]] CSL_INLINE auto read_input(std::uint32_t first,
                                           const Indices<kLanes>& offsets) const {
    const char* const base = plan.operands[I + 1].region.base;
    return op.template read_sized<I, kLanes>([&](auto size) {
      constexpr int kSize = decltype(size)::value;
      return pack_lanes<kSize, kLanes>([&](int lane) {
        return load_bits<kSize>(base + (exists(first, lane) ? offsets[lane] : offsets[0]));
      });
    });
  }

  template <std::size_t... I>
  CSL_INLINE void run(Block block, std::uint32_t first,
                      std::index_sequence<I...> /*inputs*/) const {
    const auto indices = Indices<kLanes>::from(first, kThreads);
    const Indices<kLanes> offsets[] = {plan.operands[0].map(indices),
                                       plan.operands[I + 1].map(indices)...};
    block.await_inputs();
    const auto results = op.template apply<kLanes>(read_input<I>(first, offsets[I + 1])...);
    CSL_UNROLL
    for (int lane = 0; lane < kLanes; ++lane) {
      if (exists(first, lane)) {
        store_bits(plan.operands[0].region.base + offsets[0][lane],
                   lane_of<Op::kOutSize>(results, lane));
      }
    }
  }
};

template <class Op>
using ScalarKernel =
    ScalarBody<Op, ScalarPlan<Op::kInputs + 1>, tuning::kBlockThreads, lesser(Op::kLanes, 8)>;

/// One element for each thread. The blocks are large, since a GPU can start only so many blocks in
/// a microsecond.
template <class Op>
using TinyKernel = ScalarBody<Op, TinyPlan<Op::kInputs + 1>, tuning::kMaxBlockThreads, 1>;

}  // namespace csl::detail

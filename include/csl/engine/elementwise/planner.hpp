#pragma once

// Picks the kernel for an elementwise call, and makes its plan. A call that is too large for 32-bit
// indices is first split into pieces. Each piece goes to the first of these kernels that suits it:
//
//     flat      every operand is contiguous, and the op is not a chain
//     tiny      the call is small, and its packs would take many instructions
//     scalar    the output has no contiguous run as long as a pack
//     channels  as paired, with three inputs of which the last two have one value for each pack
//     paired    there are several inputs, and every pack lies inside one run of each operand
//     tiled     an input is scattered, for instance transposed, and some tile shape serves
//     strided   anything else

#include <cstddef>
#include <cstdint>

#include "csl/engine/elementwise/direct_plans.hpp"
#include "csl/engine/elementwise/paired_plan.hpp"
#include "csl/engine/elementwise/scalar_plans.hpp"
#include "csl/engine/elementwise/tiled_planner.hpp"

namespace csl::detail {

template <std::size_t N>
bool is_flat(const Geometry<N>& geometry) {
  bool flat = geometry.rank == 1;
  for (std::size_t o = 0; o < N; ++o) {
    flat = flat && geometry.is_dense(o);
  }
  return flat;
}

/// Whether reading an input in the output's order would waste sectors or loads. An input that is
/// small enough to stay in L1 never counts as scattered.
template <std::size_t N>
bool is_scattered(const Geometry<N>& geometry, std::size_t o, int lanes) {
  const ByteRange range = geometry.bytes(o);
  const std::uintptr_t cached =
      geometry.is_widely_broadcast(o) ? tuning::kCachedBroadcastBytes : tuning::kCachedInputBytes;
  if (range.end - range.begin <= cached) {
    return false;
  }
  const std::int64_t run = geometry.leading_run(o).second;
  if (geometry.axes[0].stride[o] == 0) {
    return run < lanes;
  }
  return !geometry.is_dense(o) || run * geometry.element_size[o] < tuning::kShortRunBytes;
}

template <std::size_t N>
bool wants_tiles(const Geometry<N>& geometry, int lanes) {
  bool scattered = false;
  for (std::size_t o = 1; o < N; ++o) {
    scattered = scattered || is_scattered(geometry, o, lanes);
  }
  return scattered;
}

/// Whether the inputs of a pack come to so few bytes that their loads cannot hide both the memory
/// latency and the maths. Widely broadcast inputs do not count.
template <std::size_t N>
bool reads_little(const Geometry<N>& geometry, int lanes) {
  std::int64_t bytes = 0;
  for (std::size_t o = 1; o < N; ++o) {
    bytes += geometry.is_widely_broadcast(o) ? 0 : lanes * geometry.element_size[o];
  }
  return bytes <= kChunkBytes;
}

/// What the planner knows of an op. It holds no types, so that one compiled planner serves all ops.
struct PlanRequest {
  int lanes;
  /// Whether the op interprets a chain's steps. It is then instruction-bound, and has no flat
  /// kernel.
  bool interprets;
  const DeviceLimits& limits;
  /// `launch` is called with `context` and each plan, whose type `kernel` tells.
  const void* context;
  void (*launch)(const void* context, Kernel kernel, const void* plan);

  template <class Plan>
  void run(const Plan& plan) const {
    launch(context, Plan::kKernel, &plan);
  }
};

/// Plans one launch, for a geometry that 32-bit indices can cover.
template <std::size_t N>
void plan_piece(const Geometry<N>& geometry, const PlanRequest& request) {
  const int lanes = request.lanes;
  const DeviceLimits& limits = request.limits;
  const bool has_packs = geometry.is_dense(0) && geometry.leading_run(0).second >= lanes;
  if (has_packs && is_flat(geometry) && !request.interprets) {
    return request.run(FlatPlan<N>(geometry, limits));
  }
  // A fill has no input, and so none of the kernels that need this.
  [[maybe_unused]] const bool is_regular =
      N > 1 && has_packs && PairedPlan<N>::suits(geometry, lanes);
  if constexpr (N > 1) {
    const auto has_costly_packs = [&] {
      return request.interprets || !is_regular || (N == 2 && wants_tiles(geometry, lanes));
    };
    if (geometry.count() * std::int64_t{N} <= tuning::few_elements(limits) && has_costly_packs()) {
      return request.run(TinyPlan<N>(geometry));
    }
  }
  if (!has_packs) {
    return request.run(ScalarPlan<N>(geometry));
  }
  const bool is_instruction_bound = request.interprets || reads_little(geometry, lanes);
  if constexpr (N == 4) {
    if (is_regular && geometry.stride(2, 0) == 0 && geometry.stride(3, 0) == 0) {
      request.run(ChannelPlan(geometry, lanes, is_instruction_bound, limits));
      return;
    }
  }
  if constexpr (N > 2) {
    if (is_regular) {
      return request.run(PairedPlan<N>(geometry, lanes, is_instruction_bound, limits));
    }
  }
  if constexpr (N > 1) {
    TiledPlan<N> tiled;
    if (wants_tiles(geometry, lanes) && plan_tiles(geometry, lanes, limits, tiled)) {
      return request.run(tiled);
    }
  }
  request.run(StridedPlan<N>(geometry, lanes, is_instruction_bound, limits));
}

/// Hands the request a plan for each launch that the call needs.
template <std::size_t N>
void plan_elementwise(const Geometry<N>& whole, const PlanRequest& request) {
  for_each_piece(whole, [&](const Geometry<N>& piece) { plan_piece(piece, request); });
}

}  // namespace csl::detail

#pragma once

// Picks the kernel for an elementwise call.

#include <cstddef>
#include <cstdint>

#include "csl/engine/plan/direct_plans.hpp"
#include "csl/engine/plan/tile_planner.hpp"

namespace csl::detail {

template <std::size_t N>
bool is_flat(const Geometry<N>& geometry) {
  bool flat = geometry.rank == 1;
  for (std::size_t o = 0; o < N; ++o) {
    flat = flat && geometry.is_dense(o);
  }
  return flat;
}

/// Whether reading an input in the output's order would waste sectors or loads.
template <std::size_t N>
bool is_scattered(const Geometry<N>& geometry, std::size_t o, int lanes) {
  const ByteRange range = geometry.bytes(o);
  const std::uintptr_t cached =
      geometry.is_minor(o) ? tuning::kCachedMinorInputBytes : tuning::kCachedInputBytes;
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

/// Calls `run(plan)` for each launch that the call needs, given packs of `lanes` elements.
template <std::size_t N, class Run>
void plan_elementwise(const Geometry<N>& whole, int lanes, const Run& run) {
  whole.for_each_piece([&](const Geometry<N>& geometry) {
    if (!geometry.is_dense(0) || geometry.leading_run(0).second < lanes) {
      return run(ScalarPlan<N>(geometry));
    }
    if (is_flat(geometry)) {
      return run(FlatPlan<N>(geometry));
    }
    if constexpr (N > 1) {
      TiledPlan<N> tiled;
      if (wants_tiles(geometry, lanes) && plan_tiles(geometry, lanes, tiled)) {
        return run(tiled);
      }
    }
    return run(StridedPlan<N>(geometry, lanes));
  });
}

}  // namespace csl::detail

#pragma once

// Plans for the kernels that move single elements, not packs.

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string>
#include <utility>

#include "csl/engine/elementwise/direct_plans.hpp"

namespace csl::detail {

/// One element at a time, for an output with no run long enough for packs.
template <std::size_t N>
struct ScalarPlan {
  static constexpr Kernel kKernel = Kernel::scalar;

  std::uint32_t count;
  MappedOperand operands[N];

  explicit ScalarPlan(const Geometry<N>& geometry) : count(u32(geometry.count())) {
    for (std::size_t o = 0; o < N; ++o) {
      operands[o].assign(geometry, o);
    }
  }

  [[nodiscard, gnu::cold]] std::string describe() const {
    return text("no room for packs in the output, at ", operands[0]);
  }
};

/// One element for each thread. This is for a tensor so small that a launch lasts as long as one
/// thread does, so the less a thread has to do, the sooner it ends.
template <std::size_t N>
struct TinyPlan : ScalarPlan<N> {
  static constexpr Kernel kKernel = Kernel::tiny;

  explicit TinyPlan(const Geometry<N>& geometry) : ScalarPlan<N>(in_patches(geometry)) {}

  [[nodiscard, gnu::cold]] std::string describe() const {
    return text(this->count, " elements, one a thread");
  }

 private:
  /// Reorders the axes of a transposition so that a block covers whole sectors of both the output
  /// and the input. The output's fastest axis is split in two. Up to a sector of it stays first,
  /// the input's fastest axis comes second, and the rest of it goes last. A geometry that is no
  /// transposition, or that cannot be split so, is returned as it is.
  CSL_OUTLINED static Geometry<N> in_patches(Geometry<N> geometry) {
    const int across = transposed_axis(geometry);
    if (across == 0 || geometry.rank == kMaxRank) {
      return geometry;
    }
    auto* const axes = geometry.axes;
    auto width = lesser(kSectorBytes / geometry.element_size[0], axes[0].extent);
    while (width > 1 && axes[0].extent % width != 0) {
      --width;
    }
    if (width <= 1) {
      return geometry;
    }
    auto& rest = axes[geometry.rank++] = {axes[0].extent / width, axes[0].stride};
    for (std::int64_t& stride : rest.stride) {
      stride *= width;
    }
    axes[0].extent = width;
    std::swap(axes[1], axes[across]);
    return geometry;
  }

  /// The contiguous axis of an input whose elements lie a sector or more apart along axis 0, or 0
  /// if there is no such input.
  static int transposed_axis(const Geometry<N>& geometry) {
    for (std::size_t o = 1; o < N; ++o) {
      for (int a = 1; a < geometry.rank; ++a) {
        if (std::abs(geometry.stride(o, 0)) >= kSectorBytes &&
            geometry.stride(o, a) == geometry.element_size[o]) {
          return a;
        }
      }
    }
    return 0;
  }
};

}  // namespace csl::detail

#pragma once

// The plan for several inputs where no pack straddles a break in any operand, as in most layers of
// a network. That leaves few cases to tell apart, so a thread has the registers for a pair of
// packs, which share the reading of the plan and the op's own branches.

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string>

#include "csl/engine/elementwise/direct_plans.hpp"

namespace csl::detail {

template <std::size_t N>
struct PairedPlan {
  static constexpr Kernel kKernel = Kernel::paired;

  std::uint32_t packs;  ///< In one plane.
  /// An axis that fills the gaps between an input's elements, such as an image's channels, is
  /// walked by each thread, so that its sectors are met again in L1.
  std::uint32_t planes;
  std::uint32_t plane_stride[N];
  bool reuses_inputs = true;     ///< As in StridedPlan.
  std::uint32_t bytes_ahead[N];  ///< How early to prefetch an input; 0 for never.
  MappedOperand operands[N];

  /// Inputs may be contiguous, broadcast, or a few bytes from one element to the next.
  CSL_OUTLINED static bool suits(const Geometry<N>& geometry, int lanes) {
    bool suits = true;
    for (std::size_t o = 0; o < N; ++o) {
      const auto pack_bytes = lesser<std::int64_t>(lanes * geometry.element_size[o], kChunkBytes);
      const std::int64_t run = geometry.leading_run(o).second;
      suits = suits && (run & (lanes - 1)) == 0 &&
              (geometry.is_dense(o)
                   ? geometry.run_alignment(o, pack_bytes) == pack_bytes
                   : std::abs(geometry.stride(o, 0)) * lanes <= tuning::kSteppedPackBytes);
      // Short runs are better read through tiles, and written by the strided kernel.
      suits = suits && (geometry.stride(o, 0) == 0 || geometry.is_broadcast(o) ||
                        run * geometry.element_size[o] >= tuning::kShortRunBytes);
    }
    return suits;
  }

  CSL_OUTLINED PairedPlan(const Geometry<N>& whole, int lanes, bool is_instruction_bound,
                          const DeviceLimits& limits) {
    const int axis = axis_of_planes(whole);
    const Geometry<N> plane = axis > 0 ? whole.piece(axis, 0, 1) : whole;
    packs = u32(plane.count() / lanes);
    planes = axis > 0 ? u32(whole.axes[axis].extent) : 1;
    for (std::size_t o = 0; o < N; ++o) {
      operands[o].assign(plane, o, 0, whole.bytes(o));
      plane_stride[o] = u32(whole.stride(o, axis));
      bytes_ahead[o] = is_instruction_bound && o > 0 ? prefetch_distance(plane, o, limits) : 0;
      reuses_inputs = reuses_inputs && (o == 0 || whole.is_broadcast(o));
    }
  }

  [[nodiscard, gnu::cold]] std::string describe() const {
    std::string words = text("output at ", operands[0]);
    for (std::size_t o = 1; o < N; ++o) {
      words += text("; input ", o - 1, " at ", operands[o]);
    }
    return words;
  }

 private:
  /// 0 if there is none.
  static int axis_of_planes(const Geometry<N>& geometry) {
    for (int a = 1; a < geometry.rank; ++a) {
      for (std::size_t o = 1; o < N; ++o) {
        const std::int64_t reach = std::abs(geometry.stride(o, a)) * geometry.axes[a].extent;
        if (reach != 0 && reach <= std::abs(geometry.stride(o, 0)) && !geometry.is_broadcast(o)) {
          return a;
        }
      }
    }
    return 0;
  }
};

/// Three inputs, of which the last two have one value a pack. Read as whole packs, such a scale and
/// shift would take most of the work and the registers.
struct ChannelPlan : PairedPlan<4> {
  static constexpr Kernel kKernel = Kernel::channels;

  using PairedPlan::PairedPlan;
};

}  // namespace csl::detail

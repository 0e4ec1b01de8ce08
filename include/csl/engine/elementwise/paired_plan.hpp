#pragma once

// The plan for a call with several inputs in which every pack lies inside one run of every operand,
// as in most layers of a network. There are then only a few ways to read a pack, so a thread has
// the registers for a pair of packs. The two share the cost of reading the plan, and of the op's
// own branches.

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
  /// The extent of an axis that each thread loops over, or 1. It is an axis that fills the gaps
  /// between an input's elements, such as the channels of an interleaved image. Looping over it
  /// reads the same sectors again while they are still in L1. A plane is the call at one index of
  /// it.
  std::uint32_t planes;
  std::uint32_t plane_stride[N];  ///< In bytes.
  bool reuses_inputs = true;      ///< As in StridedPlan.
  std::uint32_t bytes_ahead[N];   ///< How far ahead to prefetch an input; 0 for never.
  MappedOperand operands[N];

  /// Whether this plan can serve a call. Every operand's runs must be whole packs. An input may be
  /// contiguous and aligned, broadcast, or have a stride of a few bytes.
  CSL_OUTLINED static bool suits(const Geometry<N>& geometry, int lanes) {
    bool suits = true;
    for (std::size_t o = 0; o < N; ++o) {
      const std::int64_t run = geometry.leading_run(o).second;
      suits = suits && (geometry.is_dense(o)
                            ? has_aligned_packs(geometry, o, run, lanes)
                            : (run & (lanes - 1)) == 0 && std::abs(geometry.stride(o, 0)) * lanes <=
                                                              tuning::kSteppedPackBytes);
      // Short runs are better read through tiles, and written by the strided kernel.
      suits = suits && (geometry.stride(o, 0) == 0 || geometry.is_widely_broadcast(o) ||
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
      reuses_inputs = reuses_inputs && (o == 0 || whole.is_widely_broadcast(o));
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
  /// The first axis that fits whole between two neighbours along axis 0 of some input that is not
  /// widely broadcast, or 0 if there is none.
  static int axis_of_planes(const Geometry<N>& geometry) {
    for (int a = 1; a < geometry.rank; ++a) {
      for (std::size_t o = 1; o < N; ++o) {
        const std::int64_t reach = std::abs(geometry.stride(o, a)) * geometry.axes[a].extent;
        if (reach != 0 && reach <= std::abs(geometry.stride(o, 0)) &&
            !geometry.is_widely_broadcast(o)) {
          return a;
        }
      }
    }
    return 0;
  }
};

/// A PairedPlan for three inputs, of which the last two have one value for each pack, such as a
/// scale and a shift for each channel. The kernel keeps those as single values. As whole packs,
/// they would take most of its work and its registers.
struct ChannelPlan : PairedPlan<4> {
  static constexpr Kernel kKernel = Kernel::channels;

  using PairedPlan::PairedPlan;
};

}  // namespace csl::detail

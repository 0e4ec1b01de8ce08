#pragma once

// gather and scatter_add: each element of a *dense* tensor is paired with one of a *table*, whose
// place on one axis is read from a third tensor. Apart from that axis, it is an elementwise call.

#include <cstdint>
#include <string>

#include "csl/engine/plan/direct_plans.hpp"

namespace csl::detail {

/// The operands, in the order of an indexed call's Geometry.
enum IndexedOperand : std::uint8_t { kDense, kTable, kIndices, kIndexedOperands };

struct IndexedAxis {
  std::int64_t extent;
  std::int64_t stride;  ///< In bytes.
  std::int32_t* out_of_range;
};

template <Kernel Direction>
struct IndexedPlan {
  static constexpr Kernel kKernel = Direction;

  std::uint32_t words;
  bool has_wide_indices;
  IndexedAxis axis;
  MappedOperand operands[kIndexedOperands];  ///< The table's, at index 0 of the axis.

  IndexedPlan(const Geometry<kIndexedOperands>& geometry, const IndexedAxis& indexed)
      : words(u32(geometry.count())),
        has_wide_indices(geometry.element_size[kIndices] == 8),
        axis(indexed) {
    for (std::size_t o = 0; o < kIndexedOperands; ++o) {
      operands[o].assign(geometry, o);
    }
  }

  [[nodiscard, gnu::cold]] std::string describe() const {
    return text(words, " words; dense tensor at ", operands[kDense], "; table at ",
                operands[kTable]);
  }
};

}  // namespace csl::detail

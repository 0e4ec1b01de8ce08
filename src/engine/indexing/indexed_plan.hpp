#pragma once

// gather and scatter_add: each element of a *dense* tensor is paired with one of a *table*, whose
// place on one axis is read from a third tensor. Apart from that axis, it is an elementwise call.

#include <cstdint>
#include <string>

#include "csl/engine/elementwise/direct_plans.hpp"

namespace csl::detail {

/// The operands, in the order of an indexed call's Geometry.
enum IndexedOperand : std::uint8_t { kDense, kTable, kIndices, kIndexedOperands };

struct IndexedAxis {
  std::int64_t extent;
  std::int64_t stride;  ///< In bytes.
  std::int32_t* out_of_range;
};

/// Whether elements that share an index lie in rows that are misaligned, but long enough for packs.
inline bool has_misaligned_rows(const Geometry<kIndexedOperands>& geometry) {
  const std::int64_t size = geometry.element_size[kDense];
  return size < kChunkBytes && geometry.is_dense(kDense) && geometry.is_dense(kTable) &&
         geometry.stride(kIndices, 0) == 0 &&
         geometry.axes[0].extent * size >= tuning::kPackedRowBytes;
}

/// A thread takes a few *items*: the geometry's elements, or else packs of its rows, which are
/// aligned where they are written.
template <Kernel Direction>
struct IndexedPlan {
  static constexpr Kernel kKernel = Direction;

  std::uint32_t items;
  std::int32_t row_length = 0;  ///< 0 if items are elements.
  FastDivisor packs_per_row;
  bool has_wide_indices;
  IndexedAxis axis;
  /// From an item to its element or its row. The table's is at index 0 of the axis.
  MappedOperand operands[kIndexedOperands];

  IndexedPlan(const Geometry<kIndexedOperands>& geometry, const IndexedAxis& indexed)
      : has_wide_indices(geometry.element_size[kIndices] == 8), axis(indexed) {
    const std::int64_t size = geometry.element_size[kDense];
    Geometry<kIndexedOperands> by_item = geometry;
    if (has_misaligned_rows(geometry)) {
      row_length = static_cast<std::int32_t>(geometry.axes[0].extent);
      by_item.axes[0] = {ceil_div<std::int64_t>((row_length - 1) * size + kChunkBytes, kChunkBytes),
                         {}};
      packs_per_row = FastDivisor(u32(by_item.axes[0].extent));
    }
    items = u32(by_item.count());
    for (std::size_t o = 0; o < kIndexedOperands; ++o) {
      operands[o].assign(by_item, o, 0, geometry.bytes(o));
    }
  }

  [[nodiscard, gnu::cold]] std::string describe() const {
    return text(items, row_length > 0 ? " packs of misaligned rows" : " words",
                "; dense tensor at ", operands[kDense], "; table at ", operands[kTable]);
  }
};

}  // namespace csl::detail

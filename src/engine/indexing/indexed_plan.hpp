#pragma once

// The plan of gather and scatter_add. Each element of a *dense* tensor is paired with an element of
// a *table*, whose position on one axis is read from a tensor of indices. Gather copies from the
// table to the dense tensor, its output. Scatter adds the dense tensor, its updates, to the table.
// Despite its name, the dense tensor may have any strides.
//
// Apart from the indexed axis, this is an elementwise call of three operands over the dense
// tensor's shape. So it uses that engine's Geometry and index maps, with the table taken at
// position 0 of the indexed axis. The kernel then adds the index times that axis's stride.

#include <cstdint>
#include <string>

#include "csl/engine/elementwise/direct_plans.hpp"

namespace csl::detail {

/// The operands, in the order of an indexed call's Geometry.
enum IndexedOperand : std::uint8_t { kDense, kTable, kIndices, kIndexedOperands };

/// The axis of the table that the indices select from.
struct IndexedAxis {
  std::int64_t extent;
  std::int64_t stride;         ///< In bytes.
  std::int32_t* out_of_range;  ///< The flag that an index outside the axis sets to 1.
};

/// Whether the elements that share an index lie in contiguous rows that are long enough to be moved
/// in packs, but are too misaligned to have been vectorised into whole chunks.
inline bool has_misaligned_rows(const Geometry<kIndexedOperands>& geometry) {
  const std::int64_t size = geometry.element_size[kDense];
  return size < kChunkBytes && geometry.is_dense(kDense) && geometry.is_dense(kTable) &&
         geometry.stride(kIndices, 0) == 0 &&
         geometry.axes[0].extent * size >= tuning::kPackedRowBytes;
}

/// The work is a list of *items*, of which each thread takes a few. An item is one element of the
/// geometry or, if has_misaligned_rows(), one pack of a row. Packs are placed so that they are
/// aligned in the tensor that is written.
template <Kernel Direction>
struct IndexedPlan {
  static constexpr Kernel kKernel = Direction;

  std::uint32_t items;
  std::int32_t row_length = 0;  ///< The elements in a row, or 0 if items are single elements.
  FastDivisor packs_per_row;
  bool has_wide_indices;  ///< Whether the indices are i64 rather than i32.
  IndexedAxis axis;
  /// Maps an item's number to the byte offset of its element, or of the start of its row. The
  /// table's offset is for position 0 of the indexed axis.
  MappedOperand operands[kIndexedOperands];

  IndexedPlan(const Geometry<kIndexedOperands>& geometry, const IndexedAxis& indexed)
      : has_wide_indices(geometry.element_size[kIndices] == 8), axis(indexed) {
    const std::int64_t size = geometry.element_size[kDense];
    Geometry<kIndexedOperands> by_item = geometry;
    if (has_misaligned_rows(geometry)) {
      row_length = static_cast<std::int32_t>(geometry.axes[0].extent);
      // A row gets an item for each chunk that it could touch at the worst alignment. Their strides
      // are 0, so that all map to the start of the row.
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

#pragma once

#include <cstdint>

#include "engine/rows/fragment.cuh"
#include "engine/rows/row_plan.hpp"
#include "engine/tile/tile_copy.cuh"

namespace csl::detail {

/// Where one segment of a row lies in each of the first `N` operands. An op uses it to find the
/// weights, the output or the positions that go with a fragment.
template <int N>
class RowContext {
 public:
  /// `row` and `segment` count within the tile.
  CSL_INLINE RowContext(const RowPlanBody& plan, const TilePlace<N>& tile, std::uint32_t row,
                        std::uint32_t segment)
      : plan_(plan),
        tile_(tile),
        index_{{0, segment, row % plan.near_rows, row / plan.near_rows}} {}

  /// Whether the row exists, since a tile at the end of an axis may be partial.
  [[nodiscard]] CSL_INLINE bool has_row() const {
    return index_[kNearRows] < tile_.counts[kNearRows] && index_[kFarRows] < tile_.counts[kFarRows];
  }

  /// The address of the segment's first element. For kRowNumber and kPosition, which have no
  /// memory, it is the number itself.
  [[nodiscard]] CSL_INLINE std::uintptr_t address(RowOperand operand) const {
    std::uintptr_t address = tile_.address[operand];
    CSL_UNROLL
    for (int axis = kAcrossSegments; axis < kTileAxes; ++axis) {
      address += index_[axis] * plan_.stride[operand][axis];
    }
    return address;
  }

  [[nodiscard]] CSL_INLINE std::int64_t stride(RowOperand operand) const {
    return plan_.stride[operand][kAlongSegment];
  }

  template <class T>
  [[nodiscard]] CSL_INLINE FragmentParameter<T> parameter(RowOperand operand,
                                                          float otherwise) const {
    return {address(operand), stride(operand), otherwise, plan_.reads_weights_by_lanes};
  }

  /// The fragment of thread `rank` among the `threads` that share the segment. It is empty if the
  /// segment lies outside a partial tile.
  [[nodiscard]] CSL_INLINE FragmentPlace fragment_place(Block block, std::uint32_t rank,
                                                        std::uint32_t threads) const {
    std::uint32_t first = shared_origin(block, kTilesBegin, tile_.address[kRowInput]);
    CSL_UNROLL
    for (int axis = kAcrossSegments; axis < kTileAxes; ++axis) {
      first += index_[axis] * plan_.shared_stride[axis];
    }
    const bool exists = has_row() && index_[kAcrossSegments] < tile_.counts[kAcrossSegments];
    return {first, plan_.shared_stride[kAlongSegment], exists ? tile_.counts[kAlongSegment] : 0,
            rank, threads};
  }

 private:
  const RowPlanBody& plan_;
  const TilePlace<N>& tile_;
  TileCounts index_;
};

}  // namespace csl::detail

#pragma once

#include <cstdint>

#include "engine/rows/fragment.cuh"
#include "engine/rows/row_plan.hpp"
#include "engine/tile/tile_copy.cuh"

namespace csl::detail {

/// Where a line lies in each operand.
template <int N>
class RowContext {
 public:
  CSL_INLINE RowContext(const RowPlanBody& plan, const TilePlace<N>& tile, std::uint32_t row,
                        std::uint32_t line)
      : plan_(plan), tile_(tile), index_{{0, line, row % plan.near_rows, row / plan.near_rows}} {}

  [[nodiscard]] CSL_INLINE bool has_row() const {
    return index_[kNearRows] < tile_.counts[kNearRows] && index_[kFarRows] < tile_.counts[kFarRows];
  }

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
    return {address(operand), stride(operand), otherwise};
  }

  [[nodiscard]] CSL_INLINE FragmentPlace share(Block block, std::uint32_t member,
                                               std::uint32_t members) const {
    std::uint32_t image = shared_origin(block, kTilesBegin, tile_.address[kRowInput]);
    CSL_UNROLL
    for (int axis = kAcrossSegments; axis < kTileAxes; ++axis) {
      image += index_[axis] * plan_.shared_stride[axis];
    }
    const bool exists = has_row() && index_[kAcrossSegments] < tile_.counts[kAcrossSegments];
    return {image, plan_.shared_stride[kAlongSegment], exists ? tile_.counts[kAlongSegment] : 0,
            member, members};
  }

 private:
  const RowPlanBody& plan_;
  const TilePlace<N>& tile_;
  TileCounts index_;
};

}  // namespace csl::detail

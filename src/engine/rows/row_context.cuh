#pragma once

#include <cstdint>

#include "engine/rows/fragment.cuh"
#include "engine/rows/row_plan.hpp"
#include "engine/tile/tile_copy.cuh"

namespace csl::detail {

/// Where a line lies in each operand.
template <int N>
class LineSite {
 public:
  CSL_INLINE LineSite(const RowPlanBody& plan, const BoxPlace<N>& box, std::uint32_t row,
                      std::uint32_t line)
      : plan_(plan), box_(box), index_{{0, line, row % plan.near_rows, row / plan.near_rows}} {}

  [[nodiscard]] CSL_INLINE bool has_row() const {
    return index_[kNearRows] < box_.counts[kNearRows] && index_[kFarRows] < box_.counts[kFarRows];
  }

  [[nodiscard]] CSL_INLINE std::uintptr_t address(RowOperand operand) const {
    std::uintptr_t address = box_.address[operand];
    CSL_UNROLL
    for (int axis = kAcrossLines; axis < kBoxAxes; ++axis) {
      address += index_[axis] * plan_.stride[operand][axis];
    }
    return address;
  }

  [[nodiscard]] CSL_INLINE std::int64_t stride(RowOperand operand) const {
    return plan_.stride[operand][kAlongLine];
  }

  template <class T>
  [[nodiscard]] CSL_INLINE LineParameter<T> parameter(RowOperand operand, float otherwise) const {
    return {address(operand), stride(operand), otherwise};
  }

  [[nodiscard]] CSL_INLINE LineShare share(Block block, std::uint32_t member,
                                           std::uint32_t members) const {
    std::uint32_t image = image_origin(block, kImagesBegin, box_.address[kRowInput]);
    CSL_UNROLL
    for (int axis = kAcrossLines; axis < kBoxAxes; ++axis) {
      image += index_[axis] * plan_.image_stride[axis];
    }
    const bool exists = has_row() && index_[kAcrossLines] < box_.counts[kAcrossLines];
    return {image, plan_.image_stride[kAlongLine], exists ? box_.counts[kAlongLine] : 0, member,
            members};
  }

 private:
  const RowPlanBody& plan_;
  const BoxPlace<N>& box_;
  BoxCounts index_;
};

}  // namespace csl::detail

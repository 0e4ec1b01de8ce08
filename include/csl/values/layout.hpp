#pragma once

#include <cstdint>
#include <cstdlib>

#include "csl/values/dims.hpp"

namespace csl {

/// A shape and its strides, in elements. Strides may be zero or negative.
class Layout {
 public:
  /// Rank 0: one element.
  Layout() = default;

  /// Contiguous and row-major. An error names the function `where` and its argument `name`.
  explicit Layout(const Dims& shape, const char* where = "Layout", const char* name = "the tensor")
      : shape_(shape), strides_(shape) {
    check_shape(where, name);
    std::int64_t stride = 1;
    for (int axis = rank() - 1; axis >= 0; --axis) {
      strides_[axis] = stride;
      stride *= shape[axis] > 0 ? shape[axis] : 1;
    }
  }

  Layout(const Dims& shape, const Dims& strides, const char* where = "Layout",
         const char* name = "the tensor")
      : shape_(shape), strides_(strides) {
    detail::require_one_per_axis(where, "strides", strides, shape);
    check_shape(where, name);
    check_strides(where, name);
  }

  /// The layout of shape [0], which has no elements.
  // NOLINTNEXTLINE(bugprone-exception-escape): that shape is valid.
  static Layout empty() noexcept { return Layout(Dims{0}); }

  [[nodiscard]] CSL_HOST_DEVICE int rank() const { return shape_.size(); }
  [[nodiscard]] CSL_HOST_DEVICE const Dims& shape() const { return shape_; }
  [[nodiscard]] CSL_HOST_DEVICE const Dims& strides() const { return strides_; }

  /// The number of elements.
  [[nodiscard]] CSL_HOST_DEVICE std::int64_t size() const {
    std::int64_t count = 1;
    for (const std::int64_t extent : shape_) {
      count *= extent;
    }
    return count;
  }

  [[nodiscard]] CSL_HOST_DEVICE bool is_contiguous() const {
    std::int64_t expected = 1;
    bool contiguous = true;
    for (int axis = rank() - 1; axis >= 0; --axis) {
      contiguous = contiguous && (shape_[axis] == 1 || strides_[axis] == expected);
      expected *= shape_[axis];
    }
    return contiguous || expected == 0;
  }

  /// The offset of the element that comes `index`-th in row-major order.
  [[nodiscard]] CSL_HOST_DEVICE std::int64_t offset_of(std::int64_t index) const {
    std::int64_t offset = 0;
    for (int axis = rank() - 1; axis >= 0; --axis) {
      offset += index % shape_[axis] * strides_[axis];
      index /= shape_[axis];
    }
    return offset;
  }

 private:
  // The limit on counts and offsets, in elements. It is low enough to turn any of them into bytes,
  // and to add a few of those, in 64 bits.
  static constexpr std::int64_t kLimit = std::int64_t{1} << 56;

  void check_shape(const char* where, const char* name) const {
    std::int64_t count = 1;
    for (const std::int64_t extent : shape_) {
      if (extent < 0) {
        detail::fail(ErrorCode::invalid_argument, where, name, " has a negative extent in shape ",
                     shape_);
      }
      if (extent > 0 && (__builtin_mul_overflow(count, extent, &count) || count > kLimit)) {
        detail::fail(ErrorCode::invalid_argument, where, name, " of shape ", shape_,
                     " has more than 2^56 elements");
      }
    }
  }

  void check_strides(const char* where, const char* name) const {
    std::int64_t reach = 0;
    for (int axis = 0; axis < rank(); ++axis) {
      const std::int64_t stride = strides_[axis];
      std::int64_t along_axis = 0;
      if (stride < -kLimit || stride > kLimit ||
          __builtin_mul_overflow(shape_[axis], std::abs(stride), &along_axis) ||
          along_axis > kLimit * 2 - reach) {
        detail::fail(ErrorCode::invalid_argument, where, "the strides ", strides_, " of ", name,
                     " of shape ", shape_, " reach past 2^56 elements");
      }
      reach += shape_[axis] > 1 ? along_axis : 0;
    }
  }

  Dims shape_;
  Dims strides_;
};

}  // namespace csl

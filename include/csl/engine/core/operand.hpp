#pragma once

#include <cstdint>

#include "csl/engine/core/tuning.hpp"
#include "csl/values/tensor_span.hpp"

namespace csl::detail {

/// The first byte of a view and the one past its last.
struct ByteRange {
  std::uintptr_t begin;
  std::uintptr_t end;

  [[nodiscard]] bool meets(const ByteRange& other) const {
    return begin < other.end && other.begin < end;
  }
};

/// All that the planner needs of a view, whose layout it borrows.
struct Operand {
  std::uintptr_t address;
  std::int64_t element_size;
  const Layout* layout;

  [[nodiscard]] const Dims& shape() const { return layout->shape(); }

  /// The stride in bytes along `axis`, once this operand is broadcast to a shape of rank `rank`.
  [[nodiscard]] std::int64_t stride(int axis, int rank) const {
    return broadcast_stride(*layout, axis, rank) * element_size;
  }

  /// The range of addresses that the view spans. It must not be empty.
  [[nodiscard]] CSL_OUTLINED ByteRange bytes() const {
    ByteRange range{address, address + element_size};
    for (int axis = 0; axis < layout->rank(); ++axis) {
      const std::int64_t reach = (shape()[axis] - 1) * stride(axis, layout->rank());
      (reach < 0 ? range.begin : range.end) += reach;
    }
    return range;
  }

  [[gnu::cold]] friend std::string to_string(const Operand& operand) {
    return text("shape ", operand.shape(), ", strides ", operand.layout->strides());
  }
};

template <class T>
Operand operand_of(const TensorSpan<T>& view) {
  return {reinterpret_cast<std::uintptr_t>(view.data()), view.element_size(), &view.layout()};
}

/// The planner works on addresses as numbers; this turns one back into a pointer for a kernel.
CSL_INLINE char* pointer_to(std::uintptr_t address) {
  return reinterpret_cast<char*>(address);  // NOLINT(performance-no-int-to-ptr)
}

/// The number of elements between the start of a cache line and `address`. A kernel that starts
/// counting that many elements early has its accesses aligned to cache lines.
inline std::int64_t misalignment_of(std::uintptr_t address, std::int64_t element_size) {
  return static_cast<std::int64_t>(address % kLineBytes) / element_size;
}

/// Names an argument in an error: "the output", or "input 2".
struct Argument {
  const char* role;
  std::int64_t index = -1;

  [[gnu::cold]] friend std::string to_string(const Argument& argument) {
    return argument.index < 0 ? text("the ", argument.role)
                              : text(argument.role, " ", argument.index);
  }
};

}  // namespace csl::detail

#pragma once

// Lays a workload's tensors out in one stretch of memory.

#include <algorithm>
#include <cstdint>
#include <cstdlib>

#include "workload.hpp"

namespace bench {

inline std::int64_t align_to_boundary(std::int64_t bytes) { return (bytes + 255) / 256 * 256; }

class Placement {
 public:
  Placement(const Workload& work, char* base) : base_(base) {
    for (const TensorSpec& input : work.inputs) {
      operands_.inputs.emplace_back(place(input));
    }
    input_bytes_ = size_;
    for (const TensorSpec& output : work.outputs) {
      operands_.outputs.push_back(place(output));
    }
  }

  [[nodiscard]] const Operands& operands() const { return operands_; }

  /// The memory taken, with the inputs' first.
  [[nodiscard]] std::int64_t size() const { return size_; }
  [[nodiscard]] std::int64_t input_bytes() const { return input_bytes_; }

  /// What the op must read and write: each distinct element once.
  [[nodiscard]] std::int64_t traffic() const { return traffic_; }

 private:
  csl::AnySpan place(const TensorSpec& tensor) {
    const csl::Layout& layout = tensor.layout;
    std::int64_t first = tensor.offset;
    std::int64_t span = 1;
    std::int64_t distinct = 1;
    for (int axis = 0; axis < layout.rank() && layout.size() > 0; ++axis) {
      const std::int64_t reach = (layout.shape()[axis] - 1) * layout.strides()[axis];
      first -= std::min<std::int64_t>(reach, 0);
      span += std::abs(reach);
      distinct *= reach == 0 ? 1 : layout.shape()[axis];
    }
    const int element_size = csl::size_of(tensor.dtype);
    char* const data = base_ + size_ + first * element_size;
    size_ += align_to_boundary((tensor.offset + span) * element_size);
    traffic_ += std::min({span, distinct, layout.size()}) * element_size;
    return {data, tensor.dtype, layout.shape(), layout.strides()};
  }

  char* base_;
  Operands operands_;
  std::int64_t size_ = 0;
  std::int64_t input_bytes_ = 0;
  std::int64_t traffic_ = 0;
};

/// A placement at a made-up address, for sizes and dry runs.
inline Placement imagine_placement(const Workload& work) {
  return {work, reinterpret_cast<char*>(std::uintptr_t{1} << 32)};  // NOLINT(*-int-to-ptr)
}

}  // namespace bench

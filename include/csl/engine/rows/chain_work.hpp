#pragma once

#include <algorithm>
#include <cstdint>

#include "csl/engine/core/axis_set.hpp"
#include "csl/engine/rows/plan.hpp"
#include "csl/values/tensor_span.hpp"

namespace csl::detail {

/// What the planner needs to know of a checked call: its tensors, brought to one shape, and what
/// its steps ask of the kernel.
struct ChainWork {
  enum class Role : std::uint8_t { input, output, scales, table, lookup, query };

  struct Tensor {
    Role role;
    bool is_reduced;  ///< It follows the chain's reduction.
    DType dtype;
    int element_size;
    std::uintptr_t address;
    std::int64_t strides[kMaxRank];  ///< In bytes, along the axes of `shape`.
    std::int64_t own_stride;         ///< Along the last axis of scales or of rope's table.

    /// The view, with strides of 0.
    static Tensor of(const AnyView& view, Role role, bool is_reduced) {
      return {role,
              is_reduced,
              view.dtype(),
              view.element_size(),
              reinterpret_cast<std::uintptr_t>(view.data()),
              {},
              0};
    }
  };

  explicit ChainWork(const char* name) : op(name) {}

  [[nodiscard]] bool is_elementwise() const { return row_steps == 0; }

  [[nodiscard]] std::int64_t row_length() const {
    std::int64_t length = 1;
    for (int axis = 0; axis < shape.size(); ++axis) {
      length *= row_axes[axis] ? shape[axis] : 1;
    }
    return length;
  }

  /// Where tensor `t` goes in RowChainPlan::operands.
  [[nodiscard]] std::uint8_t place(int t) const {
    if (tensors[t].role >= Role::lookup) {
      return tensors[t].role == Role::lookup ? kLookupTensor : kQueryTensor;
    }
    return static_cast<std::uint8_t>(std::count_if(
        tensors, tensors + t, [](const Tensor& tensor) { return tensor.role < Role::lookup; }));
  }

  const char* op;  ///< The name that errors carry.

  /// The shape of the value before any reduction. If rows are groups of an axis, that is split in
  /// two.
  Dims shape;
  AxisSet row_axes;

  /// The chain's tensors in its order, then the output, and then any query index.
  Tensor tensors[kMaxChainTensors];
  int count = 0;
  int output = 0;

  int value_bytes = 4;  ///< The size of the type that the steps compute in.
  int row_steps = 0;
  int reductions = 0;            ///< The most that those make.
  int saved_values = 0;          ///< The most that operand chains keep at one time.
  bool needs_positions = false;  ///< Some step needs to know where in the row an element lies.
  int group_packs = 0;           ///< In a group of dynamic_scale, if that is less than a row.
  RowLookup lookup{};
};

}  // namespace csl::detail

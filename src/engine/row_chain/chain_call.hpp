#pragma once

// Checks a call of evaluate() for the row chain kernel, and brings its tensors to one shape.

#include <cstdint>

#include "csl/runtime/executor.hpp"
#include "engine/row_chain/plan.hpp"
#include "engine/rows/row_call.hpp"

namespace csl::detail {

class ChainCall {
 public:
  enum class Role : std::uint8_t { input, output, scales, table, lookup, query };

  struct Tensor {
    Role role;
    bool is_reduced;  ///< It follows the chain's reduction.
    DType dtype;
    int element_size;
    std::uintptr_t address;
    std::int64_t strides[kMaxRank];  ///< In bytes, along the axes of `shape`.
  };

  /// Throws if the call is not valid, or not one that the kernel can do.
  ChainCall(Executor executor, const AnySpan& out, const Chain& steps);

  [[nodiscard]] bool is_elementwise() const { return row_steps == 0; }
  [[nodiscard]] std::int64_t row_length() const;

  const Chain& chain;

  /// The shape of the value before any reduction. If rows are groups of an axis, that is split in
  /// two.
  Dims shape;
  AxisSet row_axes;
  bool has_work = false;

  /// The chain's tensors in its order, then the output, and then any query index.
  Tensor tensors[kMaxChainTensors];
  int count = 0;
  int output;

  int row_steps = 0;
  int saved_values = 0;          ///< The most that operand chains keep at one time.
  bool needs_positions = false;  ///< Some step needs to know where in the row an element lies.
  int group_packs = 0;           ///< In a group of dynamic_scale, if that is less than a row.
  RowLookup lookup{};

 private:
  void assign_roles();
  void find_shape();
  void find_row_axes();
  void place_tensors();
  void place_lookup(const Chain::Step& step);
  void place_table(const AnyView& table);
  void place_scales(const Chain::Step& step);
  void require_memory(Executor executor) const;
  void split_axis(int axis, std::int64_t groups);

  [[nodiscard]] const AnyView& view(int t) const { return t == output ? out_ : chain.inputs()[t]; }
  [[nodiscard]] Argument name(int t) const {
    return t == output ? Argument{"output"} : Argument{"tensor", t};
  }

  AnyView out_;
  bool reduces_ = false;
  std::int64_t channel_groups_ = 0;
};

}  // namespace csl::detail

#pragma once

#include <cstdint>

#include "csl/engine/rows/row_values.cuh"

namespace csl::detail {

/// What a program's steps work on in one turn of RowChainKernel: the values, and the slots that
/// hold the inputs.
template <class Shape>
struct RowUnit {
  using Rows = RowValues<Shape>;
  using Thread = typename Rows::Thread;

  Rows rows;
  std::uint32_t buffer = 0;    ///< The offset of the buffer that holds this turn's inputs.
  bool stores = true;          ///< False until every reduction of a row of segments is known.
  bool stores_reduced = true;  ///< Such a row stores its reduced tensors only in its last turn.

  CSL_INLINE RowUnit(Block block, const RowChainPlan& plan) : rows(block, plan) {}

  /// Where the input that has this slot lies in this turn.
  [[nodiscard]] CSL_INLINE std::uint32_t current(std::uint32_t slot) const {
    return slot + (slot < rows.plan().buffer_bytes ? buffer : 0);
  }

  /// Copies the values to slots.
  CSL_INLINE void write(std::uint32_t slot) {
    rows.for_each_pack(
        [&](const auto& x, int k, std::uint32_t t) { rows.slots(t).write(slot, k, x); });
  }

  /// Stores the first `Count` packs in a tensor of `T` that has a `simple_pack_size`.
  template <class T, int Count = Shape::kPacks>
  CSL_INLINE void store_packs(const ChainTensor& tensor) {
    if (is_due(tensor)) {
      rows.for_each_thread([&](Thread& thread, std::uint32_t t) {
        rows.slots(t).template store_packs<T, Count>(tensor, thread.fragment, thread.values);
      });
    }
  }

  /// Stores them, by way of the workspace, in a tensor that has one of `Types` and any layout.
  template <class Types>
  CSL_INLINE void store_any(const ChainTensor& tensor) {
    if (is_due(tensor)) {
      write(rows.plan().workspace);
      rows.for_each_thread([&](Thread& thread, std::uint32_t t) {
        rows.slots(t).template store_any<Types>(tensor, thread.fragment, rows.plan().workspace);
      });
    }
  }

 private:
  [[nodiscard]] CSL_INLINE bool is_due(const ChainTensor& tensor) const {
    return Shape::kIsSimple || (tensor.is_reduced ? stores_reduced : stores);
  }
};

}  // namespace csl::detail

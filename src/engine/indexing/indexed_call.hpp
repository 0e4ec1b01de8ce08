#pragma once

#include <cstdint>
#include <optional>

#include "csl/runtime/executor.hpp"
#include "engine/indexing/indexed_plan.hpp"

namespace csl::detail {

/// The arguments of a gather or a scatter. indexed_plan.hpp explains the dense tensor and the
/// table.
struct IndexedCall {
  /// With `slices`, as in gather(), each index selects a whole slice of the table, and the indices'
  /// axes replace the indexed one. With `elements`, as in gather_elements(), there is one index for
  /// each element of the dense tensor.
  enum class Form : std::uint8_t { slices, elements };

  /// What an IndexedPlan is made from. The geometry is vectorised as far as the layouts allow.
  struct Work {
    Geometry<kIndexedOperands> geometry;
    IndexedAxis axis;
  };

  const char* op;
  Executor executor;
  Form form;
  const AnyView& dense;
  const AnyView& table;
  const AnyView& indices;
  Axis axis;
  const AnySpan& out_of_range;

  /// Checks the call, and returns its work, or nothing if the dense shape is empty. `written` is
  /// kDense for a gather and kTable for a scatter.
  [[nodiscard]] std::optional<Work> validate(IndexedOperand written) const;
};

}  // namespace csl::detail

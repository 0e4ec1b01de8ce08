#pragma once

#include <cstdint>
#include <optional>

#include "csl/runtime/executor.hpp"
#include "engine/indexing/indexed_plan.hpp"

namespace csl::detail {

/// The arguments of a gather or a scatter; see IndexedPlan.
struct IndexedCall {
  /// Whether the indices stand in for the axis, or there is one for each dense element.
  enum class Form : std::uint8_t { slices, elements };

  /// In words as wide as the layouts allow.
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

  /// Checks the call. Empty if there is nothing to do.
  [[nodiscard]] std::optional<Work> validate(IndexedOperand written) const;
};

}  // namespace csl::detail

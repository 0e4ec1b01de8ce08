#pragma once

#include <cstdint>

#include "engine/rows/row_plan.hpp"

namespace csl::detail {

/// A row op's call, checked and at its simplest.
struct RowWork {
  const char* op;
  Geometry<kRowOperands> geometry;
  bool reduces;
  std::int64_t state_bytes;
  ByteRange scratch;
  bool may_be_in_place;
  bool is_in_stretches = false;  ///< Whether a thread takes neighbouring elements, for LRN.

  [[nodiscard]] std::int64_t element_size() const { return geometry.element_size[kRowInput]; }
  [[nodiscard]] std::int64_t images() const { return geometry.address[kResidual] != 0 ? 2 : 1; }
};

}  // namespace csl::detail

#pragma once

#include <cstdint>

#include "engine/rows/row_plan.hpp"

namespace csl::detail {

/// A row op's call as the planners see it: validated, and with its axes sorted and merged.
struct RowWork {
  const char* op;
  Geometry<kRowOperands> geometry;
  bool reduces;  ///< Whether there is one result for each row, and not for each element.
  std::int64_t state_bytes;  ///< The size of the op's State.
  ByteRange scratch;
  bool may_be_in_place;  ///< Whether the output may be an input, so that tiles must not overlap.
  bool is_in_stretches = false;  ///< Whether a thread takes consecutive elements, as in LRN.

  [[nodiscard]] std::int64_t element_size() const { return geometry.element_size[kRowInput]; }
  /// A block has one shared tile for the input, and another for a residual.
  [[nodiscard]] std::int64_t shared_tiles() const {
    return geometry.address[kResidual] != 0 ? 2 : 1;
  }
};

}  // namespace csl::detail

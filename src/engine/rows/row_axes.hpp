#pragma once

#include <cstdint>

#include "engine/rows/row_plan.hpp"

namespace csl::detail {

/// A call's axes, sorted by their role in a tile. Those that the call lacks have extent 1.
struct RowAxes {
  using Axis = Geometry<kRowOperands>::Axis;

  Axis inner{1, {}};  ///< The input's fastest axis, if that is reduced.
  Axis near{1, {}};   ///< Its fastest kept axis.
  Axis depth{1, {}};  ///< Another reduced axis.
  Axis far{1, {}};    ///< Another kept axis.

  /// The remaining axes, along which a tile has extent 1.
  int others = 0;
  Axis other[kMaxRank];
  std::int64_t other_rows = 1;   ///< The product of the extents of the kept ones.
  std::int64_t other_steps = 1;  ///< The same for the reduced ones.

  explicit RowAxes(const Geometry<kRowOperands>& geometry);

  static bool is_reduced(const Axis& axis) { return axis.stride[kRowNumber] == 0; }

  [[nodiscard]] std::int64_t rows() const { return near.extent * far.extent * other_rows; }
};

}  // namespace csl::detail

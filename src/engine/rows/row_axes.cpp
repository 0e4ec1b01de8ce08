#include "engine/rows/row_axes.hpp"

#include <algorithm>

namespace csl::detail {

RowAxes::RowAxes(const Geometry<kRowOperands>& geometry) {
  // Axes along which the input is broadcast come first in a geometry, and last here.
  const Axis* const end = geometry.axes + geometry.rank;
  const Axis* const moving =
      std::find_if(geometry.axes, end, [](const Axis& a) { return a.stride[kRowInput] != 0; });
  Axis sorted[kMaxRank];
  std::rotate_copy(geometry.axes, moving, end, sorted);

  for (int a = 0; a < geometry.rank; ++a) {
    Axis axis = sorted[a];
    // Once runs fill a cache line, a tile gains more from a long axis than from the next one in
    // memory order, so a longer axis may displace a short `depth` or `far`.
    const bool has_runs =
        inner.extent * near.extent * geometry.element_size[kRowInput] >= kLineBytes;
    Axis& first = is_reduced(axis) ? inner : near;
    Axis& second = is_reduced(axis) ? depth : far;
    if (is_reduced(axis) ? a == 0 : near.extent == 1) {
      std::swap(axis, first);
    } else if (second.extent == 1 ||
               (has_runs && second.extent < kWarpThreads && axis.extent > second.extent)) {
      std::swap(axis, second);
    }
    // `axis` is now the one that got no place in the tile, or that was displaced from it.
    if (axis.extent > 1) {
      other[others++] = axis;
      (is_reduced(axis) ? other_steps : other_rows) *= axis.extent;
    }
  }
}

}  // namespace csl::detail

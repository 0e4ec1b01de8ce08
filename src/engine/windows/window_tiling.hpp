#pragma once

#include <array>
#include <cstdint>

#include "csl/engine/core/tuning.hpp"
#include "engine/windows/window_call.hpp"

namespace csl::detail {

/// Chooses a window op's tile of outputs and its ColumnAccess. The access follows from the layouts
/// and the size of the call. The tile starts as the lanes of one output position, and grows along
/// whichever axis gives the lowest estimated cost for each output, until it reaches its budget of
/// bytes.
class WindowTiling {
 public:
  WindowTiling(const WindowWork& work, const DeviceLimits& limits, bool may_pack,
               bool may_use_wide);

  /// Returns a tile whose shared tiles take no more than about `most_bytes`. If there is none, or
  /// if the windows skip most inputs, access() becomes ColumnAccess::direct.
  [[nodiscard]] PerTileAxis choose(std::int64_t most_bytes);

  [[nodiscard]] ColumnAccess access() const { return access_; }
  [[nodiscard]] std::int64_t lanes() const { return lanes_of(access_, size_); }
  [[nodiscard]] const WindowWork::Axis& axis(int tile_axis) const { return axes_[tile_axis]; }

  /// The input or the output as a single tile, with its full extent along each of the tile's axes.
  [[nodiscard]] GlobalTile unbounded(WindowOperand o) const;

  /// The extents of the inputs that are staged for a tile of outputs.
  [[nodiscard]] PerTileAxis sources(const PerTileAxis& tile) const;

  /// About how many threads should share a tile, judged by its bytes.
  [[nodiscard]] std::int64_t wanted_threads(const PerTileAxis& tile) const;

 private:
  [[nodiscard]] bool has_packs(WindowOperand o, int along) const;
  [[nodiscard]] bool skips_most_inputs() const;
  [[nodiscard]] PerTileAxis smallest_tile() const;
  [[nodiscard]] std::int64_t bytes_in(const PerTileAxis& extent) const;
  [[nodiscard]] std::int64_t bytes(const PerTileAxis& tile) const;
  [[nodiscard]] double cost(const PerTileAxis& tile) const;
  [[nodiscard]] std::int64_t even_extent(int axis, std::int64_t wanted) const;
  [[nodiscard]] PerTileAxis grow_tile(PerTileAxis tile, std::int64_t most_bytes) const;

  const WindowWork& work_;
  const DeviceLimits& limits_;
  std::int64_t size_;  ///< Of an element, in bytes.
  std::array<WindowWork::Axis, kTileAxes> axes_;
  AxisOrder input_order_;
  AxisOrder output_order_;
  std::int64_t total_;  ///< The bytes of the whole input and output together.
  bool is_output_aligned_;
  ColumnAccess access_ = ColumnAccess::spread;
};

}  // namespace csl::detail

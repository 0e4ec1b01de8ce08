#pragma once

#include <array>
#include <cstdint>

#include "csl/engine/core/tuning.hpp"
#include "engine/windows/window_call.hpp"

namespace csl::detail {

/// Chooses a window op's tile of outputs, and how its columns meet memory.
class WindowTiling {
 public:
  WindowTiling(const WindowWork& work, const DeviceLimits& limits, bool may_pack, bool may_widen);

  /// A tile whose images hold about `most_bytes` at most. If there is none, access() turns direct.
  [[nodiscard]] PerTileAxis choose(std::int64_t most_bytes);

  [[nodiscard]] ColumnAccess access() const { return access_; }
  [[nodiscard]] std::int64_t lanes() const { return lanes_of(access_, size_); }
  [[nodiscard]] const WindowWork::Axis& axis(int tile_axis) const { return axes_[tile_axis]; }

  /// All of the input or the output, along the tile's axes.
  [[nodiscard]] GlobalTile unbounded(WindowOperand o) const;

  /// The extents of the inputs that a tile stages.
  [[nodiscard]] PerTileAxis sources(const PerTileAxis& tile) const;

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
  std::int64_t size_;
  std::array<WindowWork::Axis, kTileAxes> axes_;
  AxisOrder input_order_;
  AxisOrder output_order_;
  std::int64_t total_;
  bool is_output_aligned_;
  ColumnAccess access_ = ColumnAccess::spread;
};

}  // namespace csl::detail

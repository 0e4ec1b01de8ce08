#pragma once

// A window op makes each output from a few inputs that lie close together on two axes, x and y:
// pooling, resizing and, with its channels for y, LRN.
//
// A block stages the inputs of a tile of outputs (tile.hpp). A thread takes a *column* of the tile:
// one x, a stretch of y, and several *lanes* of another axis. So its lanes share all work on
// coordinates, and as it walks along y it reduces each input row across x only once.

#include <cstdint>
#include <string>

#include "csl/runtime/dry_run.hpp"
#include "engine/tile/tile_grid.hpp"
#include "engine/windows/window_axis.hpp"

namespace csl::detail {

enum WindowOperand : std::uint8_t {
  kWindowInput,  ///< At x = y = 0.
  kWindowOutput,
  kOutputX,
  kOutputY,
  kIndexOutput,
  kPlaneIndex,  ///< The input's row-major index at x = y = 0.
  kWindowOperands
};

/// The tile's axes.
enum WindowTileAxis : std::uint8_t { kLaneAxis, kX, kY, kOuterAxis };

/// How a column meets memory.
enum class ColumnAccess : std::uint8_t {
  packed,  ///< Its lanes are an aligned pack in the image, and go straight to the output.
  spread,  ///< Its lanes lie anywhere in the image, and go to a second one.
  wide,    ///< Its lanes are neighbours along x, and go straight to the output as a pack.
  direct,  ///< It has one lane and no images, for windows too large or far apart to stage.
};

inline constexpr int kMaxWindowThreads = 256;

CSL_INLINE constexpr int lanes_of(ColumnAccess access, std::int64_t element_size) {
  if (access == ColumnAccess::packed || access == ColumnAccess::wide) {
    return static_cast<int>(kChunkBytes / element_size);
  }
  const int spread = element_size > 2 ? 4 : 8;
  return access == ColumnAccess::spread ? spread : 1;
}

CSL_INLINE constexpr WindowTileAxis axis_of_lanes(ColumnAccess access) {
  return access == ColumnAccess::wide ? kX : kLaneAxis;
}

struct WindowPlan {
  static constexpr Kernel kKernel = Kernel::windows;

  TileGrid<kWindowOperands> grid;
  WindowAxis x;
  WindowAxis y;
  bool stages_all_x;
  bool stages_all_y;

  ColumnAccess access;
  std::uint32_t blocks;
  std::uint32_t threads;
  std::uint32_t shared_bytes;

  /// Column number / period % spread is a column's place on an axis of the tile.
  std::uint32_t columns;
  FastDivisor period[kTileAxes];
  FastDivisor spread[kTileAxes];
  std::uint32_t column_rows;

  std::int64_t stride[kWindowOperands][kTileAxes];
  std::uint32_t input_shared_stride[kTileAxes];
  std::uint32_t output_shared_stride[kTileAxes];
  std::uint32_t output_shared_begin;
  TileCopy input;
  TileCopy output;

  [[nodiscard, gnu::cold]] std::string describe() const;
};

}  // namespace csl::detail

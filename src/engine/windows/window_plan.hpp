#pragma once

// A window op makes each output from a few inputs that lie close together on two axes, x and y.
// Pooling and resizing are window ops, and so is LRN, which has its channels for y.
//
// A block takes one tile of outputs, and stages the inputs that it needs in a shared tile (see
// tile.hpp). A thread takes a *column* of the tile: one x, several consecutive y, and a few indices
// of a third axis, usually the channels, as the *lanes* of a pack. The lanes share all work on
// coordinates. As the thread walks along y, it can reduce each input row across x once and use the
// result in every window that has that row. ColumnAccess lists the variants of this scheme.

#include <cstdint>
#include <string>

#include "csl/runtime/dry_run.hpp"
#include "engine/tile/tile_grid.hpp"
#include "engine/windows/window_axis.hpp"

namespace csl::detail {

/// What the tile grid keeps an address for. The coordinates and the plane's index have no memory:
/// their "address" is their value at the tile's first element.
enum WindowOperand : std::uint8_t {
  kWindowInput,  ///< Its address is that of x = y = 0, wherever the tile lies along x and y.
  kWindowOutput,
  kOutputX,      ///< The output's x coordinate.
  kOutputY,      ///< The output's y coordinate.
  kIndexOutput,  ///< The index tensor of max pooling.
  kPlaneIndex,   ///< The row-major index in the input of the element at x = y = 0.
  kWindowOperands
};

/// The tile's axes. The first and the last are two of the tensor's axes other than x and y.
enum WindowTileAxis : std::uint8_t { kLaneAxis, kX, kY, kOuterAxis };

/// How a column reads its inputs and writes its outputs.
enum class ColumnAccess : std::uint8_t {
  /// Its lanes are one chunk of the input's shared tile, and are stored straight to the output.
  packed,
  /// Its lanes lie apart, and are read one by one from the input's shared tile. They are written to
  /// a second shared tile, which the block then copies to the output. This suits any layout.
  spread,
  /// Its lanes are neighbouring outputs along x. They are read one by one from the input's shared
  /// tile, and are stored straight to the output as one chunk.
  wide,
  /// It has one lane, and reads and writes global memory with no shared tiles. This is for windows
  /// that are too large or too far apart to stage, and for small calls.
  direct,
};

inline constexpr int kMaxWindowThreads = 256;

/// The number of lanes in a column.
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

  TileGrid<kWindowOperands> grid;  ///< Of the tiles of outputs, one for each block.
  WindowAxis x;
  WindowAxis y;
  /// Whether each block stages the input's whole extent along the axis, and not only what it reads.
  bool stages_all_x;
  bool stages_all_y;

  ColumnAccess access;
  std::uint32_t blocks;
  std::uint32_t threads;
  std::uint32_t shared_bytes;

  /// A full tile has `columns` columns, `columns_along[axis]` of them along each axis. Column
  /// `number` has the position `number / period[axis] % columns_along[axis]` among those.
  std::uint32_t columns;
  FastDivisor period[kTileAxes];
  FastDivisor columns_along[kTileAxes];
  std::uint32_t column_rows;  ///< The number of outputs along y in a full column.

  /// Strides are in bytes, except for the operands that have no memory.
  std::int64_t stride[kWindowOperands][kTileAxes];
  std::uint32_t input_shared_stride[kTileAxes];
  std::uint32_t output_shared_stride[kTileAxes];
  std::uint32_t output_shared_begin;  ///< The offset in shared memory of the output's tile.
  TileCopy input;                     ///< Unused by direct columns.
  TileCopy output;                    ///< Used only by spread columns.

  [[nodiscard, gnu::cold]] std::string describe() const;
};

}  // namespace csl::detail

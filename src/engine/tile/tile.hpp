#pragma once

// The row and window kernels work on one *tile* at a time: a piece of a tensor with four axes. They
// copy it to a *shared tile* in shared memory, compute there, and copy the result out. So only the
// copies need to know a tensor's layout.
//
// A *run* is a stretch of a tile whose elements lie one stride apart, along the tensor's fastest
// axis and any axes that continue it. A shared tile keeps the tensor's order of axes and shrinks
// its strides, but gives each contiguous run the same offset into a chunk (an aligned 16 bytes) as
// it has in the tensor. The copies can therefore move aligned chunks, however odd the extents are.
//
// This file plans the layout and the copies on the host. tile_copy.cuh carries the copies out, and
// tile_grid.hpp finds each block's tile.

#include <array>
#include <cstdint>
#include <string>

#include "csl/engine/core/geometry.hpp"
#include "csl/engine/core/index_map.hpp"

namespace csl::detail {

inline constexpr int kTileAxes = 4;

/// The offset in shared memory of the first shared tile. The mbarrier of TileLoads lies before it.
inline constexpr int kTilesBegin = kLineBytes;

using PerTileAxis = std::array<std::int64_t, kTileAxes>;

/// The extents of one particular tile. The last tile along an axis may be shorter than the others.
using TileCounts = Indices<kTileAxes>;

/// The shape and layout that all tiles of one tensor have in global memory. Strides are in bytes.
struct GlobalTile {
  PerTileAxis extent;
  std::array<bool, kTileAxes> is_whole;  ///< Whether one tile spans the whole axis.
  PerTileAxis stride;
  std::int64_t element_size;
  std::int64_t alignment;  ///< Of every tile's first element, in bytes, up to a chunk.

  /// The axes longer than 1, from the smallest stride to the largest, and then those of stride 0.
  [[nodiscard]] AxisOrder order() const;

  /// The length in bytes of the tile's contiguous runs. It is one element if there are none.
  [[nodiscard]] std::int64_t run_bytes() const;
};

/// Padding against bank conflicts. If the stride of `axis` in a shared tile would be a multiple of
/// twice `bytes`, then `bytes` is added to it. The default pads no axis.
struct Padding {
  int axis = -1;
  std::int64_t bytes = 0;
};

/// The layout of a tile in shared memory, with strides in bytes. If `tile` has contiguous runs of a
/// chunk or more, each is aligned as it is in the tensor, and has enough space around it to take
/// the whole chunks that cover it. Otherwise the elements lie densely, but for any `padding`.
struct SharedTile {
  PerTileAxis stride{};
  std::int64_t bytes = 0;  ///< The shared memory to reserve.

  explicit SharedTile(const GlobalTile& tile, Padding padding = {});
};

/// How a block's threads share the *items* of a copy, which are either chunks or elements. Each
/// thread takes one item of a run, and then the same item of further runs along level 1 of the
/// TileCopy, so that it advances by constant steps.
struct CopyWalk {
  /// The number of such walks. A walk's number gives its item, its first run along level 1, and its
  /// indices on the higher levels, from the fastest to the slowest.
  std::uint32_t starts;
  FastDivisor items;          ///< The most items that a run can have.
  FastDivisor runs;           ///< A walk advances by this many runs along level 1.
  std::uint32_t shared_step;  ///< That step in bytes, in the shared tile.
  std::int64_t tensor_step;   ///< That step in bytes, in the tensor.
};

/// The plan of a copy, in either direction, between a tensor and a shared tile. Its *levels* are
/// the tile's axes from the tensor's fastest to its slowest, merged where both sides allow. Level 0
/// is a run. Strides are in bytes.
struct TileCopy {
  /// Of the axes that are merged into a level, only the slowest can be shorter in some tiles. So a
  /// tile's extent on the level is its count along `axis` times `merged`.
  struct Level {
    std::int64_t tensor_stride;
    std::uint32_t shared_stride;
    int axis;              ///< The slowest of the level's axes.
    std::uint32_t merged;  ///< The product of the extents of its other axes.
    FastDivisor extent;    ///< In a full tile. Not set for level 0.
  };

  int levels;
  Level level[kTileAxes];
  std::uint32_t runs;       ///< The number of runs in a full tile.
  std::uint32_t run_bytes;  ///< The bytes of the elements of one of them.

  /// Whether the runs are contiguous in the tensor, and at least as long as a chunk.
  bool has_chunks;
  /// Whether `has_chunks` is true and the runs start a whole number of chunks apart in the tensor.
  bool strides_align;
  /// Whether `has_chunks` is true, the runs are contiguous in the shared tile too, and the two
  /// sides' strides are equal modulo a chunk. If a tile then starts at the same offset into a chunk
  /// on both sides, every chunk of the tensor is a chunk of the shared tile.
  bool strides_agree;

  /// A tile whose address is in the `coverable_span` bytes from `first_coverable` may be loaded as
  /// the whole chunks that cover its runs: those chunks lie inside the tensor, and the shared tile
  /// has space for them. The span is 0 if no tile may.
  std::uintptr_t first_coverable;
  std::uintptr_t coverable_span;

  bool uses_tma;  ///< Whether the runs are long enough to be moved by TMA.
  CopyWalk chunks;
  CopyWalk elements;  ///< For the elements that lie in no whole chunk.

  /// Plans the copy of `tile` by a block of `threads`. `bytes` is the memory that the tensor spans.
  /// `model` is the tile that `shared` was laid out for, which may be that of another tensor.
  void assign(const GlobalTile& tile, const ByteRange& bytes, const GlobalTile& model,
              const SharedTile& shared, std::int64_t threads);

  [[nodiscard, gnu::cold]] std::string describe() const;
};

}  // namespace csl::detail

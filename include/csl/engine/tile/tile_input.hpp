#pragma once

#include <cstdint>

#include "csl/engine/core/index_map.hpp"
#include "csl/engine/tile/tile_shape.hpp"
#include "csl/engine/tile/tile_walk.hpp"

namespace csl::detail {

/// Maps the number of a row or a column within a tile to a byte offset.
using TileMap = IndexMap<SmallDivisor, kMaxTileAxes - 1>;

/// The part of a TiledPlan for one input: how a block copies it to its shared tile, and how the
/// output's packs are gathered from there. All offsets and steps are in bytes.
struct TileInput {
  Region region;
  std::uint32_t shared_begin;   ///< Where the shared tile starts in the block's shared memory.
  std::uint32_t swizzle_shift;  ///< The argument of swizzle() for this shared tile.

  // The copy. Its rows are the input's runs in the tile, and the packs of its walk are chunks.
  std::uint32_t row_bytes;
  std::uint32_t shared_step;  ///< One step of `walk`, in the shared tile.
  TileWalk walk;
  TileMap row_in_memory;  ///< Where a row starts, from the tile's lowest address.
  TileMap row_in_shared;  ///< Where it starts in the shared tile.

  // The gather. Its rows and columns are the output's, and an element's offset in the shared tile
  // is the sum of the two maps below.
  std::uint32_t gather_step;  ///< One step of the output's walk, in the shared tile.
  /// Only for packs of 16 one-byte lanes: each quarter of a warp starts its gather at a different
  /// 4-byte word of the pack, to avoid bank conflicts.
  bool staggers;
  TileMap output_row_in_shared;
  TileMap output_column_in_shared;
};

}  // namespace csl::detail

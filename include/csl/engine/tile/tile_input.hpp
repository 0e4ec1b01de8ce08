#pragma once

#include <cstdint>

#include "csl/engine/core/index_map.hpp"
#include "csl/engine/tile/tile_shape.hpp"
#include "csl/engine/tile/tile_walk.hpp"

namespace csl::detail {

using TileMap = IndexMap<SmallDivisor, kMaxTileAxes - 1>;

/// How one input is copied to its image, and read from there.
struct TileInput {
  Region region;
  std::uint32_t shared_begin;
  std::uint32_t swizzle_shift;

  std::uint32_t row_bytes;
  std::uint32_t shared_step;  ///< The step of `walk` in the image.
  TileWalk walk;
  TileMap row_in_memory;  ///< From the tile's lowest address.
  TileMap row_in_shared;

  std::uint32_t gather_step;  ///< The step of the output's walk in the image.
  /// For packs of 16 lanes: each quarter of a warp starts its gather at another word of the pack.
  bool staggers;
  TileMap output_row_in_shared;
  TileMap output_column_in_shared;
};

}  // namespace csl::detail

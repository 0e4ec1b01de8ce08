#pragma once

// Splits the axes of a call into tiles, and finds a tile by its number. The planner calls start()
// and then add() for each axis. A kernel calls first() and advance(). The last tile along an
// axis is shortened to fit.

#include <cstdint>
#include <limits>

#include "csl/engine/tile/tiling.hpp"
#include "engine/tile/tile.hpp"

namespace csl::detail {

/// Where a tile lies in the first `N` operands. An operand may have no memory and stand for an
/// index, such as a coordinate; its `address` is then the index of the tile's first element.
template <int N>
struct TilePlace {
  std::uintptr_t address[N];
  TileCounts counts;
  bool is_overlapped;  ///< Whether the tile overlaps a neighbour on both sides.
};

/// The tiles of a call with `N` operands.
template <int N>
class TileGrid {
 public:
  using Axis = typename Geometry<N>::Axis;

  /// Begins a grid of a single tile with the extents `tile`, at the geometry's addresses.
  void start(const Geometry<N>& geometry, const PerTileAxis& tile) {
    splits_.clear();
    for (int o = 0; o < N; ++o) {
      first_.address[o] = geometry.address[o];
    }
    for (int axis = 0; axis < kTileAxes; ++axis) {
      first_.counts[axis] = u32(tile[axis]);
    }
  }

  /// Adds an axis, slower than those before it, and returns the number of tiles along it.
  /// `tile_axis` says which of the tile's axes it is. It is -1 for any other axis, which has a tile
  /// for each index. `overlap` is 0, or else from sector_overlap().
  std::int64_t add(const Axis& axis, int tile_axis, std::int64_t overlap = 0) {
    const std::int64_t tile = tile_axis < 0 ? 1 : first_.counts[tile_axis];
    const std::int64_t each = tile - overlap;
    const std::int64_t tiles = count_tiles(axis.extent, tile, overlap);
    if (tiles > 1) {
      Split& split = splits_.add(tiles);
      split.tile_axis = tile_axis;
      split.overlapped = overlap > 0 ? u32(tiles - 2) : 0;
      split.last_count = u32(axis.extent - (tiles - 1) * each);
      for (int o = 0; o < N; ++o) {
        split.step[o] = axis.stride[o] * each;
      }
    }
    return tiles;
  }

  /// The number of axes so far that have more than one tile.
  [[nodiscard]] CSL_INLINE int rank() const { return splits_.rank(); }

  /// The alignment of every tile's first element in an operand.
  [[nodiscard]] std::int64_t alignment(int o) const {
    std::int64_t bytes = alignment_of(first_.address[o], kChunkBytes);
    for (int a = 0; a < rank(); ++a) {
      bytes = alignment_of(splits_[a].step[o], bytes);
    }
    return bytes;
  }

  /// The place of tile 0 in the first `Used` operands.
  template <int Used>
  [[nodiscard]] CSL_INLINE TilePlace<Used> first() const {
    TilePlace<Used> place;
    CSL_UNROLL
    for (int o = 0; o < Used; ++o) {
      place.address[o] = first_.address[o];
    }
    place.counts = first_.counts;
    place.is_overlapped = false;
    return place;
  }

  /// Moves `place` on by `number` tiles, counting only over the split axes from `begin` up to
  /// `end`. `place` must be the first tile along those axes.
  template <int Used>
  [[nodiscard]] CSL_INLINE TilePlace<Used> advance(TilePlace<Used> place, std::uint32_t number,
                                                   int begin, int end) const {
    splits_.visit_digits(number, begin, end, [&](const Split& split, std::uint32_t index) {
      CSL_UNROLL
      for (int o = 0; o < Used; ++o) {
        place.address[o] += index * split.step[o];
      }
      place.is_overlapped = place.is_overlapped || index - 1 < split.overlapped;
      if (index + 1 == split.tiles.value()) {
        CSL_UNROLL
        for (int axis = 0; axis < kTileAxes; ++axis) {
          place.counts[axis] = axis == split.tile_axis ? split.last_count : place.counts[axis];
        }
      }
    });
    return place;
  }

 private:
  /// An axis that has more than one tile.
  struct Split {
    FastDivisor tiles;
    int tile_axis;
    std::uint32_t last_count;  ///< The extent of the last tile.
    std::uint32_t overlapped;  ///< Tiles 1 to this one overlap a neighbour on both sides.
    std::int64_t step[N];      ///< From one tile's address to the next, in each operand.
  };

  TilePlace<N> first_;
  SplitAxes<Split> splits_;
};

/// Returns `tiles`, or throws if it is too large: kernels count blocks, and the tiles of one block,
/// in 31 bits.
inline std::uint32_t require_countable(const char* op, std::int64_t tiles) {
  if (tiles > std::numeric_limits<int>::max()) {
    fail(ErrorCode::unsupported, op, "this shape needs ", tiles, " blocks of work; split the call");
  }
  return u32(tiles);
}

}  // namespace csl::detail

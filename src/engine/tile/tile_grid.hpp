#pragma once

// Cuts the axes of a call into tiles, and finds a tile by its number.

#include <cstdint>
#include <limits>

#include "engine/tile/tile.hpp"

namespace csl::detail {

/// Where a tile lies in the first `N` operands. One that only counts has a number for an address.
template <int N>
struct TilePlace {
  std::uintptr_t address[N];
  TileCounts counts;
  bool is_overlapped;  ///< On both sides.
};

template <int N>
class TileGrid {
 public:
  using Axis = typename Geometry<N>::Axis;

  void start(const Geometry<N>& geometry, const PerTileAxis& tile) {
    rank_ = 0;
    for (int o = 0; o < N; ++o) {
      first_.address[o] = geometry.address[o];
    }
    for (int axis = 0; axis < kTileAxes; ++axis) {
      first_.counts[axis] = u32(tile[axis]);
    }
  }

  /// Adds an axis, slower than those before it, and returns the tiles along it. One that is not an
  /// axis of the tile has `tile_axis` -1.
  ///
  /// Where runs are misaligned, tiles may `overlap` by a sector. Each sector is then stored whole
  /// by one of them, which is much faster than in two parts.
  std::int64_t add(const Axis& axis, int tile_axis, std::int64_t overlap = 0) {
    const std::int64_t each = tile_axis < 0 ? 1 : first_.counts[tile_axis] - overlap;
    const std::int64_t tiles = ceil_div(axis.extent - overlap, each);
    if (tiles > 1) {
      Cut& cut = cuts_[rank_++];
      cut.tiles = FastDivisor(u32(lesser<std::int64_t>(tiles, std::numeric_limits<int>::max())));
      cut.tile_axis = tile_axis;
      cut.overlapped = overlap > 0 ? u32(tiles - 2) : 0;
      cut.last_count = u32(axis.extent - (tiles - 1) * each);
      for (int o = 0; o < N; ++o) {
        cut.step[o] = axis.stride[o] * each;
      }
    }
    return tiles;
  }

  [[nodiscard]] CSL_INLINE int rank() const { return rank_; }

  /// The alignment of every tile's first element in an operand.
  [[nodiscard]] std::int64_t alignment(int o) const {
    std::int64_t bytes = alignment_of(first_.address[o], kChunkBytes);
    for (int a = 0; a < rank_; ++a) {
      bytes = alignment_of(cuts_[a].step[o], bytes);
    }
    return bytes;
  }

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

  /// The tile `number` places on from `place`, counting over the cut axes from `begin` to `end`.
  template <int Used>
  [[nodiscard]] CSL_INLINE TilePlace<Used> advance(TilePlace<Used> place, std::uint32_t number,
                                                   int begin, int end) const {
    CSL_NO_UNROLL
    for (int a = begin; a < end; ++a) {
      const Cut& cut = cuts_[a];
      const std::uint32_t index = number % cut.tiles;
      number = number / cut.tiles;
      CSL_UNROLL
      for (int o = 0; o < Used; ++o) {
        place.address[o] += index * cut.step[o];
      }
      place.is_overlapped = place.is_overlapped || index - 1 < cut.overlapped;
      if (index + 1 == cut.tiles.value()) {
        CSL_UNROLL
        for (int axis = 0; axis < kTileAxes; ++axis) {
          place.counts[axis] = axis == cut.tile_axis ? cut.last_count : place.counts[axis];
        }
      }
    }
    return place;
  }

 private:
  struct Cut {
    FastDivisor tiles;
    int tile_axis;
    std::uint32_t last_count;
    std::uint32_t overlapped;  ///< How many tiles are, from the second on.
    std::int64_t step[N];
  };

  TilePlace<N> first_;
  int rank_;
  Cut cuts_[kMaxRank];
};

/// Kernels count blocks, and a block's tiles, in 31 bits.
inline std::uint32_t require_countable(const char* op, std::int64_t tiles) {
  if (tiles > std::numeric_limits<int>::max()) {
    fail(ErrorCode::unsupported, op, "this shape needs ", tiles, " blocks of work; split the call");
  }
  return u32(tiles);
}

}  // namespace csl::detail

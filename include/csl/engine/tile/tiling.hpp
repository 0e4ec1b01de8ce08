#pragma once

// What every engine that stages tiles in shared memory has in common: how a shared tile's strides
// follow the tensor's, how tiles overlap and shrink, and how a block finds its tile. The engines
// differ in how threads share a tile's copy; docs/architecture.md says why.

#include <cstdint>
#include <limits>

#include "csl/device/integer.hpp"
#include "csl/engine/core/tuning.hpp"
#include "csl/values/dims.hpp"

namespace csl::detail {

/// The stride that a shared tile uses for a tensor's `stride`: the least, from `least` up, that
/// equals it modulo a chunk. Aligned chunks of the tensor are then aligned in shared memory too.
constexpr std::int64_t congruent_stride(std::int64_t stride, std::int64_t least) {
  return least + ((stride - least) & (kChunkBytes - 1));
}

/// If the output's runs start inside sectors, neighbouring tiles overlap by at least a sector, and
/// hand each run over on a sector boundary. Two blocks that each write part of a sector cost more
/// than reading a little twice.
///
/// Returns the indices to share along an axis on which a tile has `extent` of them, `stride` bytes
/// apart. Tiles then start a whole number of sectors apart. It returns 0 if the overlap would be
/// too much of a tile.
inline std::int64_t sector_overlap(std::int64_t extent, std::int64_t stride) {
  const std::int64_t granule = kSectorBytes / alignment_of(stride, kSectorBytes);
  const std::int64_t step =
      (extent - ceil_div<std::int64_t>(kSectorBytes, stride)) / granule * granule;
  return extent - step <= tuning::kMostTileOverlap.of(extent) ? extent - step : 0;
}

/// Calls `fits(bytes)` with ever smaller sizes of a tile, down to `least`, until it returns true.
/// Returns whether it did.
template <class Fits>
bool shrink_to_fit(std::int64_t bytes, std::int64_t least, const Fits& fits) {
  for (; bytes >= least; bytes = tuning::kShrinkToFit.of(bytes)) {
    if (fits(bytes)) {
      return true;
    }
  }
  return false;
}

/// The tiles of `tile` indices that cover an axis, if each shares `overlap` with the next.
constexpr std::int64_t count_tiles(std::int64_t extent, std::int64_t tile, std::int64_t overlap) {
  return ceil_div(extent - overlap, tile - overlap);
}

/// The axes of a call that have more than one tile. A tile's number has a digit for each of them,
/// which is the tile's index along that axis. `Axis` has a FastDivisor `tiles`, and whatever else
/// its engine needs to find a tile.
template <class Axis>
class SplitAxes {
 public:
  void clear() { rank_ = 0; }

  /// Adds an axis, slower than those before it, and returns it for the caller to fill in.
  Axis& add(std::int64_t tiles) {
    Axis& axis = axes_[rank_++];
    axis.tiles = FastDivisor(u32(lesser<std::int64_t>(tiles, std::numeric_limits<int>::max())));
    return axis;
  }

  [[nodiscard]] CSL_INLINE int rank() const { return rank_; }
  const Axis& operator[](int a) const { return axes_[a]; }

  /// Calls `visit(axis, index)` for each axis from `begin` up to `end`, with the digits of
  /// `number`.
  template <class Visit>
  CSL_INLINE void visit_digits(std::uint32_t number, int begin, int end, const Visit& visit) const {
    CSL_NO_UNROLL
    for (int a = begin; a < end; ++a) {
      const Axis& axis = axes_[a];
      const std::uint32_t index = number % axis.tiles;
      number = number / axis.tiles;
      visit(axis, index);
    }
  }

 private:
  int rank_;
  Axis axes_[kMaxRank];
};

}  // namespace csl::detail

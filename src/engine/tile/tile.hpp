#pragma once

// The row and window kernels work on a *tile* of four axes at a time. They copy it from a tensor to
// an *image* in shared memory, compute there, and copy the result out. So only the copies know of a
// tensor's layout, and they move aligned chunks however odd its extents are.

#include <array>
#include <cstdint>
#include <string>

#include "csl/engine/core/geometry.hpp"
#include "csl/engine/core/index_map.hpp"

namespace csl::detail {

inline constexpr int kTileAxes = 4;

/// The first image's place in shared memory, after the barrier of TileLoads.
inline constexpr int kTilesBegin = kLineBytes;

using PerTileAxis = std::array<std::int64_t, kTileAxes>;

/// The extents of one tile, which are less than the usual ones at the end of an axis.
using TileCounts = Indices<kTileAxes>;

/// The tiles of one tensor. Strides are in bytes.
struct GlobalTile {
  PerTileAxis extent;
  std::array<bool, kTileAxes> is_whole;  ///< Whether every tile has all of `extent`.
  PerTileAxis stride;
  std::int64_t element_size;
  std::int64_t alignment;  ///< Of every tile's first element.

  /// The axes longer than 1, from the smallest stride to the largest, and then those of stride 0.
  [[nodiscard]] AxisOrder order() const;

  /// The bytes that lie together in memory.
  [[nodiscard]] std::int64_t run_bytes() const;
};

/// Keeps one axis's stride from being a multiple of twice `bytes`, to spread it over the banks.
struct Padding {
  int axis = -1;
  std::int64_t bytes = 0;
};

/// A tile in shared memory. Each run is aligned as it is in the tensor that the image is made for.
struct SharedTile {
  PerTileAxis stride{};
  std::int64_t bytes = 0;

  explicit SharedTile(const GlobalTile& tile, Padding padding = {});
};

/// How threads share the chunks or the elements of a copy. Each takes one item of a run, and then
/// the same item of further runs along level 1.
struct CopyWalk {
  std::uint32_t starts;
  FastDivisor items;  ///< The most in a run.
  FastDivisor runs;   ///< Those along level 1 that are started together.
  std::uint32_t shared_step;
  std::int64_t tensor_step;
};

/// A copy between a tensor and an image. Its *levels* are the tile's axes in the tensor's order,
/// merged where both sides allow. Level 0 is a run.
struct TileCopy {
  struct Level {
    std::int64_t tensor_stride;
    std::uint32_t shared_stride;
    int axis;              ///< The slowest of its axes.
    std::uint32_t merged;  ///< The product of the others' extents.
    FastDivisor extent;
  };

  int levels;
  Level level[kTileAxes];
  std::uint32_t runs;
  std::uint32_t run_bytes;

  bool has_chunks;     ///< Whether runs are contiguous in the tensor, and as long as a chunk.
  bool strides_align;  ///< Whether, besides, they are whole chunks apart there.
  bool strides_agree;  ///< Whether each chunk is one in the image too, if the first is.

  /// A tile that starts in this range may be loaded as the chunks that cover its runs.
  std::uintptr_t first_coverable;
  std::uintptr_t coverable_span;

  bool uses_tma;  ///< Whether the runs are long enough for bulk copies.
  CopyWalk chunks;
  CopyWalk elements;  ///< Those that lie in no whole chunk.

  /// `model` is the tile that `image` was made for.
  void assign(const GlobalTile& tile, const ByteRange& bytes, const GlobalTile& model,
              const SharedTile& image, std::int64_t threads);

  [[nodiscard, gnu::cold]] std::string describe() const;
};

}  // namespace csl::detail

#pragma once

// Hardware sizes, and the constants that were chosen by measurement (docs/performance.md).

#include <cstdint>

namespace csl::detail {

inline constexpr int kChunkBytes = 16;   ///< The widest access of a thread.
inline constexpr int kSectorBytes = 32;  ///< The unit in which L2 is read and written.
inline constexpr int kLineBytes = 128;   ///< A cache line, and one pass over the shared banks.
inline constexpr int kWarpThreads = 32;
inline constexpr int kMaxSharedBytes = 48 * 1024;  ///< What a block gets without opting in.

namespace tuning {

inline constexpr int kBlockThreads = 256;

/// A grid up to this size releases the next kernel at once. In a larger one, the next kernel's
/// waiting blocks would take the place of working ones.
inline constexpr std::int64_t kEarlyReleaseBlocks = 528;

/// Output rows from this length start their packs on a cache line, at the cost of idle threads.
inline constexpr std::int64_t kLongRowBytes = 2048;

/// An input whose runs are shorter than this is read through tiles...
inline constexpr std::int64_t kShortRunBytes = 128;
/// ...unless it is small enough to stay in L1.
inline constexpr std::int64_t kCachedInputBytes = 4096;

#ifndef CSL_TILE_THREADS
#define CSL_TILE_THREADS 128
#endif
inline constexpr int kTileThreads = CSL_TILE_THREADS;
/// Input bytes in a tile: the most, and the least that a small tensor is cut down to.
inline constexpr std::int64_t kMaxTileBytes = 20480;
inline constexpr std::int64_t kMinTileBytes = 2048;
/// Tiles shrink until there are this many.
inline constexpr std::int64_t kWantedTiles = 1024;
/// How much longer output runs are made than input runs, in percent.
inline constexpr std::int64_t kOutputRunPercent = 100;
inline constexpr std::int64_t kHalo = 1;
inline constexpr std::int64_t kGridOrder = 0;
inline constexpr std::int64_t kGroupBytes = 128;

/// Bytes that one thread of a walk moves, when the tensor is large enough to fill the GPU anyway.
inline constexpr std::int64_t kWalkBytes = 64;
inline constexpr std::int64_t kWantedWalkThreads = 262144;
inline constexpr std::int64_t kMinWalkSteps = 4;

/// From this size, a transposed part of a concat or split is worth a tiled launch of its own.
inline constexpr std::int64_t kLonePartBytes = 256 * 1024;

}  // namespace tuning
}  // namespace csl::detail

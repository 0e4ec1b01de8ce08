#pragma once

// Hardware sizes, and the constants that were chosen by measurement (docs/performance.md).

#include <cstdint>

#include "csl/device/integer.hpp"
#include "csl/runtime/device_limits.hpp"

namespace csl::detail {

inline constexpr int kChunkBytes = 16;   ///< The widest access of a thread.
inline constexpr int kSectorBytes = 32;  ///< The unit in which L2 is read and written.
inline constexpr int kDramBytes = 64;    ///< The unit in which DRAM is read.
inline constexpr int kLineBytes = 128;   ///< A cache line, and one pass over the shared banks.
inline constexpr int kWarpThreads = 32;
inline constexpr int kDefaultSharedBytes = 48 * 1024;  ///< What a block gets without opting in.

namespace tuning {

inline constexpr int kBlockThreads = 256;
inline constexpr int kMaxBlockThreads = 512;

/// Tiles and slabs do not opt in to more shared memory, so that an SM holds several blocks.
inline std::int64_t most_tile_bytes(const DeviceLimits& limits) {
  return lesser<std::int64_t>(kDefaultSharedBytes, limits.shared_bytes);
}

/// A call in an irregular layout takes a thread for each element, up to this many in all its
/// operands. With two operands that is just under one wave of threads.
inline std::int64_t few_elements(const DeviceLimits& limits) {
  return limits.resident_threads() * 182 / 100;
}

/// The last blocks of a grid, about a GPU full, let the next kernel start to set up.
inline std::int64_t releasing_blocks(const DeviceLimits& limits) {
  return ceil_div(limits.resident_threads(), 128);
}

/// From this length, what happens at the ends of a row costs little.
inline constexpr std::int64_t kLongRowBytes = 2048;

/// How far ahead kernels prefetch. What several inputs have fetched must stay in L2 until it is
/// read.
inline std::int64_t prefetch_bytes(const DeviceLimits& limits) {
  return lesser<std::int64_t>(2 << 20, limits.l2_bytes / 16);
}

/// The paired kernel reads a pack element by element if it spans no more than this.
inline constexpr std::int64_t kSteppedPackBytes = 32;

/// An input whose runs are shorter than this is read through tiles...
inline constexpr std::int64_t kShortRunBytes = 128;
/// ...unless it is small enough to stay in L1, which a widely broadcast one does more easily.
inline constexpr std::int64_t kCachedInputBytes = 4096;
inline constexpr std::int64_t kCachedBroadcastBytes = 96 << 10;

/// Tiles and slabs shrink, to a point, until there are this many blocks: just under two for each
/// SM, so that rounding does not give some SMs a third.
inline std::int64_t wanted_blocks(const DeviceLimits& limits) {
  return limits.sm_count * 197 / 100;
}
inline constexpr std::int64_t kMinTileBytes = 2048;
/// A tensor of less than kLargeBytesPerSm for each SM takes small tiles, or all its blocks would
/// load at one time and then all store.
inline constexpr std::int64_t kSmallTileBytes = 10240;
inline constexpr std::int64_t kLargeBytesPerSm = 248 << 10;
/// A larger one takes kTileBytes, or kLargeTileBytes if that leaves a run below kGoodRunBytes.
inline constexpr std::int64_t kTileBytes = 20480;
inline constexpr std::int64_t kLargeTileBytes = 32768;
inline constexpr std::int64_t kGoodRunBytes = 512;
/// Packs a thread takes in a tile. It doubles where gathering them dominates.
inline constexpr std::int64_t kTileSteps = 4;
/// Tiles that lie this close in the output, or else in an input, run together.
inline constexpr std::int64_t kNearWriteBytes = 4096;
inline constexpr std::int64_t kNearReadBytes = 2800;
/// Before those, up to kFewTiles that share misaligned input runs of up to kSplitRunBytes.
inline constexpr std::int64_t kFewTiles = 16;
inline constexpr std::int64_t kSplitRunBytes = 512;

inline constexpr std::int64_t kSlabBytes = 4096;
inline constexpr std::int64_t kSlabsPerBlock = 3;
/// More than kFewParts, of a mean width below kNarrowPartBytes, are joined through slabs whatever
/// their elements, in blocks of about kManyPartsBlockBytes.
inline constexpr std::int64_t kFewParts = 8;
inline constexpr std::int64_t kNarrowPartBytes = 96;
inline constexpr std::int64_t kManyPartsBlockBytes = 16384;

/// Bytes that a thread of concat, split or pad moves, for elements of 4 bytes or more...
inline constexpr std::int64_t kWalkBytes = 32;
/// ...if that leaves this many threads for each SM.
inline constexpr std::int64_t kWalkThreadsPerSm = 93;
/// With more parts than this, walks are twice as long, to pay for the search.
inline constexpr std::int64_t kQuicklySearchedParts = 16;

/// Runs of bytes this many times as long as their seams are copied in chunks, not walked.
inline constexpr std::int64_t kRunPerBoundary = 28;

/// Misaligned rows of a gather or scatter are moved in packs from this length.
inline constexpr std::int64_t kPackedRowBytes = 64;

/// From this size, a part of a concat or split that is transposed is worth a launch of its own.
inline constexpr std::int64_t kLoneTransposedBytes = 256 << 10;

// The row and window engines.

/// A small call shrinks its tiles and its threads' shares until a processor has this many of each,
/// but not below these sizes.
inline constexpr std::int64_t kTilesPerSm = 6;
inline constexpr std::int64_t kThreadsPerSm = 512;
inline constexpr std::int64_t kLeastStagedBytes = 1024;
inline constexpr std::int64_t kLeastThreadBytes = 32;

/// The bytes for a tile, up to `usual`, that spread a call of `total` bytes over the GPU.
inline std::int64_t tile_bytes(const DeviceLimits& limits, std::int64_t total, std::int64_t usual) {
  return clamped(total / (limits.sm_count * kTilesPerSm), kLeastStagedBytes, usual);
}

/// The same for a thread.
inline std::int64_t thread_bytes(const DeviceLimits& limits, std::int64_t total,
                                 std::int64_t usual) {
  return clamped(total / (limits.sm_count * kThreadsPerSm), kLeastThreadBytes, usual);
}

/// Shorter runs are copied faster by the threads than by the copy engine.
inline constexpr std::int64_t kTmaRunBytes = 4096;

// Rows in registers.

/// Rows of these sizes are held. So are any that can be, if a processor gets only kBriefBytes.
inline constexpr std::int64_t kLeastRegisterRowBytes = 192;
inline constexpr std::int64_t kMostRegisterRowBytes = 128 << 10;
inline constexpr std::int64_t kBriefBytes = 176 << 10;
inline constexpr std::int64_t kRegisterBlockThreads = 128;
inline constexpr std::int64_t kRegisterSplitThreads = 256;

// Rows in tiles.

/// A tile of whole rows, and a thread's share of it.
inline constexpr std::int64_t kRowTileBytes = 16384;
inline constexpr std::int64_t kThreadBytes = 150;
/// Rows that need a larger tile than kLoneRowBytes are cut into parts for a cluster.
inline constexpr std::int64_t kLoneRowBytes = 49152;
inline constexpr std::int64_t kSplitBytes = 32768;
inline constexpr std::int64_t kLeastSplitBytes = 8192;
inline constexpr std::int64_t kSplitThreadBytes = 240;
/// Rows that are streamed take steps of kStepBytes, in this many blocks. Where there cannot be
/// that many, the tiles of a processor hold this much of its shared memory together.
inline constexpr std::int64_t kStepBytes = 28672;
inline constexpr std::int64_t kRowBlocksPerSm = 12;
inline constexpr std::int64_t kStreamedPercent = 85;
/// A misaligned line is read in packs if it has this many.
inline constexpr std::int64_t kPackedSegmentPacks = 6;
/// Each thread merges up to this many states by itself.
inline constexpr std::int64_t kSerialStates = 4;

/// The row planner's costs, in bytes of a copy: of a run, one that splits sectors as it is read or
/// as it is written, a thread, and for each SM the further launches for scratch memory.
inline constexpr std::int64_t kRunCost = 14;
inline constexpr std::int64_t kSplitReadCost = 42;
inline constexpr std::int64_t kSplitWriteCost = 336;
inline constexpr std::int64_t kThreadCost = 12;
inline constexpr std::int64_t kScratchCostPerSm = 93 << 10;
/// A cluster takes this much longer, and twice as long if a block is sent kCostlyStates.
inline constexpr std::int64_t kClusterPercent = 8;
inline constexpr std::int64_t kCostlyStates = 4096;

// Windows.

/// A tile is half as large again as kWindowTileBytes if that saves this much.
inline constexpr std::int64_t kWindowTileBytes = 37000;
inline constexpr std::int64_t kLargerTilePercent = 8;
inline constexpr std::int64_t kWindowThreadBytes = 352;
/// The cost in bytes of a run, and of a misaligned one of the output.
inline constexpr std::int64_t kWindowRunCost = 80;
inline constexpr std::int64_t kSplitWindowRunCost = 600;
/// A column's set-up costs this much of one of its outputs.
inline constexpr std::int64_t kColumnPercent = 50;

}  // namespace tuning
}  // namespace csl::detail

#pragma once

// Hardware sizes, and the constants that were chosen by measurement (docs/performance.md), grouped
// by the engine that uses them. A run is a sequence of elements that lie one stride apart.

#include <cstdint>

#include "csl/device/integer.hpp"
#include "csl/runtime/device_limits.hpp"

namespace csl::detail {

inline constexpr int kChunkBytes = 16;   ///< The widest access of a thread.
inline constexpr int kSectorBytes = 32;  ///< The unit in which L2 is read and written.
inline constexpr int kDramBytes = 64;    ///< The unit in which DRAM is read.
inline constexpr int kLineBytes = 128;   ///< A cache line, and all 32 shared memory banks.
inline constexpr int kWarpThreads = 32;
inline constexpr int kDefaultSharedBytes = 48 * 1024;  ///< What a block gets without opting in.

namespace tuning {

/// A tuned ratio, to apply to whole numbers.
struct Ratio {
  std::int64_t numerator;
  std::int64_t denominator;

  /// This ratio of `value`, rounded down.
  [[nodiscard]] constexpr std::int64_t of(std::int64_t value) const {
    return value * numerator / denominator;
  }
};

// ---- All engines --------------------------------------------------------------------------------

/// The usual number of threads in a block, and the most.
inline constexpr int kBlockThreads = 256;
inline constexpr int kMaxBlockThreads = 512;

/// How many blocks at the end of a grid let the next kernel start to set up (programmatic dependent
/// launch). It is about as many as fill the GPU once.
inline std::int64_t releasing_blocks(const DeviceLimits& limits) {
  return ceil_div(limits.resident_threads(), 128);
}

/// The size of a small call, in elements of all its operands together. A small elementwise call
/// that has an irregular layout, or is a chain, gets a thread for each element (the tiny kernel).
/// With two operands that is just under one wave of threads. A window op with at most half this
/// many outputs likewise gets a thread for each, unless it can work in packs.
inline std::int64_t few_elements(const DeviceLimits& limits) {
  return limits.resident_threads() * 182 / 100;
}

/// From this length, the partial sectors and cache lines at the ends of a row or run cost little.
inline constexpr std::int64_t kLongRowBytes = 2048;

/// The most shared memory for a block of the tiled or the slab kernel. They do not opt in to more
/// than the default, so that an SM can run several blocks at once.
inline std::int64_t most_tile_bytes(const DeviceLimits& limits) {
  return lesser<std::int64_t>(kDefaultSharedBytes, limits.shared_bytes);
}

/// Gaps and padding make a shared tile larger than its elements, by an amount that is known only
/// once it is laid out. If it then does not fit, a planner tries again with this much of the size.
inline constexpr Ratio kShrinkToFit{3, 4};

/// The tiled and slab kernels give each block less work, down to a minimum, until the grid has this
/// many blocks. It is just under two for each SM, so that rounding does not give some SMs a third.
inline std::int64_t wanted_blocks(const DeviceLimits& limits) {
  return limits.sm_count * 197 / 100;
}

// ---- Elementwise engine: the choice of kernel, and prefetching ----------------------------------

/// How far ahead of its accesses a kernel prefetches into L2. It is a small fraction of L2, because
/// what has been prefetched for several inputs must stay there until it is read.
inline std::int64_t prefetch_bytes(const DeviceLimits& limits) {
  return lesser<std::int64_t>(2 << 20, limits.l2_bytes / 16);
}

/// An input whose gaps are no more than this much of its span is prefetched as if it had none.
inline constexpr Ratio kNegligibleGaps{1, 32};

/// The paired kernel takes an input that is not contiguous, and reads its packs element by element,
/// if one pack spans no more than this.
inline constexpr std::int64_t kSteppedPackBytes = 32;

/// An input whose contiguous runs are shorter than this is read through shared tiles, unless it is
/// small enough to stay in L1.
inline constexpr std::int64_t kShortRunBytes = 128;

/// An input is widely broadcast if each of its elements is read at least this many times.
inline constexpr std::int64_t kWideBroadcastRepeats = 32;

/// An input that spans no more than kCachedInputBytes counts as staying in L1. A widely broadcast
/// one stays there more easily, and may span kCachedBroadcastBytes.
inline constexpr std::int64_t kCachedInputBytes = 4096;
inline constexpr std::int64_t kCachedBroadcastBytes = 96 << 10;

// ---- Elementwise engine: the tiled kernel -------------------------------------------------------

/// A tensor of less than kLargeBytesPerSm for each SM is divided among wanted_blocks(), in tiles of
/// kMinTileBytes to kSmallTileBytes. With larger tiles, all its blocks would load at one time and
/// then all store.
inline constexpr std::int64_t kMinTileBytes = 2048;
inline constexpr std::int64_t kSmallTileBytes = 10240;
inline constexpr std::int64_t kLargeBytesPerSm = 248 << 10;

/// A larger tensor takes tiles of kTileBytes. It takes kLargeTileBytes if the smaller tile would
/// leave a run shorter than kGoodRunBytes, or if gathering packs from shared memory dominates.
inline constexpr std::int64_t kTileBytes = 20480;
inline constexpr std::int64_t kLargeTileBytes = 32768;

/// The length from which a tile's runs in global memory count as long enough.
inline constexpr std::int64_t kGoodRunBytes = 512;

/// A tile may grow to this much of its wanted size, so that it divides its axes evenly.
inline constexpr Ratio kTileOvershoot{5, 4};

/// A tile of n elements that misses its wanted size by d counts as slower by d / n divided by this.
inline constexpr std::int64_t kTileMisfitDivisor = 16;

/// A short run of the output that spans several axes and ends inside sectors counts as this much of
/// its length, so that it is lengthened first.
inline constexpr Ratio kCostlyRunWeight{1, 4};

/// Tiles overlap by a sector, to keep their stores whole, only if that is at most this much of one.
inline constexpr Ratio kMostTileOverlap{1, 4};

/// Gathering packs from shared memory dominates if it takes more than this many loads for each byte
/// that the kernel moves in global memory.
inline constexpr Ratio kGatherLoadsPerByte{3, 10};

/// How many packs of a tile a thread should handle, which sets the size of the block. The planner
/// doubles it where gathering dominates.
inline constexpr std::int64_t kTileSteps = 4;

/// The fewest threads that a block aims for. If its walks come to at most kMostExtraThreads of what
/// it aims for, it takes a thread for each: a second pass would keep most threads idle.
inline constexpr std::int64_t kLeastTileThreads = 128;
inline constexpr Ratio kMostExtraThreads{3, 2};

/// Packs of more than kFewLanes lanes take more registers, and more shared loads that could
/// conflict in a bank. So they get blocks of at most kBlockThreads, and neighbouring threads take
/// groups of kGroupPacks packs from a row, where others take twice as many.
inline constexpr int kFewLanes = 4;
inline constexpr std::int64_t kGroupPacks = 8;

/// A row is padded to whole groups of packs if that makes it at most this long.
inline constexpr Ratio kMostGroupPadding{9, 8};

/// Working out where a walk over a tile starts costs about as much as this many of its steps.
inline constexpr std::int64_t kWalkStartCost = 3;

/// These order the axes of the grid, so that blocks which run together cover whole DRAM pages.
/// First come the axes along which neighbouring tiles lie less than kNearWriteBytes apart in the
/// output, and then those along which they lie less than kNearReadBytes apart in an input.
inline constexpr std::int64_t kNearWriteBytes = 4096;
inline constexpr std::int64_t kNearReadBytes = 2800;

/// An axis comes even before those if it has at most kFewTiles tiles, which divide an input into
/// runs of at most kUnalignedRunBytes that are not aligned to kDramBytes. Neighbouring tiles then
/// share DRAM units, and each would fetch them again unless they ran together.
inline constexpr std::int64_t kFewTiles = 16;
inline constexpr std::int64_t kUnalignedRunBytes = 512;

// ---- Movement engine: concat, split and pad -----------------------------------------------------

/// The preferred size of a slab, which is a group of whole rows of the joined tensor that the slab
/// kernel reorders in shared memory.
inline constexpr std::int64_t kSlabBytes = 4096;

/// The most slabs that a block takes when the parts are few or wide. It is one more for 1-byte
/// elements.
inline constexpr std::int64_t kSlabsPerBlock = 3;

/// A concat or split of more than kFewParts parts, whose mean width is below kNarrowPartBytes, may
/// use slabs even with elements of 4 or 8 bytes. A block then takes up to about
/// kManyPartsBlockBytes of slabs.
inline constexpr std::int64_t kFewParts = 8;
inline constexpr std::int64_t kNarrowPartBytes = 96;
inline constexpr std::int64_t kManyPartsBlockBytes = 16384;

/// In the concat, split and pad kernels, a thread walks along an axis and moves a word at each
/// step. It moves up to this many bytes, for elements of 4 bytes or more. For smaller elements it
/// takes up to kWalkBytes / element size steps.
inline constexpr std::int64_t kWalkBytes = 32;

/// A step of a walk writes whole cache lines. From this many bytes in one index of the axis, whole
/// sectors are enough.
inline constexpr std::int64_t kLongIndexBytes = 512;

/// An axis along which no walk ever has to locate its element again counts as this many times as
/// long as it is.
inline constexpr std::int64_t kUnbrokenWalkWeight = 8;

/// Walks are shortened until the grid has this many threads for each SM.
inline constexpr std::int64_t kWalkThreadsPerSm = 93;

/// With more parts than this, walks are up to twice as long, to pay for each thread's search for
/// its part.
inline constexpr std::int64_t kQuicklySearchedParts = 16;

/// Runs of 1-byte elements go to the runs kernel, which copies whole chunks, if they are this many
/// times as long as the bytes around a segment boundary, which it copies one by one. Runs of 2-byte
/// elements must be twice as long as that. Shorter runs are walked.
inline constexpr std::int64_t kRunPerBoundary = 28;

/// From this size, a transposed part of a concat or split is worth a launch of its own.
inline constexpr std::int64_t kLoneTransposedBytes = 256 << 10;

// ---- Indexing engine: gather and scatter --------------------------------------------------------

/// Misaligned rows of at least this length are moved in packs.
inline constexpr std::int64_t kPackedRowBytes = 64;

// ---- Row and window engines: shared by both -----------------------------------------------------

/// A small call shrinks its tiles until each SM has kTilesPerSm of them, but not below
/// kLeastStagedBytes.
inline constexpr std::int64_t kTilesPerSm = 6;
inline constexpr std::int64_t kLeastStagedBytes = 1024;

/// It also shrinks each thread's share until each SM has kThreadsPerSm threads, but not below
/// kLeastThreadBytes.
inline constexpr std::int64_t kThreadsPerSm = 512;
inline constexpr std::int64_t kLeastThreadBytes = 32;

/// The size of a tile, up to `usual`, that spreads a call of `total` bytes over the GPU.
inline std::int64_t tile_bytes(const DeviceLimits& limits, std::int64_t total, std::int64_t usual) {
  return clamped(total / (limits.sm_count * kTilesPerSm), kLeastStagedBytes, usual);
}

/// The size of a thread's share, up to `usual`, that spreads a call of `total` bytes over the GPU.
inline std::int64_t thread_bytes(const DeviceLimits& limits, std::int64_t total,
                                 std::int64_t usual) {
  return clamped(total / (limits.sm_count * kThreadsPerSm), kLeastThreadBytes, usual);
}

/// Runs of at least this length may be copied by TMA. The threads copy shorter ones faster.
inline constexpr std::int64_t kTmaRunBytes = 4096;

// ---- Row engine: rows in registers --------------------------------------------------------------

/// A large call keeps its rows in registers only if their length is in this range.
inline constexpr std::int64_t kLeastRegisterRowBytes = 192;
inline constexpr std::int64_t kMostRegisterRowBytes = 128 << 10;

/// A call of at most this many bytes for each SM keeps its rows in registers whenever it can.
inline constexpr std::int64_t kBriefBytes = 176 << 10;

/// A block takes as many short rows as fit in this many threads.
inline constexpr std::int64_t kRegisterBlockThreads = 128;

/// A row that is too long for one block is split over a cluster, in blocks of about this many
/// threads.
inline constexpr std::int64_t kRegisterSplitThreads = 256;

// ---- Row engine: rows in shared tiles -----------------------------------------------------------

/// The usual size of a tile of whole rows, and of a thread's share of it.
inline constexpr std::int64_t kRowTileBytes = 16384;
inline constexpr std::int64_t kThreadBytes = 150;

/// Rows that need a tile larger than kLoneRowBytes are split over the blocks of a cluster, with
/// about kSplitBytes in each split. A small call takes smaller splits, down to kLeastSplitBytes,
/// and splits any rows that need more than two of those.
inline constexpr std::int64_t kLoneRowBytes = 49152;
inline constexpr std::int64_t kSplitBytes = 32768;
inline constexpr std::int64_t kLeastSplitBytes = 8192;

/// A thread's share, in place of kThreadBytes, if a row spans several tiles, the tile is more than
/// twice the usual size, or the elements have 8 bytes.
inline constexpr std::int64_t kSplitThreadBytes = 240;

/// Rows are streamed if a block takes several tiles of them in turn, one at each step. Such a tile
/// has about kStepBytes, and the rows are split so that the grid has kRowBlocksPerSm blocks for
/// each SM.
inline constexpr std::int64_t kStepBytes = 28672;
inline constexpr std::int64_t kRowBlocksPerSm = 12;

/// If streamed rows are split and the blocks are few, their tiles grow until the blocks of one SM
/// together fill this percentage of its shared memory.
inline constexpr std::int64_t kStreamedPercent = 85;

/// A misaligned segment of a row is read in packs if it is at least this many chunks long.
inline constexpr std::int64_t kPackedSegmentPacks = 6;

/// When the warps or blocks that share a row have at most this many partial states, each thread
/// combines all of them by itself. With more, several threads share that work.
inline constexpr std::int64_t kSerialStates = 4;

// ---- Row engine: the cost model by which row_cost.cpp compares tilings --------------------------

/// The overhead of each run of a tile in global memory, as the number of bytes that a copy moves in
/// the same time. kRunCost is for a run of whole sectors. The others are for a run that shares
/// sectors with its neighbours, when it is read and when it is written.
inline constexpr std::int64_t kRunCost = 14;
inline constexpr std::int64_t kUnalignedReadCost = 42;
inline constexpr std::int64_t kUnalignedWriteCost = 336;

/// The set-up of one thread, in the same unit.
inline constexpr std::int64_t kThreadCost = 12;

/// The further launches that a tiling needs if it uses scratch memory, in the same unit, for each
/// SM.
inline constexpr std::int64_t kScratchCostPerSm = 93 << 10;

/// Splitting rows over a cluster adds kClusterPercent to the time. The exchange of states adds
/// more, in proportion to their number: another 100% if a block is sent kCostlyStates of them.
inline constexpr std::int64_t kClusterPercent = 8;
inline constexpr std::int64_t kCostlyStates = 4096;

// ---- Window engine: pooling and resizing --------------------------------------------------------

/// The usual size of a tile, and the limit. A tile of kLargerWindowTile times the usual size is
/// taken if the usual one is estimated to cost over kLargerTilePercent more.
inline constexpr std::int64_t kWindowTileBytes = 37000;
inline constexpr std::int64_t kMostWindowTileBytes = 3 * kWindowTileBytes;
inline constexpr Ratio kLargerWindowTile{3, 2};
inline constexpr std::int64_t kLargerTilePercent = 8;

/// A tile may grow to this much of the size that it was given, so that it divides its axes evenly.
inline constexpr Ratio kWindowTileOvershoot{9, 8};

/// A tile that needs all but this much of the input's x or y axis stages the whole axis, which
/// gives its copy longer runs.
inline constexpr Ratio kSpareStagedInputs{1, 16};

/// If windows read only one input in this many, or fewer, they read them from global memory.
inline constexpr std::int64_t kSparseWindows = 8;

/// A thread's usual share of a tile.
inline constexpr std::int64_t kWindowThreadBytes = 352;

/// The overhead of each run of a tile in global memory, as a number of bytes of traffic. The second
/// is for a run of a misaligned output.
inline constexpr std::int64_t kWindowRunCost = 80;
inline constexpr std::int64_t kUnalignedWindowRunCost = 600;

/// A thread walks down a column of outputs. Setting up a column costs this percentage of computing
/// one of its outputs.
inline constexpr std::int64_t kColumnPercent = 50;

// ---- Row chains ---------------------------------------------------------------------------------

/// The warps of a block whose thread groups each lie within a warp.
inline constexpr int kChainWarps = 4;

/// A block may take new rows in several turns. From the second on, their loads overlap the work on
/// the rows before, and weights are already in shared memory. It pays in a call of at least this
/// many threads for each SM.
inline constexpr int kChainLeastThreads = 1536;

/// About how many threads an SM has registers for.
inline constexpr int kChainResidentThreads = 768;

/// The blocks that start at once take this share of all turns. A larger share is a little quicker
/// if they really are all resident, and much slower if not.
inline constexpr Ratio kChainFirstShare{7, 10};

/// The other blocks take one turn, or two in a call of this many waves.
inline constexpr int kChainWavesForTwoTurns = 12;

/// For each SM, the warps that a lone reduction across the lanes is spread over.
inline constexpr int kChainReducingWarps = 32;

/// For rows that lie across the lanes, the fewest neighbouring packs that a warp loads together.
inline constexpr int kChainColumns = 8;

/// Rows made of runs that are shorter than this, and lie side by side, are read across the lanes.
inline constexpr int kLongChainRun = 128;

/// A chain with no row steps halves its thread groups, down to this size, while the last segment of
/// a row would raise the number of threads by more than this ratio.
inline constexpr int kLeastSplitThreads = 8;
inline constexpr Ratio kMostSplitWaste{17, 16};

}  // namespace tuning
}  // namespace csl::detail

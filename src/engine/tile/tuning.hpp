#pragma once

// The row and window planners' constants, chosen by measurement (docs/performance.md).

#include <algorithm>
#include <cstdint>

#include "csl/runtime/device_limits.hpp"

namespace csl::detail::tuning {

/// A small call shrinks its boxes and its threads' shares until a processor has this many of each,
/// but not below these sizes.
inline constexpr std::int64_t kBoxesPerSm = 6;
inline constexpr std::int64_t kThreadsPerSm = 512;
inline constexpr std::int64_t kLeastBoxBytes = 1024;
inline constexpr std::int64_t kLeastThreadBytes = 32;

/// The bytes for a box, up to `usual`, that spread a call of `total` bytes over the GPU.
inline std::int64_t box_bytes(const DeviceLimits& limits, std::int64_t total, std::int64_t usual) {
  return std::clamp(total / (limits.sm_count * kBoxesPerSm), kLeastBoxBytes, usual);
}

/// The same for a thread.
inline std::int64_t thread_bytes(const DeviceLimits& limits, std::int64_t total,
                                 std::int64_t usual) {
  return std::clamp(total / (limits.sm_count * kThreadsPerSm), kLeastThreadBytes, usual);
}

/// Shorter runs are copied faster by the threads than by the copy engine.
inline constexpr std::int64_t kBulkRunBytes = 4096;

// Rows in registers.

/// Rows of these sizes are held. So are any that can be, if a processor gets only kBriefBytes.
inline constexpr std::int64_t kLeastHeldBytes = 192;
inline constexpr std::int64_t kMostHeldBytes = 128 << 10;
inline constexpr std::int64_t kBriefBytes = 176 << 10;
inline constexpr std::int64_t kHeldBlockThreads = 128;
inline constexpr std::int64_t kHeldPartThreads = 256;

// Rows in boxes.

/// A box of whole rows, and a thread's share of it.
inline constexpr std::int64_t kBoxBytes = 16384;
inline constexpr std::int64_t kThreadBytes = 150;
/// Rows that need a larger box than kLoneRowBytes are cut into parts for a cluster.
inline constexpr std::int64_t kLoneRowBytes = 49152;
inline constexpr std::int64_t kPartBytes = 32768;
inline constexpr std::int64_t kLeastPartBytes = 8192;
inline constexpr std::int64_t kPartThreadBytes = 240;
/// Rows that are streamed take steps of kStepBytes, in this many blocks. Where there cannot be
/// that many, the boxes of a processor hold this much of its shared memory together.
inline constexpr std::int64_t kStepBytes = 28672;
inline constexpr std::int64_t kRowBlocksPerSm = 12;
inline constexpr std::int64_t kStreamedPercent = 85;
/// A misaligned line is read in packs if it has this many.
inline constexpr std::int64_t kPackedLinePacks = 6;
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

/// A box is half as large again as kWindowBoxBytes if that saves this much.
inline constexpr std::int64_t kWindowBoxBytes = 37000;
inline constexpr std::int64_t kLargerBoxPercent = 8;
inline constexpr std::int64_t kWindowThreadBytes = 352;
/// The cost in bytes of a run, and of a misaligned one of the output.
inline constexpr std::int64_t kWindowRunCost = 80;
inline constexpr std::int64_t kSplitWindowRunCost = 600;
/// A column's set-up costs this much of one of its outputs.
inline constexpr std::int64_t kColumnPercent = 50;

}  // namespace csl::detail::tuning

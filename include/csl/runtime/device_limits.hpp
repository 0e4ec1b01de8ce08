#pragma once

#include <cstdint>

namespace csl {

/// All that the planners know of a GPU, or of the part of one that a green context has.
struct DeviceLimits {
  /// Planners need this much shared memory for their smallest blocks.
  static constexpr std::int64_t kLeastSharedBytes = 2048;

  std::int64_t sm_count;
  std::int64_t threads_per_sm;
  std::int64_t shared_bytes;    ///< The most shared memory that one block can opt in to.
  std::int64_t cluster_blocks;  ///< The largest thread block cluster; 1 without clusters.
  std::int64_t l2_bytes;

  /// How many threads can be resident at once.
  [[nodiscard]] std::int64_t resident_threads() const { return sm_count * threads_per_sm; }
};

namespace detail {

/// In blocks. A kernel must opt in to clusters larger than kMaxPortableCluster, and no GPU has
/// clusters larger than kMaxCluster.
inline constexpr int kMaxPortableCluster = 8;
inline constexpr int kMaxCluster = 16;

/// A DryRun plans for an H200 unless it is given other limits.
inline constexpr DeviceLimits kDryRunLimits{132, 2048, 227 << 10, 16, 60 << 20};

/// csl::host plans for a small GPU. That has no clusters, because the host runs the blocks of a
/// cluster as nested calls on its stack.
inline constexpr DeviceLimits kHostLimits{8, 2048, 48 << 10, 1, 2 << 20};

}  // namespace detail
}  // namespace csl

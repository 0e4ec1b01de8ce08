#pragma once

#include <algorithm>
#include <cstdint>

#include "box_tuning.hpp"

namespace csl::detail {

/// What a GPU, with the code that it runs, offers the blocks of a kernel.
struct Room {
  std::int64_t shared_bytes;
  std::int64_t cluster;  ///< The most blocks that can read each other's shared memory.
  std::int64_t processors;

  /// The bytes for a box, up to `usual`, that spread a call of `total` over the GPU.
  [[nodiscard]] std::int64_t box_bytes(std::int64_t total, std::int64_t usual) const {
    return std::clamp(total / (processors * tuning::kBoxesPerProcessor), tuning::kLeastBoxBytes,
                      usual);
  }

  /// The same for a thread.
  [[nodiscard]] std::int64_t thread_bytes(std::int64_t total, std::int64_t usual) const {
    return std::clamp(total / (processors * tuning::kThreadsPerProcessor),
                      tuning::kLeastThreadBytes, usual);
  }
};

}  // namespace csl::detail

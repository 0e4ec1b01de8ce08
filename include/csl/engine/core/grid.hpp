#pragma once

#include <cstdint>

namespace csl::detail {

/// The size of a launch.
struct Grid {
  std::uint32_t blocks;
  std::uint32_t threads;
  std::uint32_t shared_bytes = 0;
  std::uint32_t cluster = 1;  ///< Blocks that can read each other's shared memory; from sm_90.
};

}  // namespace csl::detail

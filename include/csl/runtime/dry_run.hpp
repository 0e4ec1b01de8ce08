#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "csl/values/error.hpp"

namespace csl {

/// The kernels that carry every op. docs/architecture.md says when each is chosen.
enum class Kernel : std::uint8_t {
  flat,
  strided,
  tiled,
  scalar,
  concat,
  split,
  slab,
  pad,
  runs,
  paired,
  channels,
  tiny,
  gather,
  scatter,
  register_rows,
  short_rows,
  rows,
  windows,
  row_chain
};

inline std::string to_string(Kernel kernel) {
  constexpr const char* kNames[] = {"flat",       "strided", "tiled",   "scalar",   "concat",
                                    "split",      "slab",    "pad",     "runs",     "paired",
                                    "channels",   "tiny",    "gather",  "scatter",  "register_rows",
                                    "short_rows", "rows",    "windows", "row_chain"};
  return kNames[static_cast<int>(kernel)];
}

/// One kernel launch that a call would make.
struct Launch {
  Kernel kernel;
  std::uint32_t blocks;
  std::string detail;              ///< How the kernel accesses memory, for people to read.
  std::uint32_t shared_bytes = 0;  ///< For each block.
  std::uint32_t cluster_blocks = 1;
};

/// An executor that checks and plans a call but runs nothing, to show what the call would do. It
/// needs no GPU and never follows a pointer.
struct DryRun {
  std::vector<Launch> launches;
};

/// A line per launch.
inline std::string to_string(const DryRun& run) {
  std::string lines;
  for (const Launch& launch : run.launches) {
    lines += detail::text(launch.kernel, ", ", launch.blocks, " blocks: ", launch.detail, "\n");
  }
  return lines;
}

}  // namespace csl

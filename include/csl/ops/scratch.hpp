#pragma once

#include <cstdint>

namespace csl {

/// Softmax, the norms and the reductions take optional `scratch`: a contiguous tensor of any dtype
/// and size in the executor's memory, which they may overwrite. It lets the whole GPU share a few
/// very long rows. Calls on one stream may share it. More than this many bytes gain nothing.
inline constexpr std::int64_t kScratchBytes = std::int64_t{4} << 20;

}  // namespace csl

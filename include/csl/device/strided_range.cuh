#pragma once

#include <cstdint>

#include "csl/values/macros.hpp"

namespace csl {

/// The indices first, first + step, ... that are below `end`, for a range-based for loop.
template <class Index>
class StridedRange {
 public:
  struct Iterator {
    Index index;
    Index step;

    CSL_INLINE Index operator*() const { return index; }
    CSL_INLINE void operator++() { index += step; }
    CSL_INLINE bool operator!=(Index end) const { return index < end; }
  };

  CSL_INLINE StridedRange(Index first, Index end, Index step) : first_{first, step}, end_(end) {}

  [[nodiscard]] CSL_INLINE Iterator begin() const { return first_; }
  [[nodiscard]] CSL_INLINE Index end() const { return end_; }

 private:
  Iterator first_;
  Index end_;
};

/// The calling thread's share of the indices below `count`, in a grid along x.
__device__ inline StridedRange<std::int64_t> grid_stride(std::int64_t count) {
  const std::int64_t threads = blockDim.x;
  return {blockIdx.x * threads + threadIdx.x, count, gridDim.x * threads};
}

}  // namespace csl

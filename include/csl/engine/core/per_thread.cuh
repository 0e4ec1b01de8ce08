#pragma once

#include <cstdint>

#include "csl/engine/core/tuning.hpp"

namespace csl::detail {

/// A variable of each thread that Block::as_threads() runs. On the GPU it is a single value. The
/// host runs all of a block's threads in turn, so there it is an array.
template <class Value>
class PerThread {
 public:
  CSL_INLINE Value& operator[](std::uint32_t thread) { return values_[thread % kCount]; }
  CSL_INLINE const Value& operator[](std::uint32_t thread) const {
    return values_[thread % kCount];
  }

 private:
#ifdef __CUDA_ARCH__
  static constexpr std::uint32_t kCount = 1;
#else
  static constexpr std::uint32_t kCount = tuning::kMaxBlockThreads;
#endif

  Value values_[kCount];
};

}  // namespace csl::detail

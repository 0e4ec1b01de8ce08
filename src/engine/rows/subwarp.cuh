#pragma once

#include <cmath>
#include <cstdint>
#include <type_traits>

#include "csl/values/macros.hpp"

namespace csl::detail {

/// Collective operations on subwarps of `Threads` neighbouring threads, a power of two. All threads
/// of the warp must call them together, and all threads of a subwarp get the same bits.
template <int Threads>
struct Subwarp {
  template <class Real>
  static __device__ __forceinline__ Real sum(Real value) {
    return butterfly(value, [](Real a, Real b) { return a + b; });
  }

  template <class Real>
  static __device__ __forceinline__ Real most(Real value) {
    return butterfly(value, [](Real a, Real b) { return std::fmax(a, b); });
  }

  /// A vote over the whole warp, so that all its subwarps take a branch together.
  static __device__ __forceinline__ bool any_in_warp(bool condition) {
    return __any_sync(~0U, condition ? 1 : 0) != 0;
  }

  /// The `value` of the subwarp's first thread for which `has` is true.
  template <class Real>
  static __device__ __forceinline__ Real first(bool has, Real value) {
    return __shfl_sync(~0U, value, find(has), Threads);
  }

  /// Whether this is the subwarp's first thread for which `has` is true.
  static __device__ __forceinline__ bool is_first(bool has) {
    return find(has) == static_cast<int>(threadIdx.x % Threads);
  }

 private:
  static __device__ __forceinline__ int find(bool has) {
    const unsigned subwarp_begin = threadIdx.x % 32 / Threads * Threads;
    return __ffs(static_cast<int>(__ballot_sync(~0U, has ? 1 : 0) >> subwarp_begin)) - 1;
  }

  template <class Real, class Commutative>
  static __device__ __forceinline__ Real butterfly(Real value, const Commutative& combine) {
    CSL_UNROLL
    for (int distance = Threads / 2; distance > 0; distance /= 2) {
      value = combine(value, __shfl_xor_sync(~0U, value, distance));
    }
    return value;
  }
};

/// Whether a state has `warp_reduce(subwarp)`. That rescales each thread's state once and then only
/// adds, whereas combine() would rescale at every step.
template <class State, class = void>
inline constexpr bool kHasWarpReduce = false;

template <class State>
inline constexpr bool
    kHasWarpReduce<State, std::void_t<decltype(&State::template warp_reduce<Subwarp<2>>)>> = true;

}  // namespace csl::detail

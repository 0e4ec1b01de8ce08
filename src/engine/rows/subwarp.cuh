#pragma once

#include <cmath>
#include <cstdint>
#include <type_traits>

#include "csl/values/macros.hpp"

namespace csl::detail {

/// Neighbouring lanes of a warp. Every lane calls these, and all in a group get the same bits.
template <int Lanes>
struct Subwarp {
  template <class Real>
  static __device__ __forceinline__ Real sum(Real value) {
    return butterfly(value, [](Real a, Real b) { return a + b; });
  }

  template <class Real>
  static __device__ __forceinline__ Real most(Real value) {
    return butterfly(value, [](Real a, Real b) { return std::fmax(a, b); });
  }

  /// Over all the groups of the warp, so that they take a branch together.
  static __device__ __forceinline__ bool any_in_warp(bool condition) {
    return __any_sync(~0U, condition ? 1 : 0) != 0;
  }

  /// The value of the first lane that `has` one.
  template <class Real>
  static __device__ __forceinline__ Real first(bool has, Real value) {
    return __shfl_sync(~0U, value, find(has), Lanes);
  }

  /// Whether this is the first lane that `has` something.
  static __device__ __forceinline__ bool leads(bool has) {
    return find(has) == static_cast<int>(threadIdx.x % Lanes);
  }

 private:
  static __device__ __forceinline__ int find(bool has) {
    const unsigned group_begin = threadIdx.x % 32 / Lanes * Lanes;
    return __ffs(static_cast<int>(__ballot_sync(~0U, has ? 1 : 0) >> group_begin)) - 1;
  }

  template <class Real, class Commutative>
  static __device__ __forceinline__ Real butterfly(Real value, const Commutative& combine) {
    CSL_UNROLL
    for (int distance = Lanes / 2; distance > 0; distance /= 2) {
      value = combine(value, __shfl_xor_sync(~0U, value, distance));
    }
    return value;
  }
};

/// Whether a state has `warp_reduce(group)`, which rescales each lane's state once and then only
/// adds, where combine() would rescale at every step.
template <class State, class = void>
inline constexpr bool kHasWarpReduce = false;

template <class State>
inline constexpr bool
    kHasWarpReduce<State, std::void_t<decltype(&State::template warp_reduce<Subwarp<2>>)>> = true;

}  // namespace csl::detail

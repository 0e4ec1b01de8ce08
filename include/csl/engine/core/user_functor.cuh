#pragma once

// A user's functor is compiled only for where it may run.

#include <type_traits>

#include "csl/engine/core/target.cuh"

namespace csl::detail {

/// Where a call may run, going by the type of the executor that it was given.
template <class Where>
constexpr Backends backends_of() {
  if (std::is_same_v<std::decay_t<Where>, Host>) {
    return Backends::host;
  }
  return std::is_same_v<std::decay_t<Where>, Executor> ? Backends::both : Backends::gpu;
}

/// Lets the kernel bodies, which are __host__ __device__ code, call a host-only functor.
template <class Functor>
struct OnHost {
  Functor functor;

#ifdef __NVCC__
#pragma nv_exec_check_disable
#endif
  template <class... In>
  CSL_HOST_DEVICE auto operator()(In... inputs) const {
    return functor(inputs...);
  }
};

template <Backends kBackends, class Functor>
using CallableOn = std::conditional_t<kBackends == Backends::host, OnHost<Functor>, Functor>;

}  // namespace csl::detail

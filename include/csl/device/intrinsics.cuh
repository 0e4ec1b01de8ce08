#pragma once

// GPU features that the kernels use, each with what stands in for it on older GPUs and the host.

#include "csl/device/bits.cuh"

namespace csl::detail {

/// Whether `condition` holds in every thread that runs in step with this one. Choosing a path by it
/// keeps a warp from running two; both paths must be right for a thread whose condition holds.
CSL_INLINE bool whole_warp(bool condition) {
#ifdef __CUDA_ARCH__
  return __all_sync(__activemask(), condition) != 0;
#else
  return condition;
#endif
}

/// Tells the compiler where a pointer that was computed as a number leads.
template <class T>
CSL_INLINE T* in_global_memory(T* pointer) {
#ifdef __CUDA_ARCH__
  __builtin_assume(__isGlobal(pointer) != 0);
#endif
  return pointer;
}

/// Starts to copy 16 aligned bytes from global to shared memory, without holding registers.
CSL_INLINE void start_copy_to_shared(char* shared, const char* global) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  const auto target = static_cast<std::uint32_t>(__cvta_generic_to_shared(shared));
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(target), "l"(global) : "memory");
#else
  store_bits(shared, load_bits<16>(global));
#endif
}

/// Waits for this thread's copies.
CSL_INLINE void finish_copies_to_shared() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_all;" ::: "memory");
#endif
}

/// Under programmatic dependent launch, waits until the kernel before this one has finished and its
/// writes are visible. It must precede every access to global memory.
__device__ inline void wait_for_previous_kernel() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

/// Lets the next kernel be set up while this one runs. Only after the wait above, or that kernel
/// could overtake the previous one.
__device__ inline void release_next_kernel() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.launch_dependents;" ::: "memory");
#endif
}

}  // namespace csl::detail

#pragma once

// GPU features that the kernels use, each with what stands in for it on older GPUs and the host.

#include "csl/device/bits.cuh"

namespace csl::detail {

/// Tells the compiler that a pointer, which was computed as a number, points to global memory.
template <class T>
CSL_INLINE T* in_global_memory(T* pointer) {
#ifdef __CUDA_ARCH__
  __builtin_assume(__isGlobal(pointer) != 0);
#endif
  return pointer;
}

/// Returns `value`, but hides from the compiler that it is the same number. Whatever is derived
/// from the result is therefore computed again, instead of being kept in registers from an earlier
/// use.
CSL_INLINE std::uint32_t opaque(std::uint32_t value) {
#ifdef __CUDA_ARCH__
  asm volatile("" : "+r"(value));
#endif
  return value;
}

/// Prefetches an address into L2. This helps most before a write to part of a sector, which is
/// several times faster once the sector is in L2. A prefetch changes no value, so it may precede
/// wait_for_previous_kernel().
CSL_INLINE void prefetch_to_l2([[maybe_unused]] const void* global) {
#ifdef __CUDA_ARCH__
  asm volatile("prefetch.global.L2 [%0];" ::"l"(global));
#endif
}

// The next three access global memory only if `wanted`, which becomes a predicate of the one
// instruction. The compiler would turn an `if` around it into a branch, and that takes longer. A
// copy that is not wanted may still overwrite its target.

/// A store that evicts nothing from L1.
template <int Bytes>
CSL_INLINE void store_past_l1(char* global, const Bits<Bytes>& bits, bool wanted = true) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 700
  if constexpr (Bytes == 16) {
    asm volatile(
        "{ .reg .pred p; setp.ne.u32 p, %5, 0;"
        "  @p st.global.L1::no_allocate.v4.u32 [%0], {%1, %2, %3, %4}; }" ::"l"(global),
        "r"(bits.words[0]), "r"(bits.words[1]), "r"(bits.words[2]), "r"(bits.words[3]),
        "r"(wanted ? 1 : 0)
        : "memory");
    return;
  }
#endif
  if (wanted) {
    store_bits(global, bits);
  }
}

/// Starts to copy a chunk from global to shared memory with cp.async, which needs no registers for
/// the data. Before sm_80 and on the host, it is an ordinary load and store.
CSL_INLINE void start_copy_to_shared(char* shared, const char* global, bool wanted = true) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  const auto target = static_cast<std::uint32_t>(__cvta_generic_to_shared(shared));
  asm volatile(
      "{ .reg .pred p; setp.eq.u32 p, %2, 0; cp.async.cg.shared.global [%0], [%1], 16, p; }" ::"r"(
          target),
      "l"(global), "r"(wanted ? 1 : 0)
      : "memory");
#else
  if (wanted) {
    store_bits(shared, load_bits<16>(global));
  }
#endif
}

/// The same for 4, 8 or 16 bytes, which stay in L1.
template <int Bytes>
CSL_INLINE void start_copy_through_l1(char* shared, const char* global, bool wanted = true) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  const auto target = static_cast<std::uint32_t>(__cvta_generic_to_shared(shared));
  asm volatile(
      "{ .reg .pred p; setp.eq.u32 p, %2, 0; cp.async.ca.shared.global [%0], [%1], %3, p; }" ::"r"(
          target),
      "l"(global), "r"(wanted ? 1 : 0), "n"(Bytes)
      : "memory");
#else
  if (wanted) {
    store_bits(shared, load_bits<Bytes>(global));
  }
#endif
}

/// Makes a group of the copies that this thread has begun since the last group.
CSL_INLINE void end_group_of_copies() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  asm volatile("cp.async.commit_group;" ::: "memory");
#endif
}

/// Waits for all of this thread's groups of copies but the last.
CSL_INLINE void finish_copies_before_last_group() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_group 1;" ::: "memory");
#endif
}

/// Waits for the copies that this thread began with start_copy_to_shared().
CSL_INLINE void finish_copies_to_shared() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_all;" ::: "memory");
#endif
}

/// Under programmatic dependent launch, waits until the kernel before this one has finished and its
/// writes are visible. It must precede every access to global memory.
CSL_INLINE void wait_for_previous_kernel() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

/// Lets the next kernel be set up while this one runs. It must come after
/// wait_for_previous_kernel(), or the next kernel could overtake the previous one.
CSL_INLINE void release_next_kernel() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.launch_dependents;" ::: "memory");
#endif
}

}  // namespace csl::detail

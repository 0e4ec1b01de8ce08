#pragma once

#ifdef __CUDACC__
#define CSL_HOST_DEVICE __host__ __device__
#else
#define CSL_HOST_DEVICE
#endif

// Marks host code that would gain nothing from inlining. Every file that calls csl::transform
// compiles the planner, and this takes a second off that compilation.
#define CSL_OUTLINED __attribute__((noinline))

// Keeps a rarely taken branch out of the way of the usual code.
#define CSL_UNLIKELY(condition) (__builtin_expect(static_cast<long>(condition), 0) != 0)

// Kernel code is inlined and unrolled so that its arrays stay in registers. The host compiler is
// left to choose, which keeps the host executor small.
#ifdef __CUDA_ARCH__
#define CSL_INLINE __host__ __device__ __forceinline__
#define CSL_UNROLL _Pragma("unroll")
#define CSL_NO_UNROLL _Pragma("unroll 1")
#else
#define CSL_INLINE CSL_HOST_DEVICE inline
#define CSL_UNROLL
#define CSL_NO_UNROLL
#endif

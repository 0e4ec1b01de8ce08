#pragma once

// The error for a GPU that a build has no code for.

#include <initializer_list>
#include <string>

#include "csl/runtime/device.hpp"

namespace csl::detail {

inline bool means_no_code(cudaError_t status) {
  return status == cudaErrorNoKernelImageForDevice || status == cudaErrorInvalidDeviceFunction ||
         status == cudaErrorUnsupportedPtxVersion || status == cudaErrorJitCompilationDisabled;
}

/// Throws the error that names the current GPU and the architectures that the build has. `built`
/// lists those as values of __CUDA_ARCH__.
[[noreturn, gnu::cold]] inline void refuse_device(const char* op, cudaError_t status,
                                                  std::initializer_list<int> built) {
  cudaGetLastError();
  cudaDeviceProp gpu{};
  check_cuda(cudaGetDeviceProperties(&gpu, current_device(op)), op);
  std::string names;
  for (const int architecture : built) {
    names += text(" sm_", architecture / 10);
  }
  const int wanted = 10 * gpu.major + gpu.minor;
  fail(ErrorCode::unsupported, op, "this build has no code that the ", gpu.name, " (sm_", wanted,
       ") can run (", cudaGetErrorName(status), "); it was compiled for", names, ". Add ", wanted,
       " to CMAKE_CUDA_ARCHITECTURES and rebuild");
}

}  // namespace csl::detail

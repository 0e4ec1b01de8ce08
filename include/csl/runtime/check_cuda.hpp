#pragma once

#include <cuda_runtime_api.h>

#include "csl/values/error.hpp"

namespace csl {
namespace detail {

/// Advice to append to the error message, for a failure whose cause lies outside the call.
inline const char* cure_for(cudaError_t status) {
  switch (status) {
    case cudaErrorInsufficientDriver:
    case cudaErrorStubLibrary:
      return "; there is no NVIDIA driver, or it is too old for this build: install a recent one, "
             "or run on csl::host";
    case cudaErrorNoDevice:
      return "; no GPU is visible: check nvidia-smi and CUDA_VISIBLE_DEVICES, or run on csl::host";
    case cudaErrorInvalidResourceHandle:
      return "; a stream must exist, and be of the current device: call cudaSetDevice first";
    default:
      return "";
  }
}

}  // namespace detail

/// Throws if a CUDA call failed. It goes by that call's own status, so an error that someone else
/// left behind is neither reported nor cleared.
inline void check_cuda(cudaError_t status, const char* where) {
  if (status != cudaSuccess) {
    cudaGetLastError();  // The exception carries this failure; no later check should see it again.
    detail::fail(status == cudaErrorMemoryAllocation ? ErrorCode::out_of_memory : ErrorCode::cuda,
                 where, cudaGetErrorString(status), " (", cudaGetErrorName(status), ")",
                 detail::cure_for(status));
  }
}

}  // namespace csl

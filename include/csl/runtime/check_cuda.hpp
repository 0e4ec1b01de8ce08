#pragma once

#include <cuda_runtime_api.h>

#include "csl/values/error.hpp"

namespace csl {

/// Throws if a CUDA call failed. It goes by that call's own status, so an error that someone else
/// left behind is neither reported nor cleared.
inline void check_cuda(cudaError_t status, const char* where) {
  if (status != cudaSuccess) {
    cudaGetLastError();  // The exception carries this failure; no later check should see it again.
    detail::fail(status == cudaErrorMemoryAllocation ? ErrorCode::out_of_memory : ErrorCode::cuda,
                 where, cudaGetErrorString(status), " (", cudaGetErrorName(status), ")");
  }
}

}  // namespace csl

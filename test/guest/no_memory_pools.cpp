// Tensors on a GPU that has no memory pools. The linker sends these two functions here, to make any
// GPU look like one.

#include <cstdio>
#include <iostream>
#include <vector>

#include "csl/csl.hpp"

// NOLINTBEGIN(bugprone-reserved-identifier): the names are the linker's.
extern "C" {

cudaError_t __real_cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device);

cudaError_t __wrap_cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device) {
  const cudaError_t status = __real_cudaDeviceGetAttribute(value, attribute, device);
  *value = attribute == cudaDevAttrMemoryPoolsSupported ? 0 : *value;
  return status;
}

cudaError_t __wrap_cudaMallocAsync(void** /*data*/, std::size_t /*size*/, cudaStream_t /*stream*/) {
  return cudaErrorNotSupported;
}
}
// NOLINTEND(bugprone-reserved-identifier)

int main() try {
  if (csl::device_count() == 0) {
    return 77;
  }
  const csl::Stream stream(cudaStreamNonBlocking);
  csl::Tensor<float> total(stream, {});
  const void* freed = nullptr;
  {
    // It is freed while the work on it is still queued.
    csl::Tensor<float> ones(stream, {1 << 24});
    freed = ones.data();
    csl::fill(stream, ones, 1);
    csl::reduce_sum(stream, total, ones);
  }
  cudaPointerAttributes place{};
  csl::check_cuda(cudaPointerGetAttributes(&place, freed), "no_memory_pools");
  const bool is_freed = place.type == cudaMemoryTypeUnregistered;
  return is_freed && total.download() == std::vector<float>{1 << 24} ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

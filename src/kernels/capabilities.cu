#include "csl/ops/capabilities.hpp"

#include "build.cuh"

namespace csl {
namespace {

constexpr const char* kOp = "capabilities";

/// Compiled for the same architectures as every op.
__global__ void probe() {}

int device_attribute(cudaDeviceAttr attribute, int device) {
  int value = 0;
  check_cuda(cudaDeviceGetAttribute(&value, attribute, device), kOp);
  return value;
}

}  // namespace

Capabilities capabilities(int device) {
  const int compute_capability = 10 * device_attribute(cudaDevAttrComputeCapabilityMajor, device) +
                                 device_attribute(cudaDevAttrComputeCapabilityMinor, device);
  const int current = current_device();
  const auto switch_to = [&](int target) {
    // Otherwise it would displace a context that the caller made current.
    if (device != current) {
      check_cuda(cudaSetDevice(target), kOp);
    }
  };
  switch_to(device);
  cudaFuncAttributes attributes{};
  const cudaError_t status = cudaFuncGetAttributes(&attributes, probe);
  switch_to(current);
  if (detail::means_no_code(status)) {
    cudaGetLastError();
    return {compute_capability, 0};
  }
  check_cuda(status, kOp);
  return {compute_capability, attributes.ptxVersion};
}

bool has_dtype(DType dtype) { return dtype <= DType::e5m2 && detail::is_built(dtype); }

bool has_host_executor() { return detail::kBuiltTargets != detail::Targets::gpu; }

}  // namespace csl

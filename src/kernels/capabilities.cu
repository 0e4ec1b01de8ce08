#include "csl/ops/capabilities.hpp"

#include "engine/core/build.cuh"

namespace csl {
namespace {

constexpr const char* kOp = "capabilities";

}  // namespace

Capabilities capabilities(int device) {
  const int compute_capability =
      10 * detail::device_attribute(kOp, cudaDevAttrComputeCapabilityMajor, device) +
      detail::device_attribute(kOp, cudaDevAttrComputeCapabilityMinor, device);
  const int current = current_device();
  const auto switch_to = [&](int target) {
    // Otherwise it would displace a context that the caller made current.
    if (device != current) {
      check_cuda(cudaSetDevice(target), kOp);
    }
  };
  switch_to(device);
  cudaFuncAttributes attributes{};
  const cudaError_t status = cudaFuncGetAttributes(&attributes, detail::probe_kernel<>);
  switch_to(current);
  if (detail::means_no_code(status)) {
    cudaGetLastError();
    return {compute_capability, 0};
  }
  check_cuda(status, kOp);
  return {compute_capability, attributes.ptxVersion};
}

DeviceLimits device_limits(Executor executor) {
  return detail::find_target<detail::kBuiltBackends>("device_limits", executor).limits;
}

bool has_dtype(DType dtype) {
  return detail::is_among(AllTypes{}, dtype) && detail::is_built(dtype);
}

bool has_host_executor() { return detail::kBuiltBackends != detail::Backends::gpu; }

}  // namespace csl

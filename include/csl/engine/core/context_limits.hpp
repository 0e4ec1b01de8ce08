#pragma once

// Asks CUDA for the limits of a stream's own context. A green context has fewer SMs and smaller
// clusters than its device, and only the driver API can tell. Its functions are looked up at run
// time, so that a program need not link libcuda and still starts where there is no driver.

#include <cuda.h>

#include <array>
#include <cstddef>
#include <cstdint>

#include "csl/device/integer.hpp"
#include "csl/runtime/device.hpp"
#include "csl/runtime/device_limits.hpp"
#include "csl/runtime/environment.hpp"

namespace csl::detail {

/// The driver's functions for telling contexts apart.
class ContextQueries {
 public:
  explicit ContextQueries(const char* op) {
    int version = 0;
    check_cuda(cudaDriverGetVersion(&version), op);
    if (version >= kGreenContextsFrom) {
      look_up(op, "cuStreamGetGreenCtx", get_green_context_);
      look_up(op, "cuCtxFromGreenCtx", from_green_context_);
      look_up(op, "cuStreamGetCtx", get_context_);
      look_up(op, "cuCtxGetId", get_id_);
      look_up(op, "cuCtxGetDevResource", get_resource_);
    }
  }

  /// The context that `stream` belongs to. Null stands for the whole device: the driver is too old
  /// for green contexts, or this thread has no context yet and the launch will give it the primary
  /// one.
  [[nodiscard]] CUcontext context_of(cudaStream_t stream) const {
    CUgreenCtx green = nullptr;
    CUcontext context = nullptr;
    if (get_green_context_ != nullptr && get_green_context_(stream, &green) == CUDA_SUCCESS) {
      green != nullptr ? from_green_context_(&context, green) : get_context_(stream, &context);
    }
    return context;
  }

  /// The context's ID, or 0 if it has none. Unlike a handle, an ID is never reused for another
  /// context.
  [[nodiscard]] std::uint64_t id_of(CUcontext context) const {
    unsigned long long id = 0;
    return context != nullptr && get_id_(context, &id) == CUDA_SUCCESS ? id : 0;
  }

  /// The number of SMs that `context` may use. If the driver cannot tell, as on a GPU that cannot
  /// be partitioned, it returns `of_device`, the SM count of the whole device.
  [[nodiscard]] std::int64_t sm_count(CUcontext context, std::int64_t of_device) const {
    CUdevResource resource{};
    const bool is_known =
        context != nullptr &&
        get_resource_(context, &resource, CU_DEV_RESOURCE_TYPE_SM) == CUDA_SUCCESS;
    return is_known ? resource.sm.smCount : of_device;
  }

 private:
  static constexpr int kGreenContextsFrom = 12040;  ///< Driver version: CUDA 12.4.

  template <class Function>
  static void look_up(const char* op, const char* name, Function*& function) {
    check_cuda(cudaGetDriverEntryPointByVersion(name, reinterpret_cast<void**>(&function),
                                                kGreenContextsFrom, cudaEnableDefault, nullptr),
               op);
  }

  CUresult (*get_green_context_)(CUstream, CUgreenCtx*) = nullptr;
  CUresult (*from_green_context_)(CUcontext*, CUgreenCtx) = nullptr;
  CUresult (*get_context_)(CUstream, CUcontext*) = nullptr;
  CUresult (*get_id_)(CUcontext, unsigned long long*) = nullptr;
  CUresult (*get_resource_)(CUcontext, CUdevResource*, CUdevResourceType) = nullptr;
};

/// Lets a kernel have more than the 48 KB of shared memory that it gets by default.
inline void allow_shared_bytes(const char* op, const void* kernel, int device) {
  const int bytes = device_attribute(op, cudaDevAttrMaxSharedMemoryPerBlockOptin, device);
  check_cuda(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes), op);
}

/// Lets a kernel have clusters of more than 8 blocks.
inline void allow_large_clusters(const char* op, const void* kernel) {
  check_cuda(cudaFuncSetAttribute(kernel, cudaFuncAttributeNonPortableClusterSizeAllowed, 1), op);
}

/// The largest cluster that the stream's context can run when each block takes a whole SM.
inline int largest_cluster(const char* op, cudaStream_t stream, const void* kernel, int device,
                           std::int64_t shared_bytes) {
  allow_shared_bytes(op, kernel, device);
  allow_large_clusters(op, kernel);
  const cudaLaunchConfig_t config{1, 1, u32(shared_bytes), stream, nullptr, 0};
  int blocks = 1;
  check_cuda(cudaOccupancyMaxPotentialClusterSize(&blocks, kernel, &config), op);
  const bool is_portable = is_set_in_environment("CSL_PORTABLE_CLUSTERS");
  return clamped(blocks, 1, is_portable ? kMaxPortableCluster : kMaxCluster);
}

/// The device limits of the stream's context. `cluster_kernel` is any kernel that was compiled for
/// clusters, or null if the caller's kernels were not. Each host thread asks CUDA once for each
/// context, and caches the last few answers.
CSL_OUTLINED inline DeviceLimits context_limits(const char* op, cudaStream_t stream, int device,
                                                const void* cluster_kernel) {
  struct Answer {
    std::uint64_t context;
    int device;
    bool has_clusters;
    DeviceLimits limits;
  };
  static const ContextQueries kQueries(op);
  thread_local std::array<Answer, 32> answers{};
  thread_local std::size_t answer_count = 0;

  CUcontext context = kQueries.context_of(stream);
  const std::uint64_t id = kQueries.id_of(context);
  const bool has_clusters = cluster_kernel != nullptr;
  for (std::size_t i = 0; i < lesser(answer_count, answers.size()); ++i) {
    const Answer& known = answers[i];
    if (known.context == id && known.device == device && known.has_clusters == has_clusters) {
      return known.limits;
    }
  }
  const auto attribute = [&](cudaDeviceAttr name) { return device_attribute(op, name, device); };
  const std::int64_t shared_bytes = greater(attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin),
                                            attribute(cudaDevAttrMaxSharedMemoryPerBlock));
  const DeviceLimits limits{
      kQueries.sm_count(context, attribute(cudaDevAttrMultiProcessorCount)),
      attribute(cudaDevAttrMaxThreadsPerMultiProcessor), shared_bytes,
      has_clusters ? largest_cluster(op, stream, cluster_kernel, device, shared_bytes) : 1,
      attribute(cudaDevAttrL2CacheSize)};
  answers[answer_count++ % answers.size()] = {id, device, has_clusters, limits};
  return limits;
}

}  // namespace csl::detail

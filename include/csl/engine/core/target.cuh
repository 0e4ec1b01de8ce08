#pragma once

// Finds the device limits and features that a call is to be planned for. These functions are static
// for the reason given in launch.cuh: the answer depends on which GPUs the calling file was
// compiled for.

#include <array>
#include <atomic>
#include <cstdint>

#include "csl/engine/core/context_limits.hpp"
#include "csl/engine/core/missing_code.hpp"
#include "csl/runtime/executor.hpp"

// Only nvcc defines the list.
#ifdef __CUDA_ARCH_LIST__
#define CSL_ARCHITECTURES __CUDA_ARCH_LIST__
#else
#define CSL_ARCHITECTURES
#endif

namespace csl::detail {

/// Whether a kernel body is compiled for the GPU, for the host executor, or for both.
enum class Backends : std::uint8_t { gpu, host, both };

/// Where one call runs, and what it may use there.
struct Target {
  const char* op;  ///< The name that errors carry.
  Executor executor;
  DeviceLimits limits;

  /// Whether the kernels may use programmatic dependent launch. Code compiled for less than sm_90
  /// does not wait for the previous kernel, even on a newer GPU, so it must not be launched early.
  bool has_dependent_launch = false;
};

/// An empty kernel that stands for all those of the including file in queries to CUDA, since it is
/// compiled for the same architectures.
template <class = void>
static __global__ void probe_kernel() {}

[[maybe_unused]] static void check_launch(cudaError_t status, const char* op) {
  if (means_no_code(status)) {
    refuse_device(op, status, {CSL_ARCHITECTURES});
  }
  check_cuda(status, op);
}

/// The compute capability, such as 90, for which the code that `device` runs for this file was
/// compiled. It may be lower than the device's own. It is cached for each device.
[[maybe_unused]] static int code_capability(const char* op, const void* probe, std::size_t device) {
  static std::array<std::atomic<std::int16_t>, 64> known{};
  int capability = device < known.size() ? known[device].load(std::memory_order_relaxed) : 0;
  if (capability == 0) {
    cudaFuncAttributes attributes{};
    check_launch(cudaFuncGetAttributes(&attributes, probe), op);
    capability = attributes.ptxVersion;
    if (device < known.size()) {
      known[device].store(static_cast<std::int16_t>(capability), std::memory_order_relaxed);
    }
  }
  return capability;
}

[[maybe_unused]] CSL_OUTLINED static Target stream_target(const char* op, Executor executor,
                                                          const void* probe) {
  static const bool kHasOneDevice = device_count() == 1;
  const int device = kHasOneDevice ? 0 : current_device(op);
  const bool has_hopper_code = code_capability(op, probe, device) >= 90;
  const DeviceLimits own =
      context_limits(op, executor.stream(), device, has_hopper_code ? probe : nullptr);
  const DeviceLimits given = executor.given_limits().value_or(own);
  return {op,
          executor,
          {lesser(own.sm_count, given.sm_count), lesser(own.threads_per_sm, given.threads_per_sm),
           lesser(own.shared_bytes, given.shared_bytes),
           lesser(own.cluster_blocks, given.cluster_blocks), lesser(own.l2_bytes, given.l2_bytes)},
          has_hopper_code};
}

/// A stream gets its context's limits, lowered to any that Executor::with_limits() gave. A DryRun
/// and the host get the given limits, or else their defaults.
template <Backends kBackends>
static Target find_target(const char* op, Executor executor) {
  if constexpr (kBackends != Backends::host) {
    if (executor.is_stream()) {
      return stream_target(op, executor, reinterpret_cast<const void*>(&probe_kernel<>));
    }
  }
  const DeviceLimits usual = executor.dry_run() != nullptr ? kDryRunLimits : kHostLimits;
  return {op, executor, executor.given_limits().value_or(usual)};
}

}  // namespace csl::detail

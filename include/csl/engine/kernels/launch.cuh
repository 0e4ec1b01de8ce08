#pragma once

// Runs a kernel body on an executor. A body has `kThreads`, `grid()`, a `plan` that names and
// describes it, and `operator()(Block)`.
//
// All that leads to a kernel is static, so that a linker cannot put in its place the copy from a
// file or a shared object that was built for other GPUs.

#include <array>
#include <atomic>
#include <cstdint>
#include <type_traits>
#include <vector>

#include "csl/device/integer.hpp"
#include "csl/device/intrinsics.cuh"
#include "csl/engine/kernels/block.cuh"
#include "csl/engine/kernels/missing_code.hpp"
#include "csl/engine/plan/tuning.hpp"
#include "csl/runtime/device.hpp"
#include "csl/runtime/executor.hpp"

#ifdef CSL_NVTX
#include <nvtx3/nvtx3.hpp>
#endif

// Lets a kernel index its parameters without first copying them to local memory.
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 700
#define CSL_GRID_CONSTANT
#else
#define CSL_GRID_CONSTANT __grid_constant__
#endif

// Only nvcc defines the list.
#ifdef __CUDA_ARCH_LIST__
#define CSL_ARCHITECTURES __CUDA_ARCH_LIST__
#else
#define CSL_ARCHITECTURES
#endif

namespace csl::detail {

/// The processors that a body is compiled for.
enum class Targets : std::uint8_t { gpu, host, both };

/// The blocks that an SM should hold, for a body that caps its registers with `kRegisters`. The
/// caps are for GPUs with 2048 threads to an SM; the others can afford more registers.
template <class Body, class = void>
inline constexpr int kResidentBlocks = 0;

#if defined(__CUDA_ARCH__) && \
    (__CUDA_ARCH__ == 800 || __CUDA_ARCH__ == 900 || __CUDA_ARCH__ == 1000)
template <class Body>
inline constexpr int kResidentBlocks<Body, std::enable_if_t<(Body::kRegisters > 0)>> =
    65536 / (Body::kRegisters * Body::kThreads);
#endif

template <class Body>
static __global__ void __launch_bounds__(Body::kThreads, kResidentBlocks<Body>)
    kernel(const std::uint32_t first_to_release, const CSL_GRID_CONSTANT Body body) {
  extern __shared__ __align__(128) char csl_shared[];
  __builtin_assume(threadIdx.x < Body::kThreads);
  const Block block(blockIdx.x, threadIdx.x, blockDim.x, csl_shared,
                    blockIdx.x >= first_to_release);
  body(block);
}

/// For each device, what the code that it runs for one kernel was compiled for; 0 until known.
using CodeVersions = std::array<std::atomic<std::int16_t>, 32>;

[[maybe_unused]] static void check_launch(cudaError_t status, const char* op) {
  if (means_no_code(status)) {
    refuse_device(op, status, {CSL_ARCHITECTURES});
  }
  check_cuda(status, op);
}

/// Code compiled for less than sm_90 does not wait for the previous kernel, even on a newer GPU.
[[maybe_unused]] static bool waits_for_previous(const char* op, const void* function,
                                                CodeVersions& versions) {
  static const bool kHasOneDevice = device_count() == 1;
  const std::size_t device = kHasOneDevice ? 0 : current_device(op);
  if (device >= versions.size()) {
    return false;
  }
  int version = versions[device].load(std::memory_order_relaxed);
  if (version == 0) {
    cudaFuncAttributes attributes{};
    check_launch(cudaFuncGetAttributes(&attributes, function), op);
    version = attributes.ptxVersion;
    versions[device].store(static_cast<std::int16_t>(version), std::memory_order_relaxed);
  }
  return version >= 90;
}

/// Opts a kernel in to all the shared memory that a block can have, and returns how much that is.
[[maybe_unused]] CSL_OUTLINED static int allow_large_blocks(const char* op, const void* function) {
  int bytes = 0;
  check_cuda(
      cudaDeviceGetAttribute(&bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin, current_device(op)),
      op);
  if (bytes <= kMaxSharedBytes) {
    return kMaxSharedBytes;
  }
  check_cuda(cudaFuncSetAttribute(function, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes),
             op);
  return bytes;
}

[[maybe_unused]] static void allow_large_clusters(const char* op, const void* function) {
  check_cuda(cudaFuncSetAttribute(function, cudaFuncAttributeNonPortableClusterSizeAllowed, 1), op);
}

struct NvtxDomain {
  static constexpr const char* name = "csl";
};

[[maybe_unused]] CSL_OUTLINED static void enqueue(const char* op, cudaStream_t stream,
                                                  const void* function, CodeVersions& versions,
                                                  const Grid& grid, const void* body) {
#ifdef CSL_NVTX
  // Ops share their kernels, so a kernel's name does not tell a profiler which op it ran.
  const nvtx3::scoped_range_in<NvtxDomain> range(op);
#endif
  const bool waits = waits_for_previous(op, function, versions);
  // On every launch, since a new context starts without these.
  if (grid.shared_bytes > kMaxSharedBytes) {
    allow_large_blocks(op, function);
  }
  if (grid.cluster > kMaxPortableCluster) {
    allow_large_clusters(op, function);
  }
  cudaLaunchAttribute attributes[2] = {};
  attributes[0].id = cudaLaunchAttributeProgrammaticStreamSerialization;
  attributes[0].val.programmaticStreamSerializationAllowed = 1;
  attributes[1].id = cudaLaunchAttributeClusterDimension;
  attributes[1].val.clusterDim = {grid.cluster, 1, 1};
  const unsigned used = grid.cluster > 1 ? 2 : 1;
  const cudaLaunchConfig_t config{grid.blocks, grid.threads, grid.shared_bytes,
                                  stream,      attributes,   waits ? used : 0U};
  std::uint32_t first_to_release =
      u32(greater<std::int64_t>(grid.blocks - tuning::kReleasingBlocks, 0));
  void* arguments[] = {&first_to_release, const_cast<void*>(body)};
  check_launch(cudaLaunchKernelExC(&config, function, arguments), op);
}

template <class Body>
void run_on_host(const Body& body) {
  const Grid grid = body.grid();
  std::vector<Bits<kChunkBytes>> shared(grid.shared_bytes / kChunkBytes);
  for (std::uint32_t block = 0; block < grid.blocks; ++block) {
    body(Block(block, 0, 1, reinterpret_cast<char*>(shared.data()), false));
  }
}

template <class Plan>
[[gnu::cold]] CSL_OUTLINED void record(DryRun& run, const Plan& plan, const Grid& grid) {
  run.launches.push_back({Plan::kKernel, grid.blocks, plan.describe()});
}

template <Targets kTargets, class Body>
static void launch(const char* op, Executor executor, const Body& body) {
  if (DryRun* const dry_run = executor.dry_run()) {
    record(*dry_run, body.plan, body.grid());
  } else if (executor.is_stream()) {
    if constexpr (kTargets != Targets::host) {
      static CodeVersions versions{};
      const auto* function = reinterpret_cast<const void*>(&kernel<Body>);
      enqueue(op, executor.stream(), function, versions, body.grid(), &body);
    }
  } else if constexpr (kTargets != Targets::gpu) {
    run_on_host(body);
  } else {
    fail(ErrorCode::unsupported, op,
         "this build has no host executor; configure it with -DCSL_HOST_EXECUTOR=ON");
  }
}

}  // namespace csl::detail

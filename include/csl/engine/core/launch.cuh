#pragma once

// Runs a kernel body on an executor: it launches the body on a stream, loops over its blocks on the
// host, or records its plan in a DryRun. The body is passed by value to the one __global__
// template. A body has:
// - `kThreads`, the most threads that a block of it may have;
// - `grid()`, the size of this launch;
// - `plan`, whose `kKernel` and `describe()` name and describe the launch for a DryRun;
// - `operator()(Block)`, the code that each thread runs.
//
// Every function that leads to a kernel is static. Otherwise a linker could replace it with the
// copy from another file or shared object, which may have been built for other GPUs.

#include <cstdint>
#include <type_traits>

#include "csl/device/integer.hpp"
#include "csl/device/intrinsics.cuh"
#include "csl/engine/core/block.cuh"
#include "csl/engine/core/host_cluster.cuh"
#include "csl/engine/core/target.cuh"
#include "csl/engine/core/tuning.hpp"

#ifdef CSL_NVTX
#include <nvtx3/nvtx3.hpp>
#endif

// Lets a kernel index its parameters without first copying them to local memory.
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 700
#define CSL_GRID_CONSTANT
#else
#define CSL_GRID_CONSTANT __grid_constant__
#endif

namespace csl::detail {

/// A kernel's launch bounds. A body may cap its registers per thread with `kRegisters`. Launch
/// bounds can express that only as a number of threads that must fit on an SM, so they may name
/// more threads than a block ever has. The caps apply only to GPUs with 2048 threads to an SM; the
/// others can afford more registers.
template <class Body, class = void>
struct LaunchBounds {
  static constexpr int kThreads = Body::kThreads;
  static constexpr int kBlocks = 0;
};

#if defined(__CUDA_ARCH__) && \
    (__CUDA_ARCH__ == 800 || __CUDA_ARCH__ == 900 || __CUDA_ARCH__ == 1000)
template <class Body>
struct LaunchBounds<Body, std::enable_if_t<(Body::kRegisters > 0)>> {
  /// Each quarter of an SM has 16384 registers, for whole warps.
  static constexpr int kWarps = 4 * (16384 / (Body::kRegisters * kWarpThreads));
  static constexpr int kBlocks = kWarps * kWarpThreads / Body::kThreads;
  static constexpr int kThreads = kWarps / kBlocks * kWarpThreads;
};
#endif

/// The kernel behind every op. Blocks from `first_to_release` on let the next kernel start early.
template <class Body>
static __global__ void __launch_bounds__(LaunchBounds<Body>::kThreads, LaunchBounds<Body>::kBlocks)
    kernel(const std::uint32_t first_to_release, const CSL_GRID_CONSTANT Body body) {
  extern __shared__ __align__(128) char csl_shared[];
  __builtin_assume(threadIdx.x < Body::kThreads);
  const Block block(blockIdx.x, threadIdx.x, blockDim.x, csl_shared,
                    blockIdx.x >= first_to_release);
  body(block);
}

struct NvtxDomain {
  static constexpr const char* name = "csl";
};

[[maybe_unused]] CSL_OUTLINED static void enqueue(const Target& target, const void* function,
                                                  const Grid& grid, const void* body) {
  const char* const op = target.op;
#ifdef CSL_NVTX
  // Ops share their kernels, so a kernel's name does not tell a profiler which op it ran.
  const nvtx3::scoped_range_in<NvtxDomain> range(op);
#endif
  // These attributes are set on every launch, since a new context starts without them.
  if (grid.shared_bytes > kDefaultSharedBytes) {
    allow_shared_bytes(op, function, current_device(op));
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
  const cudaLaunchConfig_t config{grid.blocks,       grid.threads,
                                  grid.shared_bytes, target.executor.stream(),
                                  attributes,        target.has_dependent_launch ? used : 0U};
  std::uint32_t first_to_release =
      u32(greater<std::int64_t>(grid.blocks - tuning::releasing_blocks(target.limits), 0));
  void* arguments[] = {&first_to_release, const_cast<void*>(body)};
  check_launch(cudaLaunchKernelExC(&config, function, arguments), op);
}

CSL_OUTLINED inline void run_on_host(const Grid& grid, const void* body,
                                     HostCluster::RunBlock run_block) {
  HostCluster(grid, body, run_block).run_grid();
}

template <class Plan>
[[gnu::cold]] CSL_OUTLINED void record(DryRun& run, const Plan& plan, const Grid& grid) {
  run.launches.push_back(
      {Plan::kKernel, grid.blocks, plan.describe(), grid.shared_bytes, grid.cluster});
}

/// Runs `body` on the target's executor. It is compiled only for `kBackends`.
template <Backends kBackends, class Body>
static void launch(const Target& target, const Body& body) {
  if (DryRun* const dry_run = target.executor.dry_run()) {
    record(*dry_run, body.plan, body.grid());
  } else if (target.executor.is_stream()) {
    if constexpr (kBackends != Backends::host) {
      enqueue(target, reinterpret_cast<const void*>(&kernel<Body>), body.grid(), &body);
    }
  } else if constexpr (kBackends != Backends::gpu) {
    run_on_host(body.grid(), &body, [](const void* erased, Block block) {
      (*static_cast<const Body*>(erased))(block);
    });
  } else {
    fail(ErrorCode::unsupported, target.op,
         "this build has no host executor; configure it with -DCSL_HOST_EXECUTOR=ON");
  }
}

}  // namespace csl::detail

#pragma once

// Runs a kernel body on an executor. A body has `kThreads`, `grid()`, a `plan` that names and
// describes it, and `operator()(Block)`.

#include <atomic>
#include <cstdint>
#include <type_traits>
#include <vector>

#include "csl/device/integer.hpp"
#include "csl/device/intrinsics.cuh"
#include "csl/engine/kernels/block.cuh"
#include "csl/engine/plan/tuning.hpp"
#include "csl/runtime/device.hpp"
#include "csl/runtime/executor.hpp"

// Lets a kernel index its parameters without first copying them to local memory.
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 700
#define CSL_GRID_CONSTANT
#else
#define CSL_GRID_CONSTANT __grid_constant__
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
__global__ void __launch_bounds__(Body::kThreads, kResidentBlocks<Body>)
    kernel(const std::uint32_t first_to_release, const CSL_GRID_CONSTANT Body body) {
  extern __shared__ __align__(128) char csl_shared[];
  __builtin_assume(threadIdx.x < Body::kThreads);
  const Block block(blockIdx.x, threadIdx.x, blockDim.x, csl_shared,
                    blockIdx.x >= first_to_release);
  body(block);
}

/// Knows, per device, whether the code that it runs for one kernel waits for the previous kernel.
/// Code compiled for less than sm_90 does not, even on a newer GPU.
class WaitsForPrevious {
 public:
  bool operator()(const char* op, const void* function) {
    static const bool kHasOneDevice = device_count() == 1;
    const int device = kHasOneDevice ? 0 : current_device();
    if (device >= kDevices) {
      return false;
    }
    int version = ptx_versions_[device].load(std::memory_order_relaxed);
    if (version == 0) {
      cudaFuncAttributes attributes{};
      check_cuda(cudaFuncGetAttributes(&attributes, function), op);
      version = attributes.ptxVersion;
      ptx_versions_[device].store(static_cast<std::int16_t>(version), std::memory_order_relaxed);
    }
    return version >= 90;
  }

 private:
  static constexpr int kDevices = 32;
  std::atomic<std::int16_t> ptx_versions_[kDevices] = {};
};

inline void enqueue(const char* op, cudaStream_t stream, const void* function, bool waits,
                    const Grid& grid, const void* body) {
  cudaLaunchAttribute overlap{};
  overlap.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  overlap.val.programmaticStreamSerializationAllowed = 1;
  const cudaLaunchConfig_t config{grid.blocks, grid.threads, grid.shared_bytes,
                                  stream,      &overlap,     waits ? 1U : 0U};
  std::uint32_t first_to_release =
      u32(greater<std::int64_t>(grid.blocks - tuning::kReleasingBlocks, 0));
  void* arguments[] = {&first_to_release, const_cast<void*>(body)};
  check_cuda(cudaLaunchKernelExC(&config, function, arguments), op);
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

/// Static, like the kernel that it names. That also spares each an ELF section of its own, which
/// would outweigh its code.
template <Targets kTargets, class Body>
static void launch(const char* op, Executor executor, const Body& body) {
  if (DryRun* const dry_run = executor.dry_run()) {
    record(*dry_run, body.plan, body.grid());
  } else if (executor.is_stream()) {
    if constexpr (kTargets != Targets::host) {
      static WaitsForPrevious waits;
      const auto* function = reinterpret_cast<const void*>(&kernel<Body>);
      enqueue(op, executor.stream(), function, waits(op, function), body.grid(), &body);
    }
  } else if constexpr (kTargets != Targets::gpu) {
    run_on_host(body);
  } else {
    fail(ErrorCode::unsupported, op,
         "this build has no host executor; configure it with -DCSL_HOST_EXECUTOR=ON");
  }
}

}  // namespace csl::detail

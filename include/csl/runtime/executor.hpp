#pragma once

#include <optional>
#include <type_traits>
#include <utility>

#include "csl/runtime/check_cuda.hpp"
#include "csl/runtime/device_limits.hpp"
#include "csl/runtime/dry_run.hpp"

// What stream 0 means in the caller's file, whichever way csl itself was compiled.
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
#define CSL_DEFAULT_STREAM cudaStreamPerThread
#else
#define CSL_DEFAULT_STREAM cudaStreamLegacy
#endif

namespace csl {

struct Host {};

/// Runs an op's kernel on the calling thread, over host pointers.
inline constexpr Host host{};

/// Where an op runs: a stream, csl::host or a DryRun. It owns nothing.
class Executor {
 public:
  Executor(cudaStream_t stream, cudaStream_t default_stream = CSL_DEFAULT_STREAM)
      : stream_(stream != nullptr ? stream : default_stream) {}

  /// From csl::Stream, cuda::stream_ref and the like.
  template <
      class Holder,
      std::enable_if_t<std::is_same_v<decltype(std::declval<const Holder&>().get()), cudaStream_t>,
                       int> = 0>
  Executor(const Holder& holder, cudaStream_t default_stream = CSL_DEFAULT_STREAM)
      : Executor(holder.get(), default_stream) {}

  Executor(Host /*host*/) {}
  Executor(DryRun& run) : dry_run_(&run) {}

  /// The same executor, with calls planned for other device limits. On a stream, each limit is the
  /// lower of the given one and that of the stream's context.
  [[nodiscard]] Executor with_limits(const DeviceLimits& limits) const {
    require_limit("sm_count", limits.sm_count, 1, 1 << 16);
    require_limit("threads_per_sm", limits.threads_per_sm, 1, 1 << 16);
    require_limit("shared_bytes", limits.shared_bytes, DeviceLimits::kLeastSharedBytes, 1 << 20);
    require_limit("cluster_blocks", limits.cluster_blocks, 1, detail::kMaxCluster);
    require_limit("l2_bytes", limits.l2_bytes, 0, std::int64_t{1} << 40);
    Executor limited = *this;
    limited.limits_ = limits;
    return limited;
  }

  /// What with_limits() was given, if anything.
  [[nodiscard]] const std::optional<DeviceLimits>& given_limits() const { return limits_; }

  [[nodiscard]] bool is_stream() const { return stream_ != nullptr; }
  [[nodiscard]] DryRun* dry_run() const { return dry_run_; }

  [[nodiscard]] cudaStream_t stream() const {
    if (!is_stream()) {
      detail::fail(ErrorCode::invalid_argument, "Executor", "this executor is not a CUDA stream");
    }
    return stream_;
  }

  /// Waits for the work given to this executor.
  void synchronize() const {
    if (is_stream()) {
      check_cuda(cudaStreamSynchronize(stream_), "Executor::synchronize");
    }
  }

 private:
  static void require_limit(const char* name, std::int64_t value, std::int64_t least,
                            std::int64_t most) {
    if (value < least || value > most) {
      detail::fail(ErrorCode::invalid_argument, "Executor::with_limits", name, " must be from ",
                   least, " to ", most, ", not ", value);
    }
  }

  cudaStream_t stream_ = nullptr;
  DryRun* dry_run_ = nullptr;
  std::optional<DeviceLimits> limits_;
};

}  // namespace csl

#pragma once

#include <type_traits>
#include <utility>

#include "csl/runtime/check_cuda.hpp"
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
  cudaStream_t stream_ = nullptr;
  DryRun* dry_run_ = nullptr;
};

}  // namespace csl

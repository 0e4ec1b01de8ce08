#pragma once

#include "csl/runtime/executor.hpp"
#include "csl/runtime/unique_handle.hpp"

namespace csl {

/// Owns a CUDA event, to order streams or to time them. Move-only.
class Event {
 public:
  explicit Event(unsigned flags = cudaEventDefault) {
    check_cuda(cudaEventCreateWithFlags(handle_.receive(), flags), "Event");
  }

  [[nodiscard]] cudaEvent_t get() const { return handle_.get(); }

  /// Marks the work that is on `stream` so far.
  void record(Executor stream) const {
    check_cuda(cudaEventRecord(get(), stream.stream()), "Event::record");
  }

  /// Makes later work on `stream` wait for the marked work.
  void block(Executor stream) const {
    check_cuda(cudaStreamWaitEvent(stream.stream(), get(), 0), "Event::block");
  }

  void synchronize() const { check_cuda(cudaEventSynchronize(get()), "Event::synchronize"); }

  /// Waits for this event, then returns the time from `start` to it.
  [[nodiscard]] float milliseconds_since(const Event& start) const {
    synchronize();
    float elapsed = 0;
    check_cuda(cudaEventElapsedTime(&elapsed, start.get(), get()), "Event::milliseconds_since");
    return elapsed;
  }

 private:
  detail::UniqueHandle<cudaEvent_t, cudaEventDestroy> handle_;
};

}  // namespace csl

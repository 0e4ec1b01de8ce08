#pragma once

#include "csl/runtime/check_cuda.hpp"
#include "csl/runtime/unique_handle.hpp"

namespace csl {

/// Owns a CUDA stream on the current device. Move-only.
class Stream {
 public:
  explicit Stream(unsigned flags = cudaStreamDefault) {
    check_cuda(cudaStreamCreateWithFlags(handle_.receive(), flags), "Stream");
  }

  [[nodiscard]] cudaStream_t get() const { return handle_.get(); }

  void synchronize() const { check_cuda(cudaStreamSynchronize(get()), "Stream::synchronize"); }

 private:
  detail::UniqueHandle<cudaStream_t, cudaStreamDestroy> handle_;
};

}  // namespace csl

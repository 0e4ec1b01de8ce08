#pragma once

#include <cstddef>
#include <cstring>
#include <new>
#include <utility>

#include "csl/runtime/device.hpp"
#include "csl/runtime/executor.hpp"

namespace csl {

/// Owns uninitialised bytes: stream-ordered GPU memory, or host memory on csl::host. Move-only. It
/// allocates, copies and frees on its stream, which must outlive it. On a GPU with no memory pools
/// it uses cudaMalloc() and cudaFree() instead, which wait for the GPU and cannot be captured in a
/// graph.
class Buffer {
 public:
  Buffer() = default;

  Buffer(Executor executor, std::size_t size) : executor_(executor), size_(size) {
    if (size == 0) {
      return;
    }
    if (executor.is_stream()) {
      // The size is rounded up to whole 32-bit words, which the 16-bit atomics of old GPUs need. A
      // size so large that rounding would wrap is passed on unchanged, and the allocation fails.
      const std::size_t in_words = (size + 3) / 4 * 4;
      const std::size_t bytes = in_words > size ? in_words : size;
      is_pooled_ = detail::device_attribute("Buffer", cudaDevAttrMemoryPoolsSupported,
                                            current_device("Buffer")) != 0;
      check_cuda(is_pooled_ ? cudaMallocAsync(&data_, bytes, executor.stream())
                            : cudaMalloc(&data_, bytes),
                 "Buffer");
      return;
    }
    data_ = ::operator new(size, kHostAlignment, std::nothrow);
    if (data_ == nullptr) {
      detail::fail(ErrorCode::out_of_memory, "Buffer", "no host memory for ", size, " bytes");
    }
  }

  Buffer(Buffer&& other) noexcept { swap(other); }
  Buffer& operator=(Buffer&& other) noexcept {
    Buffer(std::move(other)).swap(*this);
    return *this;
  }
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;

  ~Buffer() {  // NOLINT(bugprone-exception-escape): stream() throws only when there is none.
    if (!executor_.is_stream()) {
      ::operator delete(data_, kHostAlignment);
    } else if (data_ != nullptr) {
      // These may fail at exit, once CUDA has shut down.
      is_pooled_ ? cudaFreeAsync(data_, executor_.stream()) : cudaFree(data_);
    }
  }

  [[nodiscard]] void* data() const { return data_; }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] Executor executor() const { return executor_; }

  /// Copies size() bytes from host memory. From pageable memory it waits for the copy, so the
  /// source may then be reused; that is refused during a graph capture. From pinned memory it only
  /// enqueues the copy, so the source must stay unchanged until the stream has caught up.
  void upload(const void* source) const {
    transfer("upload", data_, source, cudaMemcpyHostToDevice);
  }

  /// Copies size() bytes to host memory, and waits for them.
  void download(void* target) const { transfer("download", target, data_, cudaMemcpyDeviceToHost); }

 private:
  static constexpr std::align_val_t kHostAlignment{256};  // As on the GPU, so that plans match.

  void swap(Buffer& other) noexcept {
    std::swap(executor_, other.executor_);
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    std::swap(is_pooled_, other.is_pooled_);
  }

  void transfer(const char* op, void* target, const void* source, cudaMemcpyKind direction) const {
    if (size_ == 0) {
      return;
    }
    if (target == nullptr || source == nullptr) {
      detail::fail(ErrorCode::invalid_argument, op, "the host pointer is null");
    }
    if (!executor_.is_stream()) {
      std::memcpy(target, source, size_);
      return;
    }
    const bool waits = direction == cudaMemcpyDeviceToHost || is_pageable(op, source);
    cudaStreamCaptureStatus capture{};
    check_cuda(cudaStreamIsCapturing(executor_.stream(), &capture), op);
    if (waits && capture != cudaStreamCaptureStatusNone) {
      detail::fail(ErrorCode::invalid_argument, op,
                   "the stream is being captured, so it cannot be "
                   "waited for; a graph can hold only an upload from pinned host memory");
    }
    check_cuda(cudaMemcpyAsync(target, source, size_, direction, executor_.stream()), op);
    if (waits) {
      check_cuda(cudaStreamSynchronize(executor_.stream()), op);
    }
  }

  static bool is_pageable(const char* op, const void* pointer) {
    cudaPointerAttributes place{};
    check_cuda(cudaPointerGetAttributes(&place, pointer), op);
    return place.type == cudaMemoryTypeUnregistered;
  }

  Executor executor_ = host;
  void* data_ = nullptr;
  std::size_t size_ = 0;
  bool is_pooled_ = false;
};

}  // namespace csl

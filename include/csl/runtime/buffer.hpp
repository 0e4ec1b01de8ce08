#pragma once

#include <cstddef>
#include <cstring>
#include <new>
#include <utility>

#include "csl/runtime/executor.hpp"

namespace csl {

/// Owns uninitialised bytes: stream-ordered GPU memory, or host memory on csl::host. Move-only.
/// It allocates, copies and frees on its stream, which must outlive it.
class Buffer {
 public:
  Buffer() = default;

  Buffer(Executor executor, std::size_t size) : executor_(executor), size_(size) {
    if (size == 0) {
      return;
    }
    if (executor.is_stream()) {
      // Whole words, for the 16-bit atomics of old GPUs. A size that would wrap fails as it is.
      const std::size_t in_words = (size + 3) / 4 * 4;
      check_cuda(cudaMallocAsync(&data_, in_words > size ? in_words : size, executor.stream()),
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
      cudaFreeAsync(data_, executor_.stream());  // May fail at exit, once CUDA has shut down.
    }
  }

  [[nodiscard]] void* data() const { return data_; }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] Executor executor() const { return executor_; }

  /// Enqueues a copy of size() bytes from host memory. Pageable memory may be reused on return;
  /// pinned memory must stay as it is until the stream has caught up.
  void upload(const void* source) const { transfer(data_, source, cudaMemcpyHostToDevice); }

  /// Copies size() bytes to host memory, and waits for them.
  void download(void* target) const {
    transfer(target, data_, cudaMemcpyDeviceToHost);
    executor_.synchronize();
  }

 private:
  static constexpr std::align_val_t kHostAlignment{256};  // As on the GPU, so that plans match.

  void swap(Buffer& other) noexcept {
    std::swap(executor_, other.executor_);
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
  }

  void transfer(void* target, const void* source, cudaMemcpyKind direction) const {
    if (size_ == 0) {
      return;
    }
    if (target == nullptr || source == nullptr) {
      detail::fail(ErrorCode::invalid_argument, "Buffer", "the host pointer is null");
    }
    if (executor_.is_stream()) {
      check_cuda(cudaMemcpyAsync(target, source, size_, direction, executor_.stream()), "Buffer");
    } else {
      std::memcpy(target, source, size_);
    }
  }

  Executor executor_ = host;
  void* data_ = nullptr;
  std::size_t size_ = 0;
};

}  // namespace csl

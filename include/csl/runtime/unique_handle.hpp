#pragma once

#include <cuda_runtime_api.h>

#include <utility>

namespace csl::detail {

/// Owns a CUDA handle. It stands in for std::unique_ptr, whose header is slow to compile.
template <class Handle, cudaError_t (*Destroy)(Handle)>
class UniqueHandle {
 public:
  UniqueHandle() = default;
  UniqueHandle(UniqueHandle&& other) noexcept : handle_(std::exchange(other.handle_, nullptr)) {}
  UniqueHandle& operator=(UniqueHandle&& other) noexcept {
    std::swap(handle_, other.handle_);
    return *this;
  }
  UniqueHandle(const UniqueHandle&) = delete;
  UniqueHandle& operator=(const UniqueHandle&) = delete;

  // The status is dropped: a static object may outlive the CUDA runtime.
  ~UniqueHandle() {
    if (handle_ != nullptr) {
      Destroy(handle_);
    }
  }

  [[nodiscard]] Handle get() const { return handle_; }

  /// The address to pass to the CUDA function that creates the handle.
  Handle* receive() { return &handle_; }

 private:
  Handle handle_ = nullptr;
};

}  // namespace csl::detail

#pragma once

#include <cstdint>
#include <type_traits>
#include <utility>
#include <vector>

#include "csl/runtime/buffer.hpp"
#include "csl/values/tensor_span.hpp"

namespace csl {

/// Owns a contiguous, uninitialised tensor in its executor's memory (see Buffer). Move-only.
template <class T>
class Tensor {
 public:
  using value_type = T;

  Tensor() = default;
  Tensor(Executor executor, const Dims& shape)
      : layout_(shape, "Tensor"),
        buffer_(executor, static_cast<std::size_t>(layout_.size()) * sizeof(T)) {}

  Tensor(Tensor&& other) noexcept { *this = std::move(other); }
  Tensor& operator=(Tensor&& other) noexcept {
    layout_ = std::exchange(other.layout_, Layout::empty());
    buffer_ = std::move(other.buffer_);
    return *this;
  }
  Tensor(const Tensor&) = delete;
  Tensor& operator=(const Tensor&) = delete;
  ~Tensor() = default;

  [[nodiscard]] T* data() { return static_cast<T*>(buffer_.data()); }
  [[nodiscard]] const T* data() const { return static_cast<const T*>(buffer_.data()); }
  [[nodiscard]] const Dims& shape() const { return layout_.shape(); }
  [[nodiscard]] int rank() const { return layout_.rank(); }
  [[nodiscard]] std::int64_t size() const { return layout_.size(); }

  [[nodiscard]] TensorSpan<T> span() { return {data(), shape()}; }
  [[nodiscard]] TensorView<T> view() const { return {data(), shape()}; }

  operator TensorSpan<T>() & { return span(); }
  operator AnySpan() & { return span(); }
  operator TensorView<T>() const { return view(); }
  operator AnyView() const { return view(); }

  /// Copies size() elements from host memory; see Buffer::upload().
  void upload(View<T> source) {
    require_size("Tensor::upload", source.size());
    buffer_.upload(source.data());
  }

  /// A std::vector<bool> holds bits, so it needs a copy as bytes.
  template <
      class Bits,
      std::enable_if_t<std::is_same_v<Bits, std::vector<bool>> && std::is_same_v<T, bool>, int> = 0>
  void upload(const Bits& source) {
    require_size("Tensor::upload", static_cast<std::int64_t>(source.size()));
    buffer_.upload(std::vector<std::uint8_t>(source.begin(), source.end()).data());
  }

  /// Copies size() elements to host memory, and waits for them.
  void download(Span<T> target) const {
    require_size("Tensor::download", target.size());
    buffer_.download(target.data());
  }

  [[nodiscard]] std::vector<T> download() const {
    constexpr bool kIsBool = std::is_same_v<T, bool>;
    std::vector<std::conditional_t<kIsBool, std::uint8_t, T>> values(
        static_cast<std::size_t>(size()));
    buffer_.download(values.data());
    if constexpr (kIsBool) {
      return {values.begin(), values.end()};
    } else {
      return values;
    }
  }

 private:
  void require_size(const char* where, std::int64_t count) const {
    if (count != size()) {
      detail::fail(ErrorCode::shape_mismatch, where, count, " host elements for shape ", shape());
    }
  }

  Layout layout_ = Layout::empty();
  Buffer buffer_;
};

}  // namespace csl

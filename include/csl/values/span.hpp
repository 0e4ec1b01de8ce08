#pragma once

#include <cstdint>
#include <type_traits>
#include <utility>

#include "csl/values/error.hpp"
#include "csl/values/macros.hpp"

namespace csl {
namespace detail {

/// True when `To` is `From`, or `From` made const.
template <class From, class To>
inline constexpr bool kSameOrAddsConst = std::is_same_v<From, To> || std::is_same_v<const From, To>;

}  // namespace detail

/// Consecutive elements that someone else owns. Ops take it as a tensor of rank 1.
template <class T>
class Span {
 public:
  using element_type = T;
  using value_type = std::remove_cv_t<T>;

  Span() = default;
  CSL_HOST_DEVICE Span(T* data, std::int64_t size) : data_(data), size_(size) {}

  template <class U, std::enable_if_t<detail::kSameOrAddsConst<U, T>, int> = 0>
  CSL_HOST_DEVICE Span(Span<U> other) : Span(other.data(), other.size()) {}

  /// From a contiguous container, such as a std::vector. A View takes a temporary one too.
  template <class Container, class = typename std::remove_reference_t<Container>::iterator,
            class = std::enable_if_t<std::is_lvalue_reference_v<Container> || std::is_const_v<T>>,
            class U = std::remove_pointer_t<decltype(std::declval<Container&>().data())>,
            std::enable_if_t<detail::kSameOrAddsConst<U, T>, int> = 0>
  Span(Container&& container)
      : Span(container.data(), static_cast<std::int64_t>(container.size())) {}

  [[nodiscard]] CSL_HOST_DEVICE T* data() const { return data_; }
  [[nodiscard]] CSL_HOST_DEVICE std::int64_t size() const { return size_; }
  [[nodiscard]] CSL_HOST_DEVICE bool empty() const { return size_ == 0; }
  [[nodiscard]] CSL_HOST_DEVICE T* begin() const { return data_; }
  [[nodiscard]] CSL_HOST_DEVICE T* end() const { return data_ + size_; }
  CSL_HOST_DEVICE T& operator[](std::int64_t index) const { return data_[index]; }

  [[nodiscard]] Span subspan(std::int64_t offset, std::int64_t count) const {
    if (offset < 0 || count < 0 || offset > size_ - count) {
      detail::fail(ErrorCode::invalid_argument, "subspan", count, " elements at offset ", offset,
                   " do not fit in ", size_);
    }
    return {data_ + offset, count};
  }

 private:
  T* data_ = nullptr;
  std::int64_t size_ = 0;
};

template <class T>
using View = Span<const T>;

}  // namespace csl

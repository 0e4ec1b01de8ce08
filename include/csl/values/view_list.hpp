#pragma once

#include <cstddef>
#include <initializer_list>
#include <iterator>
#include <type_traits>

#include "csl/values/tensor_span.hpp"

namespace csl {

/// An argument that is any number of tensors: a braced list, or a contiguous container of views or
/// tensors. It borrows them for the call.
template <class Any>
class ViewList {
 public:
  ViewList(std::initializer_list<Any> views) : ViewList(views.begin(), views.size()) {}

  template <class Container, class Item = decltype(*std::data(std::declval<Container&>())),
            std::enable_if_t<std::is_convertible_v<Item, Any>, int> = 0>
  ViewList(Container&& views) : ViewList(std::data(views), std::size(views)) {}

  template <class Item>
  ViewList(Item* items, std::size_t count)
      : items_(items), size_(count), at_([](const void* erased, std::size_t index) -> Any {
          return static_cast<Item*>(const_cast<void*>(erased))[index];
        }) {}

  /// The list of `make(0)`, `make(1)` and so on. Each view is made anew whenever it is needed.
  template <class Make,
            std::enable_if_t<std::is_invocable_r_v<Any, const Make&, std::size_t>, int> = 0>
  ViewList(std::size_t count, const Make& make)
      : items_(&make), size_(count), at_([](const void* erased, std::size_t index) -> Any {
          return (*static_cast<const Make*>(erased))(index);
        }) {}

  [[nodiscard]] std::size_t size() const { return size_; }
  Any operator[](std::size_t index) const { return at_(items_, index); }

 private:
  const void* items_;
  std::size_t size_;
  Any (*at_)(const void*, std::size_t);
};

}  // namespace csl

#pragma once

#include <cstdint>
#include <type_traits>

#include "csl/values/dtype.hpp"
#include "csl/values/relayout.hpp"
#include "csl/values/span.hpp"

namespace csl {
namespace detail {

/// A view's element type: known at compile time, or stored when it is `void`.
template <class T>
struct ElementType {
  ElementType() = default;
  template <class U>
  explicit ElementType(const ElementType<U>& /*other*/) {}

  [[nodiscard]] static constexpr DType dtype() { return dtype_of<T>; }
  [[nodiscard]] static constexpr int element_size() { return sizeof(T); }
};

template <>
class ElementType<void> {
 public:
  ElementType() = default;
  explicit ElementType(DType dtype) : dtype_(dtype), size_(size_of(dtype, "TensorSpan")) {}
  template <class U>
  explicit ElementType(const ElementType<U>& /*other*/) : dtype_(dtype_of<U>), size_(sizeof(U)) {}

  [[nodiscard]] DType dtype() const { return dtype_; }
  [[nodiscard]] int element_size() const { return size_; }

 private:
  DType dtype_ = DType::f32;
  int size_ = sizeof(float);
};

/// True when a view of `From` converts to a view of `To`, which may add const or erase the type.
template <class From, class To>
inline constexpr bool kViewConverts =
    kSameOrAddsConst<From, To> || (std::is_void_v<To> && std::is_convertible_v<From*, To*>);

}  // namespace detail

/// A strided tensor that someone else owns. It never allocates, and can be passed to a kernel.
///
/// The view operations move no data. Their axes count from the end when negative.
template <class T>
class TensorSpan : public detail::ElementType<std::remove_cv_t<T>> {
  using Element = detail::ElementType<std::remove_cv_t<T>>;
  template <class U>
  using IfTyped = std::enable_if_t<!std::is_void_v<U>, int>;
  template <class U>
  using IfErased = std::enable_if_t<std::is_void_v<U>, int>;

 public:
  using element_type = T;
  using value_type = std::remove_cv_t<T>;

  /// Empty, of shape [0].
  TensorSpan() : layout_(Layout::empty()) {}

  /// Contiguous and row-major.
  template <class U = T, IfTyped<U> = 0>
  TensorSpan(T* data, const Dims& shape) : data_(data), layout_(shape, "TensorSpan", "the view") {}

  /// With strides in elements; `data` points to the element at index 0 on every axis.
  template <class U = T, IfTyped<U> = 0>
  TensorSpan(T* data, const Dims& shape, const Dims& strides)
      : data_(data), layout_(shape, strides, "TensorSpan", "the view") {}

  /// The same two forms for AnySpan and AnyView.
  template <class U = T, IfErased<U> = 0>
  TensorSpan(T* data, DType dtype, const Dims& shape)
      : Element(dtype), data_(data), layout_(shape, "TensorSpan", "the view") {}

  template <class U = T, IfErased<U> = 0>
  TensorSpan(T* data, DType dtype, const Dims& shape, const Dims& strides)
      : Element(dtype), data_(data), layout_(shape, strides, "TensorSpan", "the view") {}

  template <class U, std::enable_if_t<detail::kViewConverts<U, T>, int> = 0>
  TensorSpan(const TensorSpan<U>& other)
      : Element(other), data_(other.data()), layout_(other.layout()) {}

  template <class U, std::enable_if_t<detail::kViewConverts<U, T>, int> = 0>
  TensorSpan(Span<U> flat) : TensorSpan(TensorSpan<U>(flat.data(), {flat.size()})) {}

  [[nodiscard]] CSL_HOST_DEVICE T* data() const { return data_; }
  [[nodiscard]] CSL_HOST_DEVICE const Layout& layout() const { return layout_; }
  [[nodiscard]] CSL_HOST_DEVICE int rank() const { return layout_.rank(); }
  [[nodiscard]] CSL_HOST_DEVICE const Dims& shape() const { return layout_.shape(); }
  [[nodiscard]] CSL_HOST_DEVICE const Dims& strides() const { return layout_.strides(); }
  [[nodiscard]] CSL_HOST_DEVICE std::int64_t size() const { return layout_.size(); }
  [[nodiscard]] CSL_HOST_DEVICE bool empty() const { return size() == 0; }
  [[nodiscard]] CSL_HOST_DEVICE bool is_contiguous() const { return layout_.is_contiguous(); }

  /// The element at one index per axis. Unchecked.
  template <class... Index>
  CSL_HOST_DEVICE decltype(auto) operator()(Index... index) const {
    std::int64_t offset = 0;
    [[maybe_unused]] int axis = 0;
    ((offset += static_cast<std::int64_t>(index) * strides()[axis++]), ...);
    return data_[offset];
  }

  /// The element that comes `index`-th in row-major order. Unchecked.
  CSL_HOST_DEVICE decltype(auto) operator[](std::int64_t index) const {
    return data_[layout_.offset_of(index)];
  }

  /// Python's `start:stop:step` on one axis: negative bounds count from the end, and all clamp.
  [[nodiscard]] TensorSpan sliced(int axis, std::int64_t start, std::int64_t stop = kEnd,
                                  std::int64_t step = 1) const {
    return with(detail::slice_layout("sliced", layout_, axis, start, stop, step));
  }

  /// The sub-tensor of `shape` that starts at `offsets`. It must lie inside this view.
  [[nodiscard]] TensorSpan window(const Dims& offsets, const Dims& shape) const {
    return with(detail::window_layout("window", layout_, offsets, shape));
  }

  [[nodiscard]] TensorSpan flipped(int axis) const {
    return with(detail::slice_layout("flipped", layout_, axis, -1, kReverseEnd, -1));
  }

  /// Axis `i` of the result is axis `order[i]` of this view.
  [[nodiscard]] TensorSpan permuted(const Dims& order) const {
    return with({detail::permute_layout("permuted", layout_, order)});
  }

  [[nodiscard]] TensorSpan transposed(int a = -2, int b = -1) const {
    return with({detail::transpose_layout("transposed", layout_, a, b)});
  }

  /// One extent may be -1. Throws where the strides allow no such view.
  [[nodiscard]] TensorSpan reshaped(const Dims& shape) const {
    return with({detail::reshape_layout("reshaped", layout_, shape)});
  }

  [[nodiscard]] TensorSpan squeezed(int axis) const {
    return with({detail::squeeze_layout("squeezed", layout_, axis)});
  }

  [[nodiscard]] TensorSpan unsqueezed(int axis) const {
    return with({detail::unsqueeze_layout("unsqueezed", layout_, axis)});
  }

  [[nodiscard]] TensorSpan broadcast_to(const Dims& shape) const {
    return with({detail::broadcast_layout("broadcast_to", layout_, shape)});
  }

  /// A view of the windows of `size` elements that slide along `axis`. In the result, `axis` counts
  /// the windows, which start `step` apart, and a new last axis runs along each window.
  [[nodiscard]] TensorSpan sliding_windows(int axis, std::int64_t size, std::int64_t step = 1,
                                           std::int64_t dilation = 1) const {
    return with({detail::slide_layout("sliding_windows", layout_, axis, size, step, dilation)});
  }

  /// The elements of a contiguous view, as a flat span.
  [[nodiscard]] Span<T> flat() const {
    if (!is_contiguous()) {
      detail::fail(ErrorCode::invalid_argument, "flat", "shape ", shape(), " with strides ",
                   strides(), " is not contiguous");
    }
    return {data_, size()};
  }

  /// The typed view behind an AnySpan or AnyView.
  template <class U>
  [[nodiscard]] auto as() const {
    using Typed = std::conditional_t<std::is_const_v<T>, const U, U>;
    if (this->dtype() != dtype_of<U>) {
      detail::fail(ErrorCode::dtype_mismatch, "as", "the view holds ", this->dtype(), ", not ",
                   dtype_of<U>);
    }
    return TensorSpan<Typed>(static_cast<Typed*>(data_), shape(), strides());
  }

  /// Another layout over the same memory.
  [[nodiscard]] TensorSpan with(const detail::Sublayout& sublayout) const {
    TensorSpan view = *this;
    view.layout_ = sublayout.layout;
    // A null pointer stays null, so that an op can still refuse it.
    if (data_ != nullptr && !view.empty()) {
      // The address is computed as an integer, so that one which wraps is not undefined behaviour
      // and an op can refuse it.
      // NOLINTNEXTLINE(performance-no-int-to-ptr)
      view.data_ = reinterpret_cast<T*>(reinterpret_cast<std::uintptr_t>(data_) +
                                        sublayout.offset * this->element_size());
    }
    return view;
  }

 private:
  T* data_ = nullptr;
  Layout layout_;
};

template <class T>
using TensorView = TensorSpan<const T>;

/// Views whose dtype is known only at run time. Every span, view and tensor converts to them.
using AnySpan = TensorSpan<void>;
using AnyView = TensorSpan<const void>;

}  // namespace csl

#pragma once

#include <optional>
#include <type_traits>

#include "csl/values/scalar.hpp"
#include "csl/values/tensor_span.hpp"

namespace csl {

/// An argument that is a view, a tensor or a number.
class ViewOrScalar {
 public:
  template <class T, std::enable_if_t<std::is_convertible_v<const T&, AnyView>, int> = 0>
  ViewOrScalar(const T& tensor) : view_(tensor) {}

  template <class T, std::enable_if_t<std::is_convertible_v<const T&, Scalar>, int> = 0>
  ViewOrScalar(const T& number) : scalar_(number) {}

  /// These take the same braced lists as AnyView's constructors.
  ViewOrScalar(const void* data, DType dtype, const Dims& shape) : view_(data, dtype, shape) {}
  ViewOrScalar(const void* data, DType dtype, const Dims& shape, const Dims& strides)
      : view_(data, dtype, shape, strides) {}

  /// view() is null if the argument is a number, and scalar() is null if it is a view.
  [[nodiscard]] const AnyView* view() const { return scalar_ ? nullptr : &view_; }
  [[nodiscard]] const Scalar* scalar() const { return scalar_ ? &*scalar_ : nullptr; }

 private:
  AnyView view_;
  std::optional<Scalar> scalar_;
};

}  // namespace csl

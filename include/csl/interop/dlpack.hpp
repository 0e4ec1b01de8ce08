#pragma once

// Views from and to DLPack tensors. Plain C++17.

#include <cstdint>
#include <optional>
#include <utility>

#include "csl/c/dltensor.h"
#include "csl/runtime/tensor.hpp"

namespace csl {

inline DLDataType to_dlpack(DType dtype) {
  const auto bits = static_cast<std::uint8_t>(8 * size_of(dtype));
  return {detail::kDTypeTable[static_cast<int>(dtype)].dlpack_code, bits, 1};
}

namespace detail {

template <class... T>
std::optional<DType> find_dlpack_dtype(DLDataType wanted, TypeList<T...> /*types*/) {
  for (const DType dtype : {dtype_of<T>...}) {
    const DLDataType known = to_dlpack(dtype);
    if (known.code == wanted.code && known.bits == wanted.bits && known.lanes == wanted.lanes) {
      return dtype;
    }
  }
  return std::nullopt;
}

/// Errors are in the name of `op` and its argument `name`.
inline AnySpan view_of_dlpack(const char* op, const char* name, const DLTensor& tensor) {
  const std::optional<DType> dtype = find_dlpack_dtype(tensor.dtype, AllTypes{});
  if (!dtype) {
    fail(ErrorCode::unsupported, op, name, " has a dtype that csl lacks: code ", +tensor.dtype.code,
         ", bits ", +tensor.dtype.bits, ", lanes ", +tensor.dtype.lanes);
  }
  if (tensor.ndim < 0 || tensor.ndim > kMaxRank) {
    fail(ErrorCode::invalid_argument, op, name, " has ndim ", tensor.ndim, ", not 0 to ", kMaxRank);
  }
  if (tensor.ndim > 0 && tensor.shape == nullptr) {
    fail(ErrorCode::invalid_argument, op, "the shape of ", name, " is null");
  }
  const auto address = reinterpret_cast<std::uintptr_t>(tensor.data);
  if (tensor.byte_offset > UINTPTR_MAX - address || tensor.byte_offset > INT64_MAX) {
    fail(ErrorCode::invalid_argument, op, name, " has a byte_offset of ", tensor.byte_offset,
         ", which leads outside the address space");
  }
  // A null pointer stays null, so that an op can still refuse it.
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  void* const data = reinterpret_cast<void*>(address != 0 ? address + tensor.byte_offset : 0);
  const auto rank = static_cast<std::size_t>(tensor.ndim);
  const Dims shape(tensor.shape, rank);
  const Layout layout = tensor.strides != nullptr
                            ? Layout(shape, Dims(tensor.strides, rank), op, name)
                            : Layout(shape, op, name);
  return AnySpan(data, *dtype, {}).with({layout});
}

}  // namespace detail

/// A view has no device, so the caller matches `tensor.device` to the executor.
inline AnySpan view_of(const DLTensor& tensor) {
  return detail::view_of_dlpack("view_of", "the DLTensor", tensor);
}

/// A DLTensor of a view's elements, which holds its own shape and strides.
class DLPackView : public DLTensor {
 public:
  DLPackView(const AnyView& view, DLDevice where)
      : DLTensor{const_cast<void*>(view.data()),
                 where,
                 view.rank(),
                 to_dlpack(view.dtype()),
                 nullptr,
                 nullptr,
                 0},
        view_(view) {
    shape = const_cast<std::int64_t*>(view_.shape().begin());
    strides = const_cast<std::int64_t*>(view_.strides().begin());
  }

  DLPackView(const DLPackView& other) : DLPackView(other.view_, other.device) {}
  DLPackView& operator=(const DLPackView&) = delete;

 private:
  AnyView view_;
};

#ifdef DLPACK_MAJOR_VERSION
/// Hands a tensor to another library, which frees it by the deleter. Its stream must live until
/// then.
template <class T>
DLManagedTensorVersioned* release_to_dlpack(Tensor<T>&& tensor, DLDevice device) {
  struct Owner {
    DLPackView view;
    Tensor<T> tensor;
    DLManagedTensorVersioned managed = {
        {DLPACK_MAJOR_VERSION, DLPACK_MINOR_VERSION},
        this,
        [](auto* self) { delete static_cast<Owner*>(self->manager_ctx); },
        0,
        static_cast<const DLTensor&>(view)};
  };
  auto* const owner = new Owner{{tensor, device}, std::move(tensor)};
  return &owner->managed;
}
#endif

}  // namespace csl

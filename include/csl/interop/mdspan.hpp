#pragma once

// Views from libcu++'s span and mdspan. Needs CCCL on the include path, as nvcc has it.

#include <array>
#include <cstddef>
#include <cstdint>
#include <cuda/std/mdspan>
#include <cuda/std/span>
#include <tuple>
#include <type_traits>

#include "csl/values/tensor_span.hpp"

namespace csl {

template <class T, std::size_t kExtent>
Span<T> view_of(cuda::std::span<T, kExtent> span) {
  return {span.data(), static_cast<std::int64_t>(span.size())};
}

template <class T, class Extents, class Mapping, class Accessor>
TensorSpan<T> view_of(const cuda::std::mdspan<T, Extents, Mapping, Accessor>& span) {
  static_assert(Mapping::template mapping<Extents>::is_always_strided(),
                "csl needs a layout that strides describe");
  static_assert(std::is_same_v<typename Accessor::reference, T&>,
                "csl reads memory directly, so it cannot apply this accessor");
  Dims shape;
  Dims strides;
  if constexpr (Extents::rank() > 0) {
    for (std::size_t axis = 0; axis < Extents::rank(); ++axis) {
      shape.push_back(static_cast<std::int64_t>(span.extent(axis)));
      strides.push_back(static_cast<std::int64_t>(span.stride(axis)));
    }
  }
  const std::array<typename Extents::index_type, Extents::rank()> origin{};
  T* const first = span.empty() ? nullptr
                                : &span.accessor().access(span.data_handle(),
                                                          std::apply(span.mapping(), origin));
  return {first, shape, strides};
}

}  // namespace csl

#pragma once

// Views of Thrust's vectors, and Thrust's iterators over flat views.

#include <thrust/device_ptr.h>
#include <thrust/device_vector.h>

#include <cstdint>

#include "csl/values/tensor_span.hpp"

namespace csl {

template <class T, class Allocator>
Span<T> view_of(thrust::device_vector<T, Allocator>& vector) {
  return {thrust::raw_pointer_cast(vector.data()), static_cast<std::int64_t>(vector.size())};
}

template <class T, class Allocator>
View<T> view_of(const thrust::device_vector<T, Allocator>& vector) {
  return {thrust::raw_pointer_cast(vector.data()), static_cast<std::int64_t>(vector.size())};
}

/// Its memory would be freed under the view.
template <class T, class Allocator>
void view_of(const thrust::device_vector<T, Allocator>&& vector) = delete;

/// A span's own iterators are plain pointers, which Thrust takes for host memory unless it is given
/// a policy. These say that the memory is the GPU's.
template <class T>
thrust::device_ptr<T> device_begin(Span<T> span) {
  return thrust::device_ptr<T>(span.begin());
}

template <class T>
thrust::device_ptr<T> device_end(Span<T> span) {
  return thrust::device_ptr<T>(span.end());
}

}  // namespace csl

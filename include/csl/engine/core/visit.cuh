#pragma once

// How a kernel turns a dtype or a size that it reads at run time into a compile-time one.

#include <type_traits>

#include "csl/values/dtype.hpp"
#include "csl/values/macros.hpp"

namespace csl::detail {

template <int Least, int Most, class Visit>
CSL_INLINE void visit_type(TypeList<> /*types*/, DType /*dtype*/, const Visit& /*visit*/) {}

/// Calls `visit(TypeTag<T>{})` if `dtype` stands for a listed type of `Least` to `Most` bytes.
template <int Least, int Most, class T, class... Rest, class Visit>
CSL_INLINE void visit_type(TypeList<T, Rest...> /*types*/, DType dtype, const Visit& visit) {
  if constexpr (sizeof(T) >= Least && sizeof(T) <= Most) {
    if (dtype == dtype_of<T>) {
      visit(TypeTag<T>{});
      return;
    }
  }
  visit_type<Least, Most>(TypeList<Rest...>{}, dtype, visit);
}

template <class... T>
CSL_INLINE constexpr bool has_size(TypeList<T...> /*types*/, int size) {
  // NOLINTNEXTLINE(misc-redundant-expression): several types have one size.
  return ((static_cast<int>(sizeof(T)) == size) || ...);
}

/// Calls `visit` with `size` as a std::integral_constant. It is the size of a listed type, and at
/// most `Largest`.
template <int Largest, class... T, class Visit>
CSL_INLINE void visit_size([[maybe_unused]] TypeList<T...> types, [[maybe_unused]] int size,
                           [[maybe_unused]] const Visit& visit) {
  constexpr bool kIsListed = has_size(TypeList<T...>{}, Largest);
  if constexpr (((sizeof(T) < Largest) || ...)) {
    if (!kIsListed || size < Largest) {
      visit_size<Largest / 2>(types, size, visit);
      return;
    }
  }
  if constexpr (kIsListed) {
    visit(std::integral_constant<int, Largest>{});
  }
}

}  // namespace csl::detail

#pragma once

// What CMake's options put into this build of the compiled ops.

#include <initializer_list>

#include "csl/engine/core/launch.cuh"
#include "csl/values/dtype.hpp"

namespace csl::detail {

inline constexpr Backends kBuiltBackends = CSL_HOST_EXECUTOR ? Backends::both : Backends::gpu;

/// Whether this build has maths for `dtype`. CSL_OMITTED_DTYPES has a bit set for each DType that
/// it leaves out.
CSL_INLINE constexpr bool is_built(DType dtype) {
  return (CSL_OMITTED_DTYPES >> static_cast<unsigned>(dtype) & 1) == 0;
}

template <class... T>
inline constexpr bool kIsBuilt = (is_built(dtype_of<T>) && ...);

template <class T>
using IfBuilt = std::conditional_t<kIsBuilt<T>, TypeList<T>, TypeList<>>;

/// Those of a TypeList that this build has maths for.
template <class Types>
using Built = decltype(those_of<IfBuilt>(Types{}));

inline void require_built(const char* op, std::initializer_list<DType> dtypes) {
  for (const DType dtype : dtypes) {
    if (!is_built(dtype)) {
      fail(ErrorCode::unsupported, op, "this build has no maths for ", dtype,
           "; take it out of CSL_OMIT_DTYPES and rebuild csl");
    }
  }
}

/// Like csl::dispatch, but compiles `visit` only for the types that this build has, and throws for
/// the others.
template <class Types, class Visit>
void dispatch_built(const char* op, Types types, DType dtype, const Visit& visit,
                    const char* argument = "input") {
  dispatch(
      op, types, dtype,
      [&](auto tag) {
        if constexpr (kIsBuilt<typename decltype(tag)::type>) {
          visit(tag);
        } else {
          require_built(op, {dtype});
        }
      },
      argument);
}

}  // namespace csl::detail

#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>

#include <cstdint>
#include <initializer_list>
#include <string>
#include <type_traits>

#include "csl/values/error.hpp"

namespace csl {

/// An element type known at run time. The values never change.
enum class DType : std::uint8_t {
  f16 = 0,
  bf16 = 1,
  f32 = 2,
  f64 = 3,
  i8 = 4,
  u8 = 5,
  i32 = 6,
  i64 = 7,
  boolean = 8,
  e4m3 = 9,
  e5m2 = 10,
};

template <class... T>
struct TypeList {};

template <class... A, class... B>
constexpr TypeList<A..., B...> operator+(TypeList<A...> /*a*/, TypeList<B...> /*b*/) {
  return {};
}

/// Carries a type into a generic lambda.
template <class T>
struct TypeTag {
  using type = T;
};

/// The C++ type of each DType, in the order of the values.
using AllTypes = TypeList<__half, __nv_bfloat16, float, double, std::int8_t, std::uint8_t,
                          std::int32_t, std::int64_t, bool, __nv_fp8_e4m3, __nv_fp8_e5m2>;
using FloatTypes = TypeList<__half, __nv_bfloat16, float, double>;
using IntegerTypes = TypeList<std::int8_t, std::uint8_t, std::int32_t, std::int64_t>;
using NumberTypes = decltype(FloatTypes{} + IntegerTypes{});

namespace detail {

template <class T, class... Listed>
constexpr int position_in(TypeList<Listed...> /*list*/) {
  int position = 0;
  const bool found = ((std::is_same_v<T, Listed> || (++position, false)) || ...);
  return found ? position : -1;
}

template <class T>
constexpr DType find_dtype() {
  constexpr int kPosition = position_in<std::remove_cv_t<T>>(AllTypes{});
  static_assert(kPosition >= 0, "csl has no DType for this element type");
  return static_cast<DType>(kPosition);
}

}  // namespace detail

template <class T>
inline constexpr DType dtype_of = detail::find_dtype<T>();

inline std::string to_string(DType dtype) {
  constexpr const char* kNames[] = {"f16", "bf16", "f32",  "f64",  "i8",  "u8",
                                    "i32", "i64",  "bool", "e4m3", "e5m2"};
  const auto value = static_cast<unsigned>(dtype);
  return value < std::size(kNames) ? kNames[value] : detail::text("dtype ", value);
}

namespace detail {

[[noreturn, gnu::cold, gnu::noinline]] inline void refuse_dtype(
    const char* op, const char* argument, DType dtype, std::initializer_list<DType> taken) {
  std::string names;
  for (const DType other : taken) {
    names += " " + to_string(other);
  }
  fail(ErrorCode::unsupported, op, "no kernel for ", dtype, "; it takes", names, " as the ",
       argument);
}

template <class... Listed>
constexpr bool is_among(TypeList<Listed...> /*list*/, DType dtype) {
  return ((dtype == dtype_of<Listed>) || ...);
}

}  // namespace detail

/// Calls `visit(TypeTag<T>{})` for the listed type that `dtype` stands for. Any other dtype is an
/// error in the name of `op` and its `argument`.
template <class... Listed, class Visit>
void dispatch(const char* op, TypeList<Listed...> /*list*/, DType dtype, const Visit& visit,
              const char* argument = "input") {
  if (!((dtype == dtype_of<Listed> && (visit(TypeTag<Listed>{}), true)) || ...)) {
    detail::refuse_dtype(op, argument, dtype, {dtype_of<Listed>...});
  }
}

/// Bytes per element. `where` is the name that an error carries.
inline int size_of(DType dtype, const char* where = "size_of") {
  int size = 0;
  dispatch(
      where, AllTypes{}, dtype, [&](auto tag) { size = sizeof(typename decltype(tag)::type); },
      "dtype");
  return size;
}

}  // namespace csl

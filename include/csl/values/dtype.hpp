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

// The one table of dtypes: the enumerator, the name, the C++ type and DLPack's type code. A dtype's
// value is its place in the table and never changes, so add new ones at the end. cmake/ops.cmake
// reads the names from here.
// clang-format off
#define CSL_DTYPE_TABLE(ROW)              \
  ROW(f16,     "f16",  __half,        2)  \
  ROW(bf16,    "bf16", __nv_bfloat16, 4)  \
  ROW(f32,     "f32",  float,         2)  \
  ROW(f64,     "f64",  double,        2)  \
  ROW(i8,      "i8",   std::int8_t,   0)  \
  ROW(u8,      "u8",   std::uint8_t,  1)  \
  ROW(i32,     "i32",  std::int32_t,  0)  \
  ROW(i64,     "i64",  std::int64_t,  0)  \
  ROW(boolean, "bool", bool,          6)  \
  ROW(e4m3,    "e4m3", __nv_fp8_e4m3, 10) \
  ROW(e5m2,    "e5m2", __nv_fp8_e5m2, 12)
// clang-format on

/// An element type known at run time.
enum class DType : std::uint8_t {
#define CSL_ROW(enumerator, name, Type, dlpack_code) enumerator,
  CSL_DTYPE_TABLE(CSL_ROW)
#undef CSL_ROW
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

// NOLINTNEXTLINE(bugprone-macro-parentheses): each row continues a sum.
#define CSL_ROW(enumerator, name, Type, dlpack_code) +TypeList<Type>()
/// The C++ type of each DType, in the order of the values.
using AllTypes = decltype(TypeList<>() CSL_DTYPE_TABLE(CSL_ROW));
#undef CSL_ROW

namespace detail {

struct DTypeRow {
  DType dtype;
  const char* name;
  std::uint8_t dlpack_code;
};

inline constexpr DTypeRow kDTypeTable[] = {
#define CSL_ROW(enumerator, name, Type, dlpack_code) {DType::enumerator, name, dlpack_code},
    CSL_DTYPE_TABLE(CSL_ROW)
#undef CSL_ROW
};

template <class T>
using IfFloat =
    std::conditional_t<!std::is_integral_v<T> && (sizeof(T) > 1), TypeList<T>, TypeList<>>;

template <class T>
using IfInteger =
    std::conditional_t<std::is_integral_v<T> && !std::is_same_v<T, bool>, TypeList<T>, TypeList<>>;

template <template <class> class If, class... T>
auto those_of(TypeList<T...> /*types*/) -> decltype((If<T>{} + ...));

}  // namespace detail

/// The types that maths is done on. The 8-bit floats and bool are not among them.
using FloatTypes = decltype(detail::those_of<detail::IfFloat>(AllTypes{}));
using IntegerTypes = decltype(detail::those_of<detail::IfInteger>(AllTypes{}));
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
  const auto value = static_cast<unsigned>(dtype);
  return value < std::size(detail::kDTypeTable) ? detail::kDTypeTable[value].name
                                                : detail::text("dtype ", value);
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

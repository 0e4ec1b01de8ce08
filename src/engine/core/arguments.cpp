#include "engine/core/arguments.hpp"

#include <cmath>

#include "csl/engine/core/validate.hpp"

namespace csl::detail {

DType common_dtype(const char* op, const AnySpan& out, bool writes_bool, const AnyView* a,
                   const AnyView* b) {
  if (a == nullptr && b == nullptr) {
    fail(ErrorCode::invalid_argument, op, "both inputs are numbers; one must be a tensor");
  }
  if (a != nullptr && b != nullptr) {
    if (writes_bool) {
      require_dtype(op, {"input", 1}, b->dtype(), {"input", 0}, a->dtype());
    } else {
      require_dtype(op, {"input", 0}, a->dtype(), {"output"}, out.dtype());
      require_dtype(op, {"input", 1}, b->dtype(), {"output"}, out.dtype());
    }
  }
  const DType dtype = (a != nullptr ? a : b)->dtype();
  if (writes_bool) {
    require_dtype(op, {"output"}, out.dtype(), {"result"}, DType::boolean);
  } else {
    require_dtype(op, {"input"}, dtype, {"output"}, out.dtype());
  }
  return dtype;
}

bool is_representable(DType dtype, Scalar value) {
  bool holds = true;
  dispatch("is_representable", AllTypes{}, dtype, [&](auto tag) {
    using T = typename decltype(tag)::type;
    if constexpr (std::is_integral_v<T>) {
      holds = value.visit([](auto number) {
        // A long double holds every int64 and every double.
        return static_cast<long double>(numeric_cast<T>(number)) ==
               static_cast<long double>(number);
      });
    }
  });
  return holds;
}

void require_representable(const char* op, Argument name, DType dtype, Scalar value) {
  if (!is_representable(dtype, value)) {
    fail(ErrorCode::invalid_argument, op, dtype, " cannot hold the number ", value, " given as ",
         name);
  }
}

bool is_whole(Scalar value) {
  const auto real = saturated<double>(value);
  return std::trunc(real) == real;
}

void require_whole(const char* op, const char* name, DType dtype, Scalar value) {
  if (!is_whole(value)) {
    fail(ErrorCode::invalid_argument, op, dtype, " takes whole numbers, not ", value, " for ",
         name);
  }
}

void require_index_dtype(const char* op, const char* name, DType dtype, std::int64_t count) {
  if (dtype != DType::i64 && (dtype != DType::i32 || count > std::int64_t{1} << 31)) {
    fail(ErrorCode::dtype_mismatch, op, "the ", name, " is ", dtype, ", which cannot index ", count,
         " elements; use i64, or i32 for up to 2^31");
  }
}

void require_not_negative(const char* op, const char* name, double value) {
  if (!(value >= 0)) {
    fail(ErrorCode::invalid_argument, op, name, " must be 0 or more, not ", value);
  }
}

AnyView along_axis(const char* op, const char* name, const AnyView& parameter, const AnyView& x,
                   Axis given) {
  if (parameter.size() == 1 && parameter.rank() <= 1) {
    if (given != 1) {
      resolve_axis(op, given, greater(x.rank(), 1));
    }
    return parameter.reshaped({});
  }
  const int axis = resolve_axis(op, given, x.rank());
  if (parameter.shape() != Dims{x.shape()[axis]}) {
    fail(ErrorCode::shape_mismatch, op, "the ", name, " has shape ", parameter.shape(),
         ", not one value per index of axis ", axis, " of ", x.shape());
  }
  Dims shape = Dims::filled(x.rank() - axis, 1);
  shape[0] = parameter.size();
  return parameter.reshaped(shape);
}

}  // namespace csl::detail

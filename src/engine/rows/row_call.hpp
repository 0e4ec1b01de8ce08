#pragma once

#include <cstdint>
#include <optional>

#include "csl/engine/core/axis_set.hpp"
#include "csl/runtime/executor.hpp"
#include "engine/rows/row_work.hpp"

namespace csl::detail {

/// Whether an optional argument was left as `{}`.
template <class T>
bool is_absent(const TensorSpan<T>& view) {
  return view.data() == nullptr && view.shape() == Dims{0};
}

/// The arguments of a row op. Those that are null or absent are not used.
struct RowCall {
  /// What the op writes: a result for each element, or a value or a position for each row.
  enum class Result : std::uint8_t { elements, value, position };

  const char* op;
  Executor executor;
  Result result;
  const AnySpan& out;
  const AnyView& x;
  AxisSet axes;  ///< The reduced axes.
  const AnySpan& scratch;
  const AnyView* weight = nullptr;
  const AnyView* bias = nullptr;
  const AnyView* residual = nullptr;
  const AnySpan* residual_sum = nullptr;
  bool allows_in_place = true;  ///< Whether an output of elements may be the input or the residual.

  /// Checks the call, and returns it in the planners' form, or nothing if `x` has no elements.
  /// `state_bytes` is the size of the op's state.
  [[nodiscard]] std::optional<RowWork> validate(std::int64_t state_bytes) const;

  /// The row ops take only such calls. Others run as chains; see kernels/rows/as_chain.hpp.
  [[nodiscard]] bool has_one_float_dtype() const;

  /// The elements in a row.
  [[nodiscard]] std::int64_t row_length() const;
};

}  // namespace csl::detail

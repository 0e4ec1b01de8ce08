#pragma once

#include <cstdint>

#include "csl/ops/chain.hpp"

namespace csl::detail {

/// What a chain computes in.
enum class Arithmetic : std::uint8_t {
  integer,  ///< The one integer dtype of all its tensors, which wraps and truncates.
  f32,
  f64,
  double_double,  ///< For integers that a double would round.
};

/// The cheapest that gives the right answer.
Arithmetic choose_arithmetic(DType out, const Chain& chain);

/// Whether some operand may be a fraction that was rounded to fit a double.
bool has_rounded_operand(const Chain& chain);

/// The same step in terms of the ops that kernels know.
Chain::Step lowered(const Chain::Step& step);

}  // namespace csl::detail

#pragma once

// Decides, on the host, which number type a chain computes in.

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

/// The cheapest arithmetic that gives the right answer for this chain and an output of dtype `out`.
Arithmetic choose_arithmetic(DType out, const Chain& chain);

/// Whether some operand may be a fraction that was rounded to fit a double: a number such as 0.7,
/// or an element of an f64 tensor. DoubleDoubleSteps explains why that matters.
bool has_rounded_operand(const Chain& chain);

/// The same step in terms of the ops that kernels know: neg becomes a mul by -1, and reciprocal a
/// divide_into 1.
Chain::Step lowered(const Chain::Step& step);

}  // namespace csl::detail

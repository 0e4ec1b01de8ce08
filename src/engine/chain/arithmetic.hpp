#pragma once

// Decides, on the host, which number type a chain computes in.

#include <cstdint>

#include "csl/ops/chain.hpp"

namespace csl::detail {

/// The op's name in error messages.
inline constexpr const char* kEvaluate = "evaluate";

/// The elementwise engine takes chains of this many steps and tensors, if it knows their steps. All
/// others run on the row chain kernel.
inline constexpr int kMaxElementwiseSteps = 16;
inline constexpr int kMaxElementwiseInputs = 5;

bool suits_elementwise_engine(const Chain& chain);

/// Whether a step writes its tensor.
inline bool writes(Chain::Op op) {
  return op == Chain::Op::store || op == Chain::Op::dynamic_scale;
}

/// By how much a step changes the number of saved values; see Chain::Step.
inline int stack_change(const Chain::Step& step) {
  if (step.input == Chain::Step::kSaved) {
    return step.op == Chain::Op::where ? -2 : -1;
  }
  return step.op == Chain::Op::load ? 1 : 0;
}

/// What a chain computes in.
enum class Arithmetic : std::uint8_t {
  integer,  ///< The one integer dtype of all its tensors, which wraps and truncates.
  f32,
  f64,
  double_double,  ///< For integers that a double would round.
};

/// The cheapest arithmetic that gives the right answer for this chain and an output of dtype `out`.
Arithmetic choose_arithmetic(DType out, const Chain& chain);

/// What the row chain kernel computes in. That is never a double-double.
struct RowArithmetic {
  Arithmetic kind;
  DType integer_dtype;   ///< What integers wrap to.
  bool may_approximate;  ///< No output has more precision than a 16-bit float.
};

/// Throws if none gives the right answer.
RowArithmetic choose_row_arithmetic(const char* op, DType out, const Chain& chain,
                                    std::int64_t row_length);

/// Whether some operand may be a fraction that was rounded to fit a double: a number such as 0.7,
/// or an element of an f64 tensor. DoubleDoubleSteps explains why that matters.
bool has_rounded_operand(const Chain& chain);

/// The same step in terms of the ops that kernels know: neg becomes a mul by -1, and reciprocal a
/// divide_into 1.
Chain::Step lowered(const Chain::Step& step);

}  // namespace csl::detail

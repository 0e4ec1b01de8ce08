#pragma once

#include <cstdint>

#include "csl/ops/activation.hpp"
#include "csl/values/view_or_scalar.hpp"

namespace csl {

/// Elementwise steps, put together at run time, that evaluate() runs as one kernel:
///
///     csl::evaluate(stream, out, csl::Chain(x).add(bias).add(residual).relu());
///
/// Each step takes the value so far, and means what the op of its name does. A chain keeps copies
/// of its views and never allocates. A step past a limit throws, and leaves the chain as it was.
class Chain {
 public:
  static constexpr int kMaxSteps = 16;
  static constexpr int kMaxInputs = 5;  ///< The first, and four in steps.

  enum class Op : std::uint8_t {
    // Those up to relu take a second operand.
    add,
    sub,
    mul,
    div,
    max,
    min,
    prelu,
    subtract_from,
    divide_into,
    relu,
    clip,
    sigmoid,
    tanh,
    silu,
    gelu,
    gelu_tanh,
    mish,
    hardswish,
    hardsigmoid,
    elu,
    selu,
    softplus,
    softsign,
    abs,
    exp,
    log,
    erf,
    sqrt,
    rsqrt,
    round,
    // These run as mul and divide_into, but differ from them for integers.
    neg,
    reciprocal,
  };

  struct Step {
    Op op;
    int input;  ///< The second operand's place among the inputs, or 0 for the first parameter.
    Scalar parameters[2];
  };

  explicit Chain(const AnyView& x) { inputs_[0] = x; }

  Chain& add(const ViewOrScalar& b) { return combine(Op::add, b); }
  Chain& sub(const ViewOrScalar& b) { return combine(Op::sub, b); }
  Chain& mul(const ViewOrScalar& b) { return combine(Op::mul, b); }
  Chain& div(const ViewOrScalar& b) { return combine(Op::div, b); }
  Chain& max(const ViewOrScalar& b) { return combine(Op::max, b); }
  Chain& min(const ViewOrScalar& b) { return combine(Op::min, b); }
  Chain& prelu(const ViewOrScalar& slope) { return combine(Op::prelu, slope); }

  /// These two have the value so far on the right.
  Chain& subtract_from(const ViewOrScalar& a) { return combine(Op::subtract_from, a); }
  Chain& divide_into(const ViewOrScalar& a) { return combine(Op::divide_into, a); }

  Chain& neg() { return append(Op::neg); }
  Chain& reciprocal() { return append(Op::reciprocal); }
  Chain& leaky_relu(double slope = 0.01) { return prelu(slope); }
  Chain& relu() { return append(Op::relu); }
  Chain& clip(Scalar lo, Scalar hi) { return append(Op::clip, lo, hi); }
  Chain& sigmoid() { return append(Op::sigmoid); }
  Chain& tanh() { return append(Op::tanh); }
  Chain& silu() { return append(Op::silu); }
  Chain& gelu() { return append(Op::gelu); }
  Chain& gelu_tanh() { return append(Op::gelu_tanh); }
  Chain& mish() { return append(Op::mish); }
  Chain& hardswish() { return append(Op::hardswish); }
  Chain& hardsigmoid(double alpha = 0.2, double beta = 0.5) {
    return append(Op::hardsigmoid, alpha, beta);
  }
  Chain& elu(double alpha = 1) { return append(Op::elu, alpha); }
  Chain& selu(double alpha = kSeluAlpha, double gamma = kSeluGamma) {
    return append(Op::selu, alpha, gamma);
  }
  Chain& softplus() { return append(Op::softplus); }
  Chain& softsign() { return append(Op::softsign); }
  Chain& abs() { return append(Op::abs); }
  Chain& exp(double scale = 1, double shift = 0) { return append(Op::exp, scale, shift); }
  Chain& log() { return append(Op::log); }
  Chain& erf() { return append(Op::erf); }
  Chain& sqrt() { return append(Op::sqrt); }
  Chain& rsqrt() { return append(Op::rsqrt); }
  Chain& round() { return append(Op::round); }

  [[nodiscard]] View<Step> steps() const { return {steps_, step_count_}; }
  [[nodiscard]] View<AnyView> inputs() const { return {inputs_, input_count_}; }

 private:
  Chain& append(Op op, Scalar first = 0, Scalar second = 0) {
    if (step_count_ == kMaxSteps) {
      detail::fail(ErrorCode::unsupported, "Chain", "more than ", kMaxSteps, " steps");
    }
    steps_[step_count_++] = {op, 0, {first, second}};
    return *this;
  }

  Chain& combine(Op op, const ViewOrScalar& operand) {
    if (const Scalar* number = operand.scalar()) {
      return append(op, *number);
    }
    if (input_count_ == kMaxInputs) {
      detail::fail(ErrorCode::unsupported, "Chain", "more than ", kMaxInputs, " tensors");
    }
    append(op);
    steps_[step_count_ - 1].input = input_count_;
    inputs_[input_count_++] = *operand.view();
    return *this;
  }

  AnyView inputs_[kMaxInputs];
  int input_count_ = 1;
  Step steps_[kMaxSteps] = {};
  int step_count_ = 0;
};

/// Runs a chain as one kernel. Its inputs broadcast to `out`, and every tensor may have any dtype
/// and layout. If all have one integer dtype, and the single op of each step takes that dtype and
/// those numbers, the result is that of the single ops. Any other chain computes with real numbers,
/// precisely enough for every digit of an integer output, and rounds once.
void evaluate(Executor executor, const AnySpan& out, const Chain& chain);

}  // namespace csl

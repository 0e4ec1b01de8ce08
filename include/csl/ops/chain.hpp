#pragma once

#include <cstdint>

#include "csl/ops/activation.hpp"
#include "csl/values/view_or_scalar.hpp"

namespace csl {

class Chain;

/// The operand of a chain's step: a view, a tensor, a number or another chain.
class ChainOperand : public ViewOrScalar {
 public:
  using ViewOrScalar::ViewOrScalar;
  ChainOperand(const ViewOrScalar& value) : ViewOrScalar(value) {}
  ChainOperand(const Chain& chain) : ViewOrScalar(0), chain_(&chain) {}

  /// Null unless the operand is a chain.
  [[nodiscard]] const Chain* chain() const { return chain_; }

 private:
  const Chain* chain_ = nullptr;
};

/// Steps, put together at run time, that evaluate() runs as one kernel:
///
///     csl::evaluate(stream, out, csl::Chain(x).add(residual).store(sum).rms_norm().mul(weight));
///
/// Each step takes the value so far, and means what the op of its name does. A chain keeps copies
/// of its views and of the chains that are its operands, and never allocates. A step that throws
/// leaves the chain as it was.
class Chain {
 public:
  static constexpr int kMaxSteps = 32;
  static constexpr int kMaxInputs = 10;  ///< All its tensors, those that steps write included.

  // clang-format off
  enum class Op : std::uint8_t {
    // Those up to relu take a second operand.
    add, sub, mul, div, max, min, prelu, subtract_from, divide_into,
    relu, clip, sigmoid, tanh, silu, gelu, gelu_tanh, mish, hardswish, hardsigmoid, elu, selu,
    softplus, softsign, abs, exp, log, erf, sqrt, rsqrt, round,
    // These run as mul and divide_into, but differ from them for integers.
    neg, reciprocal,
    // Those from here to square take a second operand too. `load` starts an operand chain.
    load, mod, fmod, pow, bitwise_and, bitwise_or, bitwise_xor, shift_left, shift_right,
    where, equal, not_equal, less, less_equal, greater, greater_equal,
    logical_and, logical_or, logical_xor,
    square, sign, floor, ceil, celu, thresholded_relu, shrink, isnan, isinf,
    sin, cos, tan, asin, acos, atan, sinh, cosh, asinh, acosh, atanh,
    store,
    // The row steps, of which the reductions come last.
    mask_lengths, mask_causal, rope, dynamic_scale,
    rms_norm, layer_norm, group_norm, softmax, log_softmax,
    reduce_sum, reduce_mean, reduce_max, reduce_min, reduce_prod, reduce_sum_square,
    reduce_log_sum_exp,
  };
  // clang-format on

  /// An operand that is a chain is written out in place: a `load` saves the value so far on a stack
  /// and starts a new one, and a later step whose `input` is kSaved takes the saved value back.
  struct Step {
    static constexpr int kSaved = -1;

    Op op;
    int input;  ///< The place of its tensor among the inputs, 0 for the first parameter, or kSaved.
    Scalar parameters[2];
  };

  explicit Chain(const AnyView& x) { inputs_[0] = x; }

  Chain& add(const ChainOperand& b) { return combine(Op::add, b); }
  Chain& sub(const ChainOperand& b) { return combine(Op::sub, b); }
  Chain& mul(const ChainOperand& b) { return combine(Op::mul, b); }
  Chain& div(const ChainOperand& b) { return combine(Op::div, b); }
  Chain& max(const ChainOperand& b) { return combine(Op::max, b); }
  Chain& min(const ChainOperand& b) { return combine(Op::min, b); }
  Chain& mod(const ChainOperand& b) { return combine(Op::mod, b); }
  Chain& fmod(const ChainOperand& b) { return combine(Op::fmod, b); }
  Chain& pow(const ChainOperand& b) { return combine(Op::pow, b); }
  Chain& prelu(const ChainOperand& slope) { return combine(Op::prelu, slope); }

  /// These two have the value so far on the right.
  Chain& subtract_from(const ChainOperand& a) { return combine(Op::subtract_from, a); }
  Chain& divide_into(const ChainOperand& a) { return combine(Op::divide_into, a); }

  /// Comparisons and logic give 1 or 0, and take anything but 0 as true.
  Chain& equal(const ChainOperand& b) { return combine(Op::equal, b); }
  Chain& not_equal(const ChainOperand& b) { return combine(Op::not_equal, b); }
  Chain& less(const ChainOperand& b) { return combine(Op::less, b); }
  Chain& less_equal(const ChainOperand& b) { return combine(Op::less_equal, b); }
  Chain& greater(const ChainOperand& b) { return combine(Op::greater, b); }
  Chain& greater_equal(const ChainOperand& b) { return combine(Op::greater_equal, b); }
  Chain& logical_and(const ChainOperand& b) { return combine(Op::logical_and, b); }
  Chain& logical_or(const ChainOperand& b) { return combine(Op::logical_or, b); }
  Chain& logical_xor(const ChainOperand& b) { return combine(Op::logical_xor, b); }
  Chain& logical_not() { return equal(0); }
  Chain& isnan() { return append(Op::isnan); }
  Chain& isinf(bool negative = true, bool positive = true) {
    return append(Op::isinf, negative, positive);
  }

  /// These need a chain whose tensors have one integer dtype.
  Chain& bitwise_and(const ChainOperand& b) { return combine(Op::bitwise_and, b); }
  Chain& bitwise_or(const ChainOperand& b) { return combine(Op::bitwise_or, b); }
  Chain& bitwise_xor(const ChainOperand& b) { return combine(Op::bitwise_xor, b); }
  Chain& bitwise_not() { return bitwise_xor(-1); }
  Chain& shift_left(const ChainOperand& b) { return combine(Op::shift_left, b); }
  Chain& shift_right(const ChainOperand& b) { return combine(Op::shift_right, b); }

  /// Keeps the value so far where `condition` is not 0, and takes `other` elsewhere.
  Chain& where(const ChainOperand& condition, const ChainOperand& other) {
    if (condition.view() != nullptr && other.chain() == nullptr && other.scalar() != nullptr) {
      return append_with(*condition.view(), Op::where, *other.scalar());
    }
    Chain longer = *this;
    return *this = longer.push(condition).push(other).pop(Op::where);
  }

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
  Chain& celu(double alpha = 1) { return append(Op::celu, alpha); }
  Chain& selu(double alpha = kSeluAlpha, double gamma = kSeluGamma) {
    return append(Op::selu, alpha, gamma);
  }
  Chain& thresholded_relu(double alpha = 1) { return append(Op::thresholded_relu, alpha); }
  Chain& shrink(double lambda = 0.5, double bias = 0) { return append(Op::shrink, lambda, bias); }
  Chain& softplus() { return append(Op::softplus); }
  Chain& softsign() { return append(Op::softsign); }
  Chain& abs() { return append(Op::abs); }
  Chain& sign() { return append(Op::sign); }
  Chain& square() { return append(Op::square); }
  Chain& exp(double scale = 1, double shift = 0) { return append(Op::exp, scale, shift); }
  Chain& log() { return append(Op::log); }
  Chain& erf() { return append(Op::erf); }
  Chain& sqrt() { return append(Op::sqrt); }
  Chain& rsqrt() { return append(Op::rsqrt); }
  Chain& round() { return append(Op::round); }
  Chain& floor() { return append(Op::floor); }
  Chain& ceil() { return append(Op::ceil); }
  Chain& sin() { return append(Op::sin); }
  Chain& cos() { return append(Op::cos); }
  Chain& tan() { return append(Op::tan); }
  Chain& asin() { return append(Op::asin); }
  Chain& acos() { return append(Op::acos); }
  Chain& atan() { return append(Op::atan); }
  Chain& sinh() { return append(Op::sinh); }
  Chain& cosh() { return append(Op::cosh); }
  Chain& asinh() { return append(Op::asinh); }
  Chain& acosh() { return append(Op::acosh); }
  Chain& atanh() { return append(Op::atanh); }

  /// Writes the value so far, which goes on unrounded.
  Chain& store(const AnySpan& out) { return append_with(out, Op::store); }

  /// These two work over the axes from `axis` on. Weights and biases are mul and add steps.
  Chain& rms_norm(double epsilon = 1e-5, Axis axis = -1) {
    return append(Op::rms_norm, epsilon, std::int64_t{axis});
  }
  Chain& layer_norm(double epsilon = 1e-5, Axis axis = -1) {
    return append(Op::layer_norm, epsilon, std::int64_t{axis});
  }

  /// The channels are axis 1.
  Chain& group_norm(std::int64_t groups, double epsilon = 1e-5) {
    return append(Op::group_norm, epsilon, groups);
  }

  /// A row that is all -inf gives NaN, or with `zeros_if_masked` zeros.
  Chain& softmax(Axis axis = -1, bool zeros_if_masked = false) {
    return append(Op::softmax, zeros_if_masked, std::int64_t{axis});
  }
  Chain& log_softmax(Axis axis = -1) { return append(Op::log_softmax, 0, std::int64_t{axis}); }

  /// Reductions over `axes`, or over all axes if that is empty. The rank of the output says whether
  /// later tensors drop those axes or have 1 for them. In an operand chain, the result is broadcast
  /// back along them.
  Chain& reduce_sum(const Dims& axes = {}) { return reduce(Op::reduce_sum, axes); }
  Chain& reduce_mean(const Dims& axes = {}) { return reduce(Op::reduce_mean, axes); }
  Chain& reduce_max(const Dims& axes = {}) { return reduce(Op::reduce_max, axes); }
  Chain& reduce_min(const Dims& axes = {}) { return reduce(Op::reduce_min, axes); }
  Chain& reduce_prod(const Dims& axes = {}) { return reduce(Op::reduce_prod, axes); }
  Chain& reduce_sum_square(const Dims& axes = {}) { return reduce(Op::reduce_sum_square, axes); }
  Chain& reduce_log_sum_exp(const Dims& axes = {}) { return reduce(Op::reduce_log_sum_exp, axes); }

  /// Writes max|x| / limit to the f32 `scales`, and divides by it. Their last extent is the number
  /// of groups in the last axis. If an integer tensor is written next, the quotients are rounded.
  Chain& dynamic_scale(const AnySpan& scales, double limit) {
    return append_with(scales, Op::dynamic_scale, limit);
  }

  /// Rotates pairs of elements along the last axis. A row of `table` has n cosines and then n
  /// sines, for the first 2 n elements. Element i pairs with i + n or, if `interleaved`, with its
  /// neighbour. The axes of `positions`, which pick the rows of the table, are the value's first.
  Chain& rope(const AnyView& table, const AnyView& positions, bool interleaved = false) {
    require_room(1, 2);
    append_with(table, Op::rope, interleaved);
    inputs_[input_count_++] = positions;
    return *this;
  }

  /// Sets the last axis to -inf from an index on, which is read from `lengths`. Its axes are the
  /// value's first.
  Chain& mask_lengths(const AnyView& lengths) { return append_with(lengths, Op::mask_lengths); }

  /// The same for the last two axes, of queries and keys: the last query sees `key_lengths` keys,
  /// or all of them if that is `{}`, and each query before it one fewer.
  Chain& mask_causal(const AnyView& key_lengths = {}) {
    const bool is_absent = key_lengths.data() == nullptr && key_lengths.shape() == Dims{0};
    return is_absent ? append(Op::mask_causal) : append_with(key_lengths, Op::mask_causal);
  }

  [[nodiscard]] View<Step> steps() const { return {steps_, step_count_}; }
  [[nodiscard]] View<AnyView> inputs() const { return {inputs_, input_count_}; }

 private:
  void require_room(int steps, int inputs) const {
    if (input_count_ + inputs > kMaxInputs) {
      detail::fail(ErrorCode::unsupported, "Chain", "more than ", kMaxInputs, " tensors");
    }
    if (step_count_ + steps > kMaxSteps) {
      detail::fail(ErrorCode::unsupported, "Chain", "more than ", kMaxSteps, " steps");
    }
  }

  Chain& append(Op op, Scalar first = 0, Scalar second = 0) {
    require_room(1, 0);
    steps_[step_count_++] = {op, 0, {first, second}};
    return *this;
  }

  Chain& append_with(const AnyView& tensor, Op op, Scalar parameter = 0) {
    require_room(1, 1);
    steps_[step_count_++] = {op, input_count_, {parameter, 0}};
    inputs_[input_count_++] = tensor;
    return *this;
  }

  Chain& combine(Op op, const ChainOperand& operand) {
    if (const Chain* other = operand.chain()) {
      require_room(other->step_count_ + 2, other->input_count_);
      return push(operand).pop(op);
    }
    const Scalar* number = operand.scalar();
    return number != nullptr ? append(op, *number) : append_with(*operand.view(), op);
  }

  /// Saves the value so far, and starts a new one from `operand`, which may be this very chain.
  Chain& push(const ChainOperand& operand) {
    const Chain* other = operand.chain();
    if (other == nullptr) {
      return combine(Op::load, operand);
    }
    const int steps = other->step_count_;
    const int inputs = other->input_count_;
    const int first = input_count_;
    require_room(steps + 1, inputs);
    append_with(other->inputs_[0], Op::load);
    for (int i = 1; i < inputs; ++i) {
      inputs_[input_count_++] = other->inputs_[i];
    }
    for (int s = 0; s < steps; ++s) {
      Step& step = steps_[step_count_++] = other->steps_[s];
      step.input += step.input > 0 ? first : 0;
    }
    return *this;
  }

  Chain& pop(Op op) {
    append(op);
    steps_[step_count_ - 1].input = Step::kSaved;
    return *this;
  }

  /// The axes become one parameter, with bit kMaxRank + a set for axis a.
  Chain& reduce(Op op, const Dims& axes) {
    std::int64_t bits = 0;
    for (const std::int64_t axis : axes) {
      detail::resolve_axis("Chain", axis, kMaxRank);
      if ((bits >> (kMaxRank + axis) & 1) != 0) {
        detail::fail(ErrorCode::invalid_argument, "Chain", "the axes ", axes, " name axis ", axis,
                     " twice");
      }
      bits |= std::int64_t{1} << (kMaxRank + axis);
    }
    return append(op, 0, bits);
  }

  AnyView inputs_[kMaxInputs];
  int input_count_ = 1;
  Step steps_[kMaxSteps] = {};
  int step_count_ = 0;
};

/// Runs a chain as one kernel. Its inputs broadcast to `out`, or before a reduction to each other,
/// and every tensor may have any dtype and layout. If all have one integer dtype, and the single op
/// of each step takes that dtype and those numbers, the result is that of the single ops. Any other
/// chain computes with real numbers, precisely enough for every digit of an integer output, and
/// rounds once.
void evaluate(Executor executor, const AnySpan& out, const Chain& chain);

}  // namespace csl

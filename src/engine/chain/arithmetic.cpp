#include "engine/chain/arithmetic.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "engine/core/arguments.hpp"

namespace csl::detail {
namespace {

using Op = Chain::Op;

/// Whether the op of the step's name, called by itself, would take this integer dtype and the
/// step's numbers.
bool has_integer_op(const Chain::Step& step, DType dtype) {
  const auto among = [&](Op first, Op last) { return step.op >= first && step.op <= last; };
  if (step.op == Op::clip || among(Op::bitwise_and, Op::bitwise_xor)) {
    return is_whole(step.parameters[0]) && is_whole(step.parameters[1]);
  }
  if (step.op != Op::prelu && (step.op < Op::relu || among(Op::load, Op::sign))) {
    return is_representable(dtype, step.parameters[0]);
  }
  return step.op == Op::relu || step.op == Op::abs || step.op == Op::neg || step.op == Op::store ||
         (among(Op::reduce_sum, Op::reduce_sum_square) && step.op != Op::reduce_mean);
}

template <class Holds>
bool any_step(const Chain& chain, const Holds& holds) {
  return std::any_of(chain.steps().begin(), chain.steps().end(), holds);
}

bool has_step(const Chain& chain, Op first, Op last) {
  return any_step(chain,
                  [&](const Chain::Step& step) { return step.op >= first && step.op <= last; });
}

bool has_integer_ops(const Chain& chain, DType dtype) {
  return !any_step(chain, [&](const Chain::Step& step) { return !has_integer_op(step, dtype); });
}

/// Whether `holds(dtype, is_output)` for any tensor of values. Scales, positions and lengths are
/// not such tensors.
template <class Holds>
bool any_tensor(DType out, const Chain& chain, const Holds& holds) {
  return holds(out, true) || holds(chain.inputs()[0].dtype(), false) ||
         any_step(chain, [&](const Chain::Step& step) {
           return step.input > 0 && (step.op <= Op::store || step.op == Op::rope) &&
                  holds(chain.inputs()[step.input].dtype(), step.op == Op::store);
         });
}

/// The integer dtype of all tensors, if they have one and every step has an op for it. Bools do not
/// count in a chain that compares or selects.
std::optional<DType> sole_integer_dtype(DType out, const Chain& chain) {
  const bool allows_bools = has_step(chain, Op::where, Op::logical_xor);
  std::optional<DType> sole;
  const bool is_mixed = any_tensor(out, chain, [&](DType dtype, bool /*is_output*/) {
    if (allows_bools && dtype == DType::boolean) {
      return false;
    }
    sole = sole.value_or(dtype);
    return dtype != sole || !is_integer(dtype);
  });
  return !is_mixed && sole && has_integer_ops(chain, *sole) ? sole : std::nullopt;
}

/// A bound on the magnitudes of an integer or bool dtype, and 0 for a float.
double integer_range(DType dtype) {
  return is_integer(dtype) || dtype == DType::boolean ? std::ldexp(1, 8 * size_of(dtype)) : 0;
}

/// Follows how each step can enlarge a value, starting from the range of its dtype. A float tensor,
/// or a step such as exp, leaves the value with no such bound.
class MagnitudeBound {
 public:
  MagnitudeBound(const Chain& chain, double row_length)
      : value_(integer_range(chain.inputs()[0].dtype())),
        largest_(value_),
        is_bounded_(value_ > 0) {
    for (const Chain::Step& step : chain.steps()) {
      const bool has_tensor = step.input > 0 && step.op < Op::store;
      follow(lowered(step), has_tensor ? integer_range(chain.inputs()[step.input].dtype()) : -1,
             row_length);
    }
  }

  /// The largest whole number that the steps can make of integer tensors.
  [[nodiscard]] double largest() const { return largest_; }

  /// What the chain must represent to the last digit, for outputs that range up to `range`.
  [[nodiscard]] double largest_exact(double range) const {
    return is_bounded_ ? largest_ : std::max(largest_, range);
  }

 private:
  /// `range` is that of the step's tensor, or negative if it has none.
  void follow(const Chain::Step& step, double range, double row_length) {
    const auto finite = [&](int index) {
      const auto number = saturated<double>(step.parameters[index]);
      return std::isfinite(number) ? number : 0;
    };
    is_bounded_ = is_bounded_ && range != 0;
    if (step.input == Chain::Step::kSaved) {
      depth_ += stack_change(step);
      range = std::exchange(value_, saved_[depth_]);
    }
    const bool is_number = range < 0;
    const double other = is_number ? std::fabs(finite(0)) : range;
    switch (step.op) {  // clang-format off
      case Op::load: saved_[depth_++] = std::exchange(value_, other); break;
      case Op::add: case Op::sub: case Op::subtract_from: value_ += other; break;
      case Op::mul: value_ *= other; break;
      case Op::square: value_ *= value_; break;
      case Op::prelu: value_ *= std::max(other, 1.0); break;
      case Op::div: value_ /= !is_number || other == 0 ? 1 : other; break;
      case Op::max: value_ = std::max(value_, is_number ? finite(0) : other); break;
      case Op::min: value_ = std::max(value_, is_number ? -finite(0) : other); break;
      case Op::clip: value_ = std::max({value_, finite(0), -finite(1)}); break;
      case Op::where: case Op::mod: value_ = std::max(value_, other); break;
      case Op::shrink: value_ += std::fabs(finite(1)); break;
      case Op::reduce_sum: case Op::reduce_mean: value_ *= row_length; break;
      case Op::reduce_sum_square: value_ *= value_ * row_length; break;
      case Op::divide_into: value_ = other; is_bounded_ = false; break;
      case Op::exp: case Op::rsqrt: case Op::elu: case Op::selu: case Op::celu: case Op::pow:
      case Op::tan: case Op::sinh: case Op::cosh: case Op::rope: case Op::dynamic_scale:
      case Op::reduce_prod: is_bounded_ = false; break;
      default: break;
    }  // clang-format on
    const bool compares = step.op >= Op::equal && step.op <= Op::greater_equal;
    largest_ =
        std::max({largest_, value_, !is_number || compares || step.op == Op::div ? other : 0});
    value_ = compares ? 1 : value_;
  }

  double value_;
  double largest_;
  bool is_bounded_;
  double saved_[Chain::kMaxSteps] = {};
  int depth_ = 0;
};

/// The range of the widest integer or bool output, or 0. Only such outputs need every digit.
double output_range(DType out, const Chain& chain) {
  double range = 0;
  any_tensor(out, chain, [&](DType dtype, bool is_output) {
    range = is_output ? std::max(range, integer_range(dtype)) : range;
    return false;
  });
  return range;
}

/// A float has every digit up to 2^24, and a double is used up to 2^52.
Arithmetic choose_real(DType out, const Chain& chain, double largest_exact) {
  if (largest_exact > 0x1p52) {
    return Arithmetic::double_double;
  }
  const bool has_wide_tensor =
      any_tensor(out, chain, [](DType dtype, bool /*is_output*/) { return size_of(dtype) == 8; });
  return largest_exact > 0x1p24 || has_wide_tensor ? Arithmetic::f64 : Arithmetic::f32;
}

/// Whether a chain takes integers of several dtypes to i64, by steps that keep them whole.
bool widens_integers(DType out, const Chain& chain) {
  return !any_tensor(out, chain,
                     [](DType dtype, bool is_output) {
                       return is_output ? dtype != DType::i64 : integer_range(dtype) == 0;
                     }) &&
         has_integer_ops(chain, DType::i64) && !any_step(chain, [](const Chain::Step& step) {
           return step.op == Op::div || step.op == Op::divide_into || step.op == Op::pow;
         });
}

/// Whether a norm's epsilon is too large or too small to be added to a float's sum of squares.
bool has_extreme_epsilon(const Chain& chain) {
  return any_step(chain, [](const Chain::Step& step) {
    const auto epsilon = saturated<double>(step.parameters[0]);
    return step.op >= Op::rms_norm && step.op <= Op::group_norm && epsilon != 0 &&
           (epsilon < 0x1p-100 || epsilon > 0x1p80);
  });
}

}  // namespace

bool suits_elementwise_engine(const Chain& chain) {
  return chain.steps().size() <= kMaxElementwiseSteps &&
         chain.inputs().size() <= kMaxElementwiseInputs &&
         !any_step(chain, [](const Chain::Step& step) { return step.op >= Op::load; });
}

Arithmetic choose_arithmetic(DType out, const Chain& chain) {
  if (sole_integer_dtype(out, chain)) {
    return Arithmetic::integer;
  }
  const double range = integer_range(out);
  return choose_real(out, chain, range > 0 ? MagnitudeBound(chain, 1).largest_exact(range) : 0);
}

RowArithmetic choose_row_arithmetic(const char* op, DType out, const Chain& chain,
                                    std::int64_t row_length) {
  const std::optional<DType> sole = sole_integer_dtype(out, chain);
  if (sole || widens_integers(out, chain)) {
    if (row_length == 0 && has_step(chain, Op::reduce_max, Op::reduce_min)) {
      fail(ErrorCode::invalid_argument, op, "no integer is the extreme of no elements");
    }
    return {Arithmetic::integer, sole.value_or(DType::i64), false};
  }
  if (has_step(chain, Op::bitwise_and, Op::shift_right)) {
    fail(ErrorCode::dtype_mismatch, op,
         "a bitwise step needs tensors of one integer dtype, and only steps that take it");
  }
  double largest_exact = 0;
  if (const double range = output_range(out, chain); range > 0) {
    const MagnitudeBound bound(chain, static_cast<double>(row_length));
    if (bound.largest() > 0x1p52) {
      fail(ErrorCode::unsupported, op,
           "the chain's integers may pass 2^52, where these steps would lose digits; give all its "
           "tensors one integer dtype, or write a float");
    }
    largest_exact = bound.largest_exact(range);
  }
  if (choose_real(out, chain, largest_exact) != Arithmetic::f32 || has_extreme_epsilon(chain)) {
    return {Arithmetic::f64, DType::i64, false};
  }
  const bool quantises = has_step(chain, Op::dynamic_scale, Op::dynamic_scale);
  const bool has_precise_output = any_tensor(out, chain, [&](DType dtype, bool is_output) {
    return is_output && (size_of(dtype) > 2 || (integer_range(dtype) > 0 && !quantises));
  });
  return {Arithmetic::f32, DType::i64, !has_precise_output};
}

bool has_rounded_operand(const Chain& chain) {
  // A fraction that a float holds exactly, such as 0.5, is taken to be exact.
  const auto fills_a_double = [](const Chain::Step& step) {
    const auto number = saturated<double>(step.parameters[0]);
    return !is_whole(number) && static_cast<float>(number) != number;
  };
  return std::any_of(chain.steps().begin(), chain.steps().end(), fills_a_double) ||
         std::any_of(chain.inputs().begin(), chain.inputs().end(),
                     [](const AnyView& input) { return input.dtype() == DType::f64; });
}

Chain::Step lowered(const Chain::Step& step) {
  switch (step.op) {  // clang-format off
    case Op::neg: return {Op::mul, 0, {-1, 0}};
    case Op::reciprocal: return {Op::divide_into, 0, {1, 0}};
    default: return step;
  }  // clang-format on
}

}  // namespace csl::detail

#include "engine/chain/arithmetic.hpp"

#include <algorithm>
#include <cmath>

#include "engine/core/arguments.hpp"

namespace csl::detail {
namespace {

using Op = Chain::Op;

/// Whether the op of the step's name, called by itself, would take this integer dtype and the
/// step's numbers.
bool has_integer_op(const Chain::Step& step, DType dtype) {
  switch (step.op) {
    case Op::add:
    case Op::sub:
    case Op::mul:
    case Op::div:
    case Op::max:
    case Op::min:
    case Op::subtract_from:
    case Op::divide_into:
      return is_representable(dtype, step.parameters[0]);
    case Op::clip:
      return is_whole(step.parameters[0]) && is_whole(step.parameters[1]);
    default:
      return step.op == Op::relu || step.op == Op::abs || step.op == Op::neg;
  }
}

/// Whether all tensors have the same integer dtype, and every step has an op for that dtype.
bool is_integer_chain(DType out, const Chain& chain) {
  return is_integer(out) &&
         std::all_of(chain.inputs().begin(), chain.inputs().end(),
                     [&](const AnyView& input) { return input.dtype() == out; }) &&
         std::all_of(chain.steps().begin(), chain.steps().end(),
                     [&](const Chain::Step& step) { return has_integer_op(step, out); });
}

/// A bound on the magnitudes of an integer or bool dtype, and 0 for a float.
double integer_range(DType dtype) {
  return is_integer(dtype) || dtype == DType::boolean ? std::ldexp(1, 8 * size_of(dtype)) : 0;
}

/// A bound on the magnitudes that a chain with an integer output must represent to the last digit.
///
/// Starting from the range of the first input's dtype, it follows how each step can enlarge the
/// value. A float tensor, or a step such as exp, leaves the value with no such bound, and the
/// result is then at least the range of the output.
double largest_exact_value(DType out, const Chain& chain) {
  double value = integer_range(chain.inputs()[0].dtype());
  double largest = value;
  bool is_bounded = value > 0;
  for (const Chain::Step& given : chain.steps()) {
    const Chain::Step step = lowered(given);
    const auto finite = [&](int index) {
      const auto number = saturated<double>(step.parameters[index]);
      return std::isfinite(number) ? number : 0;
    };
    const bool has_tensor = step.input > 0;
    const double other =
        has_tensor ? integer_range(chain.inputs()[step.input].dtype()) : std::fabs(finite(0));
    is_bounded = is_bounded && (!has_tensor || other != 0);
    switch (step.op) {  // clang-format off
      case Op::add: case Op::sub: case Op::subtract_from: value += other; break;
      case Op::mul: value *= other; break;
      case Op::prelu: value *= std::max(other, 1.0); break;
      case Op::div: value /= has_tensor || other == 0 ? 1 : other; break;
      case Op::max: value = std::max(value, has_tensor ? other : finite(0)); break;
      case Op::min: value = std::max(value, has_tensor ? other : -finite(0)); break;
      case Op::clip: value = std::max({value, finite(0), -finite(1)}); break;
      case Op::divide_into: value = other; is_bounded = false; break;
      case Op::exp: case Op::rsqrt: case Op::elu: case Op::selu: is_bounded = false; break;
      default: break;
    }  // clang-format on
    largest = std::max({largest, value, has_tensor || step.op == Op::div ? other : 0});
  }
  return is_bounded ? largest : std::max(largest, integer_range(out));
}

}  // namespace

Arithmetic choose_arithmetic(DType out, const Chain& chain) {
  if (is_integer_chain(out, chain)) {
    return Arithmetic::integer;
  }
  // Only an integer or bool output needs every digit. A float has them up to 2^24, and a double is
  // used up to 2^52.
  const double largest = integer_range(out) > 0 ? largest_exact_value(out, chain) : 0;
  if (largest > 0x1p52) {
    return Arithmetic::double_double;
  }
  const bool has_wide_tensor =
      size_of(out) == 8 || std::any_of(chain.inputs().begin(), chain.inputs().end(),
                                       [](const AnyView& x) { return x.element_size() == 8; });
  return largest > 0x1p24 || has_wide_tensor ? Arithmetic::f64 : Arithmetic::f32;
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

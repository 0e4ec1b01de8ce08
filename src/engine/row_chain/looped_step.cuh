#pragma once

// The elementwise steps that have no unrolled code in the row chain kernel, on one pack. Unrolling
// every step over all of a thread's values would make the kernel too long to compile.

#include <cmath>
#include <cstdint>
#include <type_traits>

#include "engine/chain/float_steps.cuh"

namespace csl::detail {

/// A step's result where `x` is the value so far, and `y` its operand if it has one. `a` and `b`
/// are its parameters.
template <class Value>
class LoopedStep {
  using Op = Chain::Op;

 public:
  CSL_INLINE LoopedStep(Op op, Value a, Value b) : op_(op), a_(a), b_(b) {}

  template <int Lanes>
  CSL_INLINE void operator()(Value (&x)[Lanes], const Value (&y)[Lanes]) const {
    // Only a float has the common steps inline, for all lanes.
    if (!apply_short(x, y) && !(sizeof(Value) == 4 && apply_common(x, y))) {
      set_lanes(x, [&](int lane) { return apply_long(*this, x[lane], y[lane]); });
    }
  }

 private:
  // Each of the next two returns whether it knows the step.

  template <int Lanes>
  CSL_INLINE bool apply_short(Value (&x)[Lanes], const Value (&y)[Lanes]) const {
    const auto with = [&](const auto& functor) {
      set_lanes(x, [&](int lane) { return static_cast<Value>(functor(x[lane], y[lane])); });
      return true;
    };
    switch (op_) {  // clang-format off
      case Op::load: return with([](Value /*own*/, Value other) { return other; });
      case Op::where: return with([&](Value own, Value condition) { return condition != 0 ? own : a_; });
      case Op::square: return with([](Value own, Value /*other*/) { return fn::Mul<Value>{}(own, own); });
      case Op::equal: return with(fn::Equal<Value>{});
      case Op::not_equal: return with(fn::NotEqual<Value>{});
      case Op::less: return with(fn::Less<Value>{});
      case Op::less_equal: return with(fn::LessEqual<Value>{});
      case Op::greater: return with(fn::Greater<Value>{});
      case Op::greater_equal: return with(fn::GreaterEqual<Value>{});
      default: return false;
    }  // clang-format on
  }

  template <int Lanes>
  CSL_INLINE bool apply_common(Value (&x)[Lanes], const Value (&y)[Lanes]) const {
    if constexpr (!std::is_integral_v<Value> && (Lanes == 1 || sizeof(Value) == 4)) {
      if (op_ < Op::neg) {
        const FloatSteps<Value> steps;
        op_ < Op::relu ? steps.binary_step(x, op_, y) : steps.unary_step(x, op_, a_, b_);
        return true;
      }
    }
    return false;
  }

  /// It is not inlined, since every lane would get a copy.
  [[gnu::noinline]] static CSL_HOST_DEVICE Value apply_long(LoopedStep step, Value x, Value y) {
    switch (step.op_) {  // clang-format off
      case Op::mod: return fn::Mod<Value>{}(x, y);
      case Op::fmod: return fn::Fmod<Value>{}(x, y);
      case Op::pow: return fn::Pow<Value>{}(x, y);
      case Op::sign: return fn::Sign<Value>{}(x);
      case Op::logical_and: return x != 0 && y != 0;
      case Op::logical_or: return x != 0 || y != 0;
      case Op::logical_xor: return (x != 0) != (y != 0);
      default: break;
    }  // clang-format on
    if constexpr (std::is_integral_v<Value>) {
      return step.apply_integer(x, y);
    } else {
      Value own[] = {x};
      const Value other[] = {y};
      return sizeof(Value) == 8 && step.apply_common(own, other) ? own[0] : step.apply_real(x);
    }
  }

  [[nodiscard]] CSL_INLINE Value apply_integer(Value x, Value y) const {
    switch (op_) {  // clang-format off
      case Op::add: return fn::Add<Value>{}(x, y);
      case Op::sub: return fn::Sub<Value>{}(x, y);
      case Op::subtract_from: return fn::Sub<Value>{}(y, x);
      case Op::mul: return fn::Mul<Value>{}(x, y);
      case Op::div: return fn::Div<Value>{}(x, y);
      case Op::divide_into: return fn::Div<Value>{}(y, x);
      case Op::max: return fn::Max<Value>{}(x, y);
      case Op::min: return fn::Min<Value>{}(x, y);
      case Op::relu: return fn::Relu<Value>{}(x);
      case Op::clip: return fn::Clip<Value>{a_, b_}(x);
      case Op::abs: return fn::Abs<Value>{}(x);
      case Op::bitwise_and: return x & y;
      case Op::bitwise_or: return x | y;
      case Op::bitwise_xor: return x ^ y;
      case Op::shift_left: return fn::ShiftLeft<Value>{}(x, y);
      default: return fn::ShiftRight<Value>{}(x, y);
    }  // clang-format on
  }

  [[nodiscard]] CSL_INLINE Value apply_real(Value x) const {
    switch (op_) {  // clang-format off
      case Op::floor: return fn::Floor<Value>{}(x);
      case Op::ceil: return fn::Ceil<Value>{}(x);
      case Op::celu: return fn::Celu<Value>{a_}(x);
      case Op::thresholded_relu: return fn::ThresholdedRelu<Value>{a_}(x);
      case Op::shrink: return fn::Shrink<Value>{a_, b_}(x);
      case Op::isnan: return fn::IsNan<Value>{}(x);
      case Op::isinf: return fn::IsInf<Value>{a_ != 0, b_ != 0}(x);
      case Op::sin: return fn::Sin<Value>{}(x);
      case Op::cos: return fn::Cos<Value>{}(x);
      case Op::tan: return fn::Tan<Value>{}(x);
      case Op::asin: return fn::Asin<Value>{}(x);
      case Op::acos: return fn::Acos<Value>{}(x);
      case Op::atan: return fn::Atan<Value>{}(x);
      case Op::sinh: return fn::Sinh<Value>{}(x);
      case Op::cosh: return fn::Cosh<Value>{}(x);
      case Op::asinh: return fn::Asinh<Value>{}(x);
      case Op::acosh: return fn::Acosh<Value>{}(x);
      default: return fn::Atanh<Value>{}(x);
    }  // clang-format on
  }

  Op op_;
  Value a_;
  Value b_;
};

}  // namespace csl::detail

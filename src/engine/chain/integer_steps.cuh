#pragma once

// The steps of a chain whose integers must come out exact. float_steps.cuh lists the members.

#include <cstdint>

#include "engine/chain/double_double.cuh"
#include "engine/chain/float_steps.cuh"

namespace csl::detail {

/// Each step is the single op's own functor on `T`.
template <class T>
class IntegerSteps {
  using Op = Chain::Op;

 public:
  using Value = T;
  using Types = TypeList<T>;
  static constexpr Arithmetic kArithmetic = Arithmetic::integer;

  IntegerSteps(DType /*out*/, const Chain& /*chain*/) {}

  /// Only the -1 of `neg` may be outside an unsigned type, and wraps.
  static T parameter(Op op, Scalar number) {
    return op == Op::clip ? saturated<T>(number) : static_cast<T>(saturated<std::int64_t>(number));
  }

  template <class Same, class Pack>
  static CSL_INLINE T read(const Pack& pack, int lane) {
    return widen_lane<T>(pack, lane);
  }

  template <class Same, int Lanes>
  static CSL_INLINE auto write(const T (&values)[Lanes]) {
    return narrow_pack<T>(values);
  }

  template <int Lanes, int Distinct>
  static CSL_INLINE void combine(T (&x)[Lanes], Op op, const T (&y)[Distinct]) {
    const auto with = [&](const auto& functor) {
      set_lanes(x, [&](int lane) { return functor(x[lane], y[lane * Distinct / Lanes]); });
    };
    const auto divide = [swaps = op == Op::divide_into](T own, T other) {
      return fn::Div<T>{}(swaps ? other : own, swaps ? own : other);
    };
    switch (op) {  // clang-format off
      case Op::add: return with(fn::Add<T>{});
      case Op::sub: return with(fn::Sub<T>{});
      case Op::mul: return with(fn::Mul<T>{});
      case Op::max: return with(fn::Max<T>{});
      case Op::min: return with(fn::Min<T>{});
      case Op::subtract_from: return with([](T own, T other) { return fn::Sub<T>{}(other, own); });
      default: return with(divide);
    }  // clang-format on
  }

  template <int Lanes>
  static CSL_INLINE void transform(T (&x)[Lanes], Op op, T a, T b) {
    const auto with = [&](const auto& functor) {
      set_lanes(x, [&](int lane) { return functor(x[lane]); });
    };
    switch (op) {  // clang-format off
      case Op::relu: return with(fn::Relu<T>{});
      case Op::clip: return with(fn::Clip<T>{a, b});
      default: return with(fn::Abs<T>{});
    }  // clang-format on
  }
};

/// Real steps on values that may be too large for a double to hold every digit.
///
/// A number such as 0.7 is itself off by half a double's last bit, and more bits would only show
/// that: 10 * 0.7 would truncate to 6. So with such an operand, steps on small values are done in
/// double.
class DoubleDoubleSteps {
  using Op = Chain::Op;

 public:
  using Value = DoubleDouble;
  using Types = AllTypes;
  static constexpr Arithmetic kArithmetic = Arithmetic::double_double;

  DoubleDoubleSteps(DType out, const Chain& chain)
      : doubles_(out, chain), least_(has_rounded_operand(chain) ? 0x1p52 : 0) {}

  static Value parameter(Op /*op*/, Scalar number) {
    return number.visit([](auto value) { return Value::of(value); });
  }

  template <class T, class Pack>
  static CSL_INLINE Value read(const Pack& pack, int lane) {
    using Exact = std::conditional_t<std::is_same_v<T, std::int64_t>, T, double>;
    return Value::of(static_cast<Exact>(widen_lane<T>(pack, lane)));
  }

  template <class T, int Lanes>
  static CSL_INLINE auto write(const Value (&values)[Lanes]) {
    T results[Lanes];
    set_lanes(results, [&](int lane) {
      if constexpr (std::is_same_v<T, std::int64_t>) {
        return values[lane].to_integer();
      } else if constexpr (std::is_integral_v<T> && !std::is_same_v<T, bool>) {
        return numeric_cast<T>(static_cast<double>(values[lane].to_integer()));  // It saturates.
      } else {
        return numeric_cast<T>(values[lane].hi);
      }
    });
    return narrow_pack<T>(results);
  }

  template <int Lanes, int Distinct>
  CSL_INLINE void combine(Value (&x)[Lanes], Op op, const Value (&y)[Distinct]) const {
    set_lanes(x,
              [&](int lane) { return step(*this, op, x[lane], y[lane * Distinct / Lanes], {}); });
  }

  template <int Lanes>
  CSL_INLINE void transform(Value (&x)[Lanes], Op op, Value a, Value b) const {
    set_lanes(x, [&](int lane) { return step(*this, op, x[lane], a, b); });
  }

 private:
  /// Out of line, since it is long and every lane of every kernel would get a copy.
  [[gnu::noinline]] static CSL_HOST_DEVICE Value step(DoubleDoubleSteps steps, Op op, Value x,
                                                      Value a, Value b) {
    const FloatSteps<double>& doubles = steps.doubles_;
    double rough[] = {x.hi};
    const double other[] = {a.hi};
    const bool is_binary = op < Op::relu;
    is_binary ? doubles.combine(rough, op, other) : doubles.transform(rough, op, a.hi, b.hi);
    const auto is_small = [&](Value value) {
      return std::fabs(value.hi) < steps.least_ && value.lo == 0;
    };
    if (!std::isfinite(rough[0]) ||
        (is_small(x) && is_small(Value::of(rough[0])) && (!is_binary || is_small(a)))) {
      return Value::of(rough[0]);
    }
    const Value exact = exact_step(op, x, a, b, rough[0]);
    // An infinite operand may give a finite result, but leaves no low part to work out.
    return std::isfinite(exact.hi) ? exact : Value::of(rough[0]);
  }

  static CSL_INLINE Value exact_step(Op op, Value x, Value a, Value b, double rough) {
    const Value above_a = x < a ? a : x;
    switch (op) {  // clang-format off
      case Op::add: return x + a;
      case Op::sub: return x - a;
      case Op::subtract_from: return a - x;
      case Op::mul: return x * a;
      case Op::prelu: return x.hi < 0 ? x * a : x;
      case Op::div: return x / a;
      case Op::divide_into: return a / x;
      case Op::max: return above_a;
      case Op::min: return a < x ? a : x;
      case Op::clip: return b < above_a ? b : above_a;
      case Op::abs: return x.hi < 0 ? -x : x;
      case Op::round: return x.rounded();
      case Op::sqrt: return x.sqrt();
      case Op::rsqrt: return Value::of(1.0) / x.sqrt();
      case Op::selu: return x.hi > 0 ? x * b : Value::of(rough);
      // Most activations leave a large value as it is.
      default: return rough == x.hi ? x : Value::of(rough);
    }  // clang-format on
  }

  FloatSteps<double> doubles_;
  double least_;  ///< A step on smaller values than this is done in double.
};

}  // namespace csl::detail

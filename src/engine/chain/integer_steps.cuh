#pragma once

// The steps of a chain whose integers must come out exact. float_steps.cuh describes the interface
// that these classes have.

#include <cstdint>

#include "engine/chain/double_double.cuh"
#include "engine/chain/float_steps.cuh"

namespace csl::detail {

/// The steps of a chain whose tensors all have the integer type `T`. Each step uses the functor of
/// the op of its name, so it wraps and truncates just as that op does.
template <class T>
class IntegerSteps {
  using Op = Chain::Op;

 public:
  using Value = T;
  using Types = TypeList<T>;
  static constexpr Arithmetic kArithmetic = Arithmetic::integer;

  IntegerSteps(DType /*out*/, const Chain& /*chain*/) {}

  /// The bounds of clip saturate. Any other number fits `T`, except for the -1 that `neg`
  /// multiplies by, which wraps if `T` is unsigned.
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
  static CSL_INLINE void binary_step(T (&x)[Lanes], Op op, const T (&y)[Distinct]) {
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
  static CSL_INLINE void unary_step(T (&x)[Lanes], Op op, T a, T b) {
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

/// The steps of a chain that computes with real numbers, where values may be too large for a double
/// to hold every digit.
///
/// An operand such as 0.7 is itself off by up to half of a double's last bit, and more precision
/// would only expose that error: 10 * 0.7 would truncate to 6. So if a chain has such an operand,
/// steps on values below 2^52 are done in plain double.
class DoubleDoubleSteps {
  using Op = Chain::Op;

 public:
  using Value = DoubleDouble;
  using Types = AllTypes;
  static constexpr Arithmetic kArithmetic = Arithmetic::double_double;

  DoubleDoubleSteps(DType out, const Chain& chain)
      : doubles_(out, chain), double_below_(has_rounded_operand(chain) ? 0x1p52 : 0) {}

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
  CSL_INLINE void binary_step(Value (&x)[Lanes], Op op, const Value (&y)[Distinct]) const {
    set_lanes(x,
              [&](int lane) { return step(*this, op, x[lane], y[lane * Distinct / Lanes], {}); });
  }

  template <int Lanes>
  CSL_INLINE void unary_step(Value (&x)[Lanes], Op op, Value a, Value b) const {
    set_lanes(x, [&](int lane) { return step(*this, op, x[lane], a, b); });
  }

 private:
  /// One step on one value. It is done in double first, and then again in double-double unless that
  /// result will do. It is not inlined, since it is long and every lane of every kernel would get a
  /// copy.
  [[gnu::noinline]] static CSL_HOST_DEVICE Value step(DoubleDoubleSteps steps, Op op, Value x,
                                                      Value a, Value b) {
    const FloatSteps<double>& doubles = steps.doubles_;
    double in_double[] = {x.hi};
    const double other[] = {a.hi};
    const bool is_binary = op < Op::relu;
    is_binary ? doubles.binary_step(in_double, op, other)
              : doubles.unary_step(in_double, op, a.hi, b.hi);
    const auto is_small = [&](Value value) {
      return std::fabs(value.hi) < steps.double_below_ && value.lo == 0;
    };
    if (!std::isfinite(in_double[0]) ||
        (is_small(x) && is_small(Value::of(in_double[0])) && (!is_binary || is_small(a)))) {
      return Value::of(in_double[0]);
    }
    const Value exact = exact_step(op, x, a, b, in_double[0]);
    // An infinite operand may give a finite result, but leaves no low part to work out.
    return std::isfinite(exact.hi) ? exact : Value::of(in_double[0]);
  }

  /// The step in double-double. `in_double` is its result in double, for ops with no such form.
  static CSL_INLINE Value exact_step(Op op, Value x, Value a, Value b, double in_double) {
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
      case Op::selu: return x.hi > 0 ? x * b : Value::of(in_double);
      // Most activations leave a large value as it is.
      default: return in_double == x.hi ? x : Value::of(in_double);
    }  // clang-format on
  }

  FloatSteps<double> doubles_;
  /// A step whose operands and result are all smaller than this is done in double. It is 2^52 or 0.
  double double_below_;
};

}  // namespace csl::detail

#pragma once

// The steps of a chain in float or double. ChainOp takes such a class for each kind of Arithmetic,
// and expects the following of it:
//
//     Value, Types              the type that it computes in, and the element types that it takes
//     kArithmetic               the kind of Arithmetic that it is
//     parameter(op, number)     converts a step's number to a Value
//     read<T>(pack, lane)       converts an element of a pack of T to a Value
//     write<T>(values)          converts values to a pack of T, for the output
//     binary_step(x, op, y)     applies a step with a second operand to all lanes of x
//     unary_step(x, op, a, b)   applies any other step, whose parameters are a and b
//
// `y` may have fewer values than `x`, and each then serves several neighbouring lanes.

#include <cstdint>
#include <type_traits>

#include "csl/device/functors.cuh"
#include "csl/engine/core/pack_op.cuh"
#include "engine/chain/arithmetic.hpp"
#include "engine/core/arguments.hpp"

namespace csl::detail {

/// How many neighbouring lanes of a pack are known to be equal.
template <class Pack>
inline constexpr int kEqualLanes = 1;

template <int Size, int Lanes, int Packs>
inline constexpr int kEqualLanes<Repeated<Size, Lanes, Packs>> = Lanes;

/// Converts one lane of a pack of `T` to float or double.
template <class T, class Real, class Pack>
CSL_INLINE Real real_lane(const Pack& pack, int lane) {
#ifdef __CUDA_ARCH__
  if constexpr (std::is_integral_v<T> && !std::is_same_v<T, bool> && sizeof(T) == 1 &&
                kEqualLanes<Pack> == 1) {
    // The conversion instruction would wait for the busiest pipe. Instead, make the byte the low
    // byte of the float 2^23, and subtract 2^23. A signed byte is first biased by 128.
    constexpr int kBias = std::is_signed_v<T> ? 0x80 : 0;
    const std::uint32_t word = pack.words[lane / 4] ^ kBias * 0x01010101U;
    return bit_cast<float>(__byte_perm(word, 0x4b000000, 0x7440 + lane % 4)) - (0x1p23F + kBias);
  }
#endif
  return static_cast<Real>(widen_lane<T>(pack, lane));
}

/// `Precision` is the `T` of the functors: the type whose precision their results must have. So
/// steps are only as exact as the output needs.
template <class Precision>
class FloatSteps {
  using Op = Chain::Op;

 public:
  using Value = Wide<Precision>;
  using Types = AllTypes;
  static constexpr Arithmetic kArithmetic = sizeof(Value) == 8 ? Arithmetic::f64 : Arithmetic::f32;

  FloatSteps() = default;
  FloatSteps(DType out, const Chain& /*chain*/) : writes_f16_(out == DType::f16) {}

  static Value parameter(Op /*op*/, Scalar number) { return saturated<Value>(number); }

  template <class T, class Pack>
  static CSL_INLINE Value read(const Pack& pack, int lane) {
    return real_lane<T, Value>(pack, lane);
  }

  template <class T, int Lanes>
  static CSL_INLINE auto write(const Value (&values)[Lanes]) {
    return narrow_pack<T>(values);
  }

  template <int Lanes, int Distinct>
  CSL_INLINE void binary_step(Value (&x)[Lanes], Op op, const Value (&y)[Distinct]) const {
    const auto with = [&](const auto& functor) {
      set_lanes(x, [&](int lane) { return functor(x[lane], y[lane * Distinct / Lanes]); });
    };
    switch (op) {  // clang-format off
      case Op::add: return with(fn::Add<Precision>{});
      case Op::sub: return with(fn::Sub<Precision>{});
      case Op::mul: return with(fn::Mul<Precision>{});
      case Op::div: return with(in_place(fn::Div<Precision>{}));
      case Op::max: return with(fn::Max<Precision>{});
      case Op::min: return with(fn::Min<Precision>{});
      case Op::prelu: return with(fn::Prelu<Precision>{});
      case Op::subtract_from: return with([](Value own, Value other) { return other - own; });
      default: return with(in_place([](Value own, Value other) { return math::divide(other, own); }));
    }  // clang-format on
  }

  template <int Lanes>
  CSL_INLINE void unary_step(Value (&x)[Lanes], Op op, Value a, Value b) const {
    const auto with = [&](const auto& functor) {
      set_lanes(x, [&](int lane) { return functor(x[lane]); });
    };
    // An f16 output has so small a range that some functors can skip the work for their far tails.
    using F16Precision =
        std::conditional_t<math::kUsesApproximations<Precision>, __half, Precision>;
    const bool uses_f16 = !std::is_same_v<F16Precision, Precision> && writes_f16_;
    switch (op) {  // clang-format off
      case Op::relu: return with(fn::Relu<Precision>{});
      case Op::clip: return with(fn::Clip<Precision>{a, b});
      case Op::sigmoid: return with(fn::Sigmoid<Precision>{});
      case Op::tanh: return with(fn::Tanh<Precision>{});
      case Op::silu: return uses_f16 ? with(fn::Silu<F16Precision>{}) : with(fn::Silu<Precision>{});
      case Op::gelu: return with(fn::Gelu<Precision>{});
      case Op::gelu_tanh: return uses_f16 ? with(fn::GeluTanh<F16Precision>{}) : with(fn::GeluTanh<Precision>{});
      case Op::mish: return uses_f16 ? with(fn::Mish<F16Precision>{}) : with(fn::Mish<Precision>{});
      case Op::hardswish: return with(fn::Hardswish<Precision>{});
      case Op::hardsigmoid: return with(fn::Hardsigmoid<Precision>{a, b});
      case Op::elu: return with(fn::Elu<Precision>{a});
      case Op::selu: return with(fn::Selu<Precision>{a, b});
      case Op::softplus: return with(fn::Softplus<Precision>{});
      case Op::softsign: return with(fn::Softsign<Precision>{});
      case Op::abs: return with(fn::Abs<Precision>{});
      case Op::exp: return with(fn::Exp<Precision>{a, b});
      case Op::log: return with(fn::Log<Precision>{});
      case Op::erf: return with(in_place(fn::Erf<Precision>{}));
      case Op::sqrt: return with(in_place(fn::Sqrt<Precision>{}));
      case Op::rsqrt: return with(fn::Rsqrt<Precision>{});
      default: return with(fn::Round<Precision>{});
    }  // clang-format on
  }

 private:
  /// Wraps a functor that starts to write its result before it is done with its input. A single
  /// such step would make ptxas keep two sets of registers for the values, and copy between them
  /// after every step. The wrapper multiplies the result by 1, and that product can go into the
  /// input's register.
  template <class Functor>
  [[nodiscard]] CSL_INLINE auto in_place(Functor functor) const {
    return [=, one = one_](auto... inputs) { return functor(inputs...) * one; };
  }

  bool writes_f16_ = false;
  Value one_ = 1;  ///< Read at run time, so that the compiler cannot drop the product.
};

}  // namespace csl::detail

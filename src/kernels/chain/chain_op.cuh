#pragma once

// A Chain as an op: it keeps a pack in registers, and switches on the step once per pack.

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "build.cuh"
#include "csl/device/functors.cuh"
#include "csl/engine/kernels/pack_op.cuh"
#include "csl/ops/chain.hpp"

namespace csl::detail {

/// Calls `visit(TypeTag<T>{})` if `dtype` stands for a listed type of `Least` to `Most` bytes.
template <int Least, int Most, class T, class... Rest, class Visit>
CSL_INLINE void visit_type(TypeList<T, Rest...> /*types*/, DType dtype, const Visit& visit) {
  if constexpr (sizeof(T) >= Least && sizeof(T) <= Most && kIsBuilt<T>) {
    if (dtype == dtype_of<T>) {
      visit(TypeTag<T>{});
      return;
    }
  }
  if constexpr (sizeof...(Rest) > 0) {
    visit_type<Least, Most>(TypeList<Rest...>{}, dtype, visit);
  }
}

/// How many neighbouring lanes of a pack are known to be equal.
template <class Pack>
inline constexpr int kEqualLanes = 1;

template <int Size, int Lanes, int Packs>
inline constexpr int kEqualLanes<Repeated<Size, Lanes, Packs>> = Lanes;

template <class T, class Real, class Pack>
CSL_INLINE Real real_lane(const Pack& pack, int lane) {
#ifdef __CUDA_ARCH__
  if constexpr (std::is_integral_v<T> && !std::is_same_v<T, bool> && sizeof(T) == 1 &&
                kEqualLanes<Pack> == 1) {
    // As the low byte of 2^23, since conversion would wait for the busiest pipe.
    constexpr int kBias = std::is_signed_v<T> ? 0x80 : 0;
    const std::uint32_t word = pack.words[lane / 4] ^ kBias * 0x01010101U;
    return bit_cast<float>(__byte_perm(word, 0x4b000000, 0x7440 + lane % 4)) - (0x1p23F + kBias);
  }
#endif
  return static_cast<Real>(widen_lane<T>(pack, lane));
}

/// Serves chains whose inputs are no more, and no wider, than these. Later inputs are equally wide.
template <int OutSize, int FirstSize, int... LaterSizes>
class ChainOp : public Signature<OutSize, FirstSize, LaterSizes...> {
  using Op = Chain::Op;
  /// The functors' `T`: steps are as exact as the output needs.
  using Grade = std::conditional_t<FirstSize == 8, double,
                                   std::conditional_t<OutSize == 2, __nv_bfloat16, float>>;
  using Real = Wide<Grade>;

 public:
  static constexpr bool kSizesVary = true;

  static bool serves(const AnySpan& out, const Chain& chain) {
    bool fits =
        out.element_size() == OutSize && chain.inputs().size() <= std::int64_t{ChainOp::kInputs};
    for (std::int64_t i = 0; fits && i < chain.inputs().size(); ++i) {
      fits = chain.inputs()[i].element_size() <= ChainOp::kInputSizes[i];
    }
    return fits;
  }

  /// Inputs that the chain lacks are read as bytes, and ignored.
  ChainOp(DType out, const Chain& chain) : first_(chain.inputs()[0].dtype()), out_(out) {
    for (std::size_t i = 0; i < ChainOp::kInputs; ++i) {
      sizes_[i] = static_cast<std::int64_t>(i) < chain.inputs().size()
                      ? chain.inputs()[i].element_size()
                      : 1;
    }
    for (const Chain::Step& step : chain.steps()) {
      const Code code{step.op, static_cast<std::uint8_t>(step.input),
                      chain.inputs()[step.input].dtype()};
      steps_[count_++] = {bit_cast<std::uint32_t>(code), static_cast<Real>(step.parameters[0]),
                          static_cast<Real>(step.parameters[1])};
    }
  }

  template <std::size_t I>
  [[nodiscard]] CSL_INLINE int size() const {
    return sizes_[I];
  }

  template <std::size_t I, int Lanes, int Size = ChainOp::template kSize<I>, class Read>
  [[nodiscard]] CSL_INLINE Bits<ChainOp::template kSize<I> * Lanes> read_sized(
      const Read& read) const {
    if constexpr (Size > 1) {
      if (sizes_[I] != Size) {
        return read_sized<I, Lanes, Size / 2>(read);
      }
    }
    return extended<ChainOp::template kSize<I> * Lanes>(read(std::integral_constant<int, Size>{}));
  }

  template <int Lanes, class Later, class... Rest>
  [[nodiscard]] CSL_INLINE Bits<OutSize * Lanes> apply(const Bits<FirstSize * Lanes>& first,
                                                       const Later& second,
                                                       const Rest&... rest) const {
    Real values[Lanes] = {};
    decode<FirstSize>(values, first_, first);
    CSL_NO_UNROLL
    for (int s = 0; s < count_; ++s) {
      const Step& step = steps_[s];
      const auto code = bit_cast<Code>(step.code);
      if (code.op >= Op::relu) {
        transform(values, code.op, step);
        continue;
      }
      Real others[Lanes / kEqualLanes<Later>] = {};
      if (code.input == 0) {
        each(others, [&](int /*lane*/) { return step.a; });
      } else {
        // Selects, since an index that is not a constant would move the packs to local memory.
        Later pack = second;
        [[maybe_unused]] int input = 1;
        ((pack = ++input == code.input ? rest : pack), ...);
        decode<ChainOp::template kSize<1>>(others, code.dtype, pack);
      }
      combine(values, code.op, others);
    }
    Bits<OutSize * Lanes> result{};
    visit_type<OutSize, OutSize>(AllTypes{}, out_, [&](auto tag) {
      result = narrow_pack<typename decltype(tag)::type>(values);
    });
    return result;
  }

 private:
  struct Code {
    Op op;
    std::uint8_t input;
    DType dtype;
    std::uint8_t unused = 0;
  };

  struct Step {
    std::uint32_t code;  ///< A Code, as one word so that it is one load.
    Real a;
    Real b;
  };

  template <int Lanes, class ValueAt>
  static CSL_INLINE void each(Real (&values)[Lanes], const ValueAt& value_at) {
    CSL_UNROLL
    for (int lane = 0; lane < Lanes; ++lane) {
      values[lane] = value_at(lane);
    }
  }

  /// For a functor that starts on its result before it is done with its input. One such step would
  /// make ptxas keep two sets of registers, and copy between them after every step. The product
  /// can go where the input was.
  template <class Functor>
  [[nodiscard]] CSL_INLINE auto in_place(Functor functor) const {
    return [=, one = one_](auto... inputs) { return functor(inputs...) * one; };
  }

  template <int Widest, int Lanes, class Pack>
  static CSL_INLINE void decode(Real (&values)[Lanes], DType dtype, const Pack& pack) {
    visit_type<1, Widest>(AllTypes{}, dtype, [&](auto tag) {
      each(values, [&](int lane) {
        return real_lane<typename decltype(tag)::type, Real>(pack, lane * kEqualLanes<Pack>);
      });
    });
  }

  template <int Lanes, int Distinct>
  CSL_INLINE void combine(Real (&x)[Lanes], Op op, const Real (&y)[Distinct]) const {
    const auto with = [&](const auto& functor) {
      each(x, [&](int lane) { return functor(x[lane], y[lane * Distinct / Lanes]); });
    };
    switch (op) {  // clang-format off
      case Op::add: return with(fn::Add<Grade>{});
      case Op::sub: return with(fn::Sub<Grade>{});
      case Op::mul: return with(fn::Mul<Grade>{});
      case Op::div: return with(in_place(fn::Div<Grade>{}));
      case Op::max: return with(fn::Max<Grade>{});
      case Op::min: return with(fn::Min<Grade>{});
      case Op::prelu: return with(fn::Prelu<Grade>{});
      case Op::subtract_from: return with([](Real a, Real b) { return b - a; });
      default: return with(in_place([](Real a, Real b) { return math::divide(b, a); }));
    }  // clang-format on
  }

  template <int Lanes>
  CSL_INLINE void transform(Real (&x)[Lanes], Op op, const Step& step) const {
    const auto with = [&](const auto& functor) {
      each(x, [&](int lane) { return functor(x[lane]); });
    };
    // The range of f16 spares some functors their far tails.
    using Short = std::conditional_t<math::kIsRough<Grade>, __half, Grade>;
    const bool is_short = !std::is_same_v<Short, Grade> && out_ == DType::f16;
    switch (op) {  // clang-format off
      case Op::relu: return with(fn::Relu<Grade>{});
      case Op::clip: return with(fn::Clip<Grade>{step.a, step.b});
      case Op::sigmoid: return with(fn::Sigmoid<Grade>{});
      case Op::tanh: return with(fn::Tanh<Grade>{});
      case Op::silu: return is_short ? with(fn::Silu<Short>{}) : with(fn::Silu<Grade>{});
      case Op::gelu: return with(fn::Gelu<Grade>{});
      case Op::gelu_tanh: return is_short ? with(fn::GeluTanh<Short>{}) : with(fn::GeluTanh<Grade>{});
      case Op::mish: return is_short ? with(fn::Mish<Short>{}) : with(fn::Mish<Grade>{});
      case Op::hardswish: return with(fn::Hardswish<Grade>{});
      case Op::hardsigmoid: return with(fn::Hardsigmoid<Grade>{step.a, step.b});
      case Op::elu: return with(fn::Elu<Grade>{step.a});
      case Op::selu: return with(fn::Selu<Grade>{step.a, step.b});
      case Op::softplus: return with(fn::Softplus<Grade>{});
      case Op::softsign: return with(fn::Softsign<Grade>{});
      case Op::abs: return with(fn::Abs<Grade>{});
      case Op::exp: return with(fn::Exp<Grade>{step.a, step.b});
      case Op::log: return with(fn::Log<Grade>{});
      case Op::erf: return with(in_place(fn::Erf<Grade>{}));
      case Op::sqrt: return with(in_place(fn::Sqrt<Grade>{}));
      case Op::rsqrt: return with(fn::Rsqrt<Grade>{});
      default: return with(fn::Round<Grade>{});
    }  // clang-format on
  }

  int sizes_[ChainOp::kInputs];
  DType first_;
  DType out_;
  Real one_ = 1;
  int count_ = 0;
  Step steps_[Chain::kMaxSteps] = {};
};

}  // namespace csl::detail

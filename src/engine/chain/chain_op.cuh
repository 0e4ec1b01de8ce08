#pragma once

// A Chain as an op of the elementwise engine. The op is a small interpreter: it converts a pack of
// the first input to values in registers, loops over the steps, and converts the values to the
// output's dtype. Each step is chosen by one switch for the whole pack. The steps and the dtypes
// are read at run time, so one kernel serves many chains.

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "csl/engine/core/visit.cuh"
#include "engine/chain/float_steps.cuh"
#include "engine/core/build.cuh"

namespace csl::detail {

/// Serves any chain that has at most this many inputs, whose elements are at most these sizes, and
/// whose output's elements are exactly `OutSize` bytes. All of `LaterSizes` must be equal. `Steps`
/// does the arithmetic; float_steps.cuh describes it.
template <class Steps, int OutSize, int FirstSize, int... LaterSizes>
class ChainOp : public Signature<OutSize, FirstSize, LaterSizes...> {
  using Op = Chain::Op;
  using Value = typename Steps::Value;
  using Types = typename Steps::Types;

 public:
  static constexpr bool kSizesVary = true;

  static bool serves(Arithmetic arithmetic, const AnySpan& out, const Chain& chain) {
    bool fits = arithmetic == Steps::kArithmetic && is_among(Types{}, out.dtype()) &&
                out.element_size() == OutSize &&
                chain.inputs().size() <= std::int64_t{ChainOp::kInputs};
    for (std::int64_t i = 0; fits && i < chain.inputs().size(); ++i) {
      fits = chain.inputs()[i].element_size() <= ChainOp::kInputSizes[i];
    }
    return fits;
  }

  /// If the chain has fewer inputs than the op, the others are read as single bytes and ignored.
  ChainOp(DType out, const Chain& chain)
      : arithmetic_(out, chain), first_(chain.inputs()[0].dtype()), out_(out) {
    for (std::size_t i = 0; i < ChainOp::kInputs; ++i) {
      sizes_[i] = static_cast<std::int64_t>(i) < chain.inputs().size()
                      ? chain.inputs()[i].element_size()
                      : 1;
    }
    for (const Chain::Step& given : chain.steps()) {
      const Chain::Step step = lowered(given);
      const Code code{step.op, static_cast<std::uint8_t>(step.input),
                      chain.inputs()[step.input].dtype()};
      steps_[count_++] = {bit_cast<std::uint32_t>(code),
                          Steps::parameter(step.op, step.parameters[0]),
                          Steps::parameter(step.op, step.parameters[1])};
    }
  }

  template <std::size_t I>
  [[nodiscard]] CSL_INLINE int size() const {
    return sizes_[I];
  }

  /// Reads a pack of input `I` at its element size, which is known only at run time. It tries each
  /// size from the largest down, and pads the pack to the length that the largest would have.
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
    Value values[Lanes] = {};
    decode<FirstSize>(values, first_, first);
    CSL_NO_UNROLL
    for (int s = 0; s < count_; ++s) {
      const Step& step = steps_[s];
      const auto code = bit_cast<Code>(step.code);
      // Chain::Op lists the steps with a second operand before relu.
      if (code.op >= Op::relu) {
        arithmetic_.unary_step(values, code.op, step.a, step.b);
        continue;
      }
      Value others[Lanes / kEqualLanes<Later>] = {};
      if (code.input == 0) {
        set_lanes(others, [&](int /*lane*/) { return step.a; });
      } else {
        // Pick the operand's pack by a series of selects. Indexing the packs by a value that is not
        // a constant would move them to local memory.
        Later pack = second;
        [[maybe_unused]] int input = 1;
        ((pack = ++input == code.input ? rest : pack), ...);
        decode<ChainOp::template kSize<1>>(others, code.dtype, pack);
      }
      arithmetic_.binary_step(values, code.op, others);
    }
    Bits<OutSize * Lanes> result{};
    visit_type<OutSize, OutSize>(Built<Types>{}, out_, [&](auto tag) {
      result = Steps::template write<typename decltype(tag)::type>(values);
    });
    return result;
  }

 private:
  struct Code {
    Op op;
    std::uint8_t input;  ///< The input that is the second operand, or 0 if that is `Step::a`.
    DType dtype;         ///< Of that input.
    std::uint8_t unused = 0;
  };

  struct Step {
    std::uint32_t code;  ///< A Code, as one word so that it is one load.
    Value a;             ///< The step's first and second parameters.
    Value b;
  };

  /// Converts a pack of `dtype`, whose elements have at most `Widest` bytes, to values. Lanes that
  /// are known to be equal give only one value.
  template <int Widest, int Lanes, class Pack>
  static CSL_INLINE void decode(Value (&values)[Lanes], DType dtype, const Pack& pack) {
    visit_type<1, Widest>(Built<Types>{}, dtype, [&](auto tag) {
      set_lanes(values, [&](int lane) {
        return Steps::template read<typename decltype(tag)::type>(pack, lane * kEqualLanes<Pack>);
      });
    });
  }

  Steps arithmetic_;
  int sizes_[ChainOp::kInputs];  ///< The actual element size of each input.
  DType first_;                  ///< The dtype of the first input.
  DType out_;
  int count_ = 0;  ///< The number of steps.
  Step steps_[kMaxElementwiseSteps] = {};
};

}  // namespace csl::detail

#pragma once

// The instructions of the row chain kernel. A thread holds a few packs of a row in registers, and
// each instruction works on all of them. lowering.cpp turns a Chain's steps into instructions.

#include <cstdint>
#include <tuple>

#include "csl/ops/chain.hpp"

namespace csl::detail {

/// What an instruction does. Those that are common have code of their own, unrolled over a thread's
/// values. All other elementwise steps are `looped`, which takes a pack at a time
/// (looped_step.cuh).
// clang-format off
enum class Action : std::uint8_t {
  load,
  add,  ///< Subtracts if its second parameter is -1.
  mul, max, min,
  mul_sum,  ///< Multiplies by the sum of a tensor and a number, as by Gemma's 1 + weight.
  where, store,
  save,  ///< Keeps the values while an operand chain runs.
  looped,
  square, clip, exp, relu, round, sigmoid, tanh, silu, gelu, gelu_tanh,
  mask, rope, dynamic_scale, dynamic_scale_groups,
  rms_norm, layer_norm, softmax, log_softmax,
  reduce_sum, reduce_max, reduce_min, reduce_prod, reduce_log_sum_exp,
  end,
};
// clang-format on

/// The form of an instruction's operand.
enum class Format : std::uint8_t {
  any,  ///< The instruction has no operand, or reads its dtype and layout at run time.
  f16,  ///< These are packs of a dtype. Those that are stored are aligned and contiguous.
  bf16,
  f32,
  boolean,
  e4m3,
  i8,
  scalar,  ///< One value for each pack, of a tensor that is broadcast along the lanes.
  number,
  saved,  ///< What Action::save kept.
};

/// The element type of a Format that is packs of a dtype.
template <Format kFormat>
using ElementOf = std::tuple_element_t<
    static_cast<int>(kFormat) - static_cast<int>(Format::f16),
    std::tuple<__half, __nv_bfloat16, float, bool, __nv_fp8_e4m3, std::int8_t>>;

/// An action and a format as one number, so that choosing an instruction's code is one jump.
using Opcode = std::uint32_t;

inline constexpr int kFormats = static_cast<int>(Format::saved) + 1;

CSL_INLINE constexpr Opcode opcode(Action action, Format format = Format::any) {
  return static_cast<Opcode>(static_cast<int>(action) * kFormats + static_cast<int>(format));
}
CSL_INLINE constexpr Action action_of(Opcode code) { return static_cast<Action>(code / kFormats); }
CSL_INLINE constexpr Format format_of(Opcode code) { return static_cast<Format>(code % kFormats); }

template <Opcode... Codes>
struct Opcodes {
  static constexpr bool has(Opcode code) { return ((code == Codes) || ...); }
};

template <Opcode... A, Opcode... B>
constexpr Opcodes<A..., B...> operator+(Opcodes<A...> /*a*/, Opcodes<B...> /*b*/) {
  return {};
}

template <Action... Actions>
using Plain = Opcodes<opcode(Actions)...>;

template <Action kAction, Format... Formats>
using InFormats = Opcodes<opcode(kAction, Formats)...>;

// The instructions that each interpreter has. Its rows lie along a pack's lanes or across them; see
// RowChainPlan.
// clang-format off
using IntegerOpcodes = Plain<Action::store, Action::save, Action::looped, Action::reduce_sum,
                             Action::reduce_max, Action::reduce_min, Action::reduce_prod>;
using RealOpcodes = decltype(IntegerOpcodes{} +
    Plain<Action::rms_norm, Action::layer_norm, Action::softmax, Action::log_softmax, Action::reduce_log_sum_exp>{});
using DoubleOpcodes = decltype(RealOpcodes{} +
    Plain<Action::mask, Action::rope, Action::dynamic_scale, Action::dynamic_scale_groups>{});
using UnrolledOpcodes = decltype(
    InFormats<Action::load, Format::f16, Format::bf16, Format::f32, Format::scalar>{} +
    InFormats<Action::add, Format::f16, Format::bf16, Format::f32, Format::scalar, Format::number, Format::saved>{} +
    InFormats<Action::mul, Format::f16, Format::bf16, Format::f32, Format::scalar, Format::number, Format::saved>{} +
    InFormats<Action::mul_sum, Format::f16, Format::bf16, Format::f32, Format::scalar>{} +
    InFormats<Action::store, Format::f16, Format::bf16, Format::f32>{} +
    InFormats<Action::max, Format::number>{} + InFormats<Action::min, Format::number>{} +
    Plain<Action::square, Action::clip, Action::exp>{} +
    Plain<Action::relu, Action::round, Action::sigmoid, Action::tanh, Action::silu, Action::gelu, Action::gelu_tanh>{});
using AcrossOpcodes = decltype(RealOpcodes{} + UnrolledOpcodes{});
using UnrolledAlongOpcodes = decltype(UnrolledOpcodes{} +
    InFormats<Action::where, Format::boolean>{} + InFormats<Action::store, Format::e4m3, Format::i8>{} +
    InFormats<Action::rope, Format::f16, Format::bf16, Format::f32>{});
using AlongOpcodes = decltype(DoubleOpcodes{} + UnrolledAlongOpcodes{});

// The interpreters for simple plans leave out the rarer instructions.
using CommonOpcodes = Plain<Action::save, Action::looped, Action::rms_norm, Action::layer_norm, Action::softmax,
                            Action::log_softmax, Action::reduce_sum, Action::reduce_max>;
using SimpleAcrossOpcodes = decltype(CommonOpcodes{} + UnrolledOpcodes{});
using SimpleAlongOpcodes = decltype(CommonOpcodes{} + UnrolledAlongOpcodes{} + Plain<Action::mask, Action::dynamic_scale>{});
// clang-format on

/// The part of an instruction that a Known program works out for itself.
struct InstructionHead {
  Opcode code;
  std::uint8_t operand;  ///< Its tensor's place in RowChainPlan::operands.
  Format source;         ///< For Action::looped: `any` for packs, `scalar`, `number` or `saved`.
  std::uint32_t slot;    ///< Where that tensor or the saved value is among a warp's slots.
};

struct Instruction {
  InstructionHead head;
  Chain::Op op;         ///< For Action::looped.
  DType integer_dtype;  ///< What the values of an integer chain wrap to.
  /// The bytes of two parameters, of the type that the kernel computes in.
  std::uint64_t parameters[2];
};

/// Enough for a chain of nothing but operand chains, with its first load, its last store and
/// Action::end.
inline constexpr int kMaxInstructions = Chain::kMaxSteps * 3 / 2 + 3;

using Instructions = Instruction[kMaxInstructions];

}  // namespace csl::detail

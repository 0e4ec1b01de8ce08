#include "engine/row_chain/lowering.hpp"

#include <algorithm>
#include <bit>
#include <span>

#include "csl/device/bits.cuh"
#include "csl/engine/rows/planner.hpp"
#include "engine/core/arguments.hpp"

namespace csl::detail {
namespace {

using Op = Chain::Op;

Format format_of(DType dtype) {
  switch (dtype) {  // clang-format off
    case DType::f16: return Format::f16;
    case DType::bf16: return Format::bf16;
    case DType::f32: return Format::f32;
    case DType::boolean: return Format::boolean;
    case DType::e4m3: return Format::e4m3;
    case DType::i8: return Format::i8;
    default: return Format::any;
  }  // clang-format on
}

class Lowering {
 public:
  Lowering(const ChainCall& call, const RowChainPlan& plan, std::uint32_t saved,
           Instructions& instructions)
      : call_(call),
        arithmetic_(call.arithmetic),
        plan_(plan),
        saved_(saved),
        instructions_(instructions) {}

  ProgramSlots run() {
    elementwise(Op::load, tensor(0), {});
    for (std::span steps(call_.chain.steps().begin(), call_.chain.steps().end()); !steps.empty();) {
      const bool is_mul_sum = add_mul_sum(steps);
      if (!is_mul_sum) {
        add(lowered(steps[0]));
      }
      follows_scale_ = steps[0].op == Op::dynamic_scale;
      steps = steps.subspan(is_mul_sum ? kMulSumSteps : 1);
    }
    store(call_.output);
    emit(opcode(Action::end));
    return {most_depth_, needs_workspace_};
  }

 private:
  struct Parameters {
    Scalar a;
    Scalar b;
  };

  static constexpr std::size_t kMulSumSteps = 3;
  static constexpr InstructionHead kNumber{0, 0, Format::number, 0};

  [[nodiscard]] InstructionHead tensor(int t) const {
    const ChainTensor& operand = plan_.operands[call_.place(t)];
    return {0, call_.place(t), operand.is_scalar ? Format::scalar : Format::any, operand.slot};
  }

  [[nodiscard]] InstructionHead saved() const {
    const int size = call_.value_bytes;
    return {0, 0, Format::saved,
            saved_ + depth_ * slot_bytes(chain_packs(size) * kChainLanes * size)};
  }

  /// Whether the kernel has code for this very opcode, beyond what every kernel has.
  [[nodiscard]] bool is_unrolled(Opcode code) const {
    return arithmetic_.kind == Arithmetic::f32 &&
           (plan_.is_across ? AcrossOpcodes::has(code) : AlongOpcodes::has(code));
  }

  [[nodiscard]] std::uint64_t bits_of(Op op, Scalar number) const {
    if (arithmetic_.kind == Arithmetic::f32) {
      return bit_cast<std::uint32_t>(saturated<float>(number));
    }
    if (arithmetic_.kind == Arithmetic::f64) {
      return bit_cast<std::uint64_t>(saturated<double>(number));
    }
    auto integer = saturated<std::int64_t>(number);
    if (op == Op::clip) {
      dispatch(call_.op, IntegerTypes{}, arithmetic_.integer_dtype,
               [&](auto tag) { integer = +saturated<typename decltype(tag)::type>(number); });
    }
    return integer;
  }

  void emit(Opcode code, InstructionHead head = kNumber, const Parameters& given = {},
            Op op = Op::load) {
    if (count_ == kMaxInstructions) {
      fail(ErrorCode::unsupported, call_.op, "the chain takes more than ", kMaxInstructions,
           " instructions; evaluate it as two chains");
    }
    head.code = code;
    instructions_[count_++] = {
        head, op, arithmetic_.integer_dtype, {bits_of(op, given.a), bits_of(op, given.b)}};
  }

  void add(const Chain::Step& step) {
    const Parameters given{step.parameters[0], step.parameters[1]};
    if (step.op == Op::store) {
      store(step.input);
    } else if (step.op > Op::store) {
      row_step(step);
    } else {
      if (step.op == Op::load) {
        emit(opcode(Action::save), saved());
      }
      depth_ += stack_change(step);
      most_depth_ = std::max(most_depth_, depth_);
      const InstructionHead source = step.input > 0 ? tensor(step.input) : kNumber;
      elementwise(step.op, step.input == Chain::Step::kSaved ? saved() : source, given);
    }
  }

  /// Emits one instruction for the first steps if they are `mul(Chain(tensor).add(number))`, and
  /// returns whether it did.
  bool add_mul_sum(std::span<const Chain::Step> steps) {
    if (steps.size() < kMulSumSteps || steps[0].op != Op::load || steps[0].input <= 0 ||
        steps[1].op != Op::add || steps[1].input != 0 || steps[2].op != Op::mul ||
        steps[2].input != Chain::Step::kSaved) {
      return false;
    }
    const InstructionHead source = tensor(steps[0].input);
    const Opcode code = opcode(Action::mul_sum, operand_format(source));
    if (is_unrolled(code)) {
      emit(code, source, {steps[1].parameters[0], 0});
    }
    return is_unrolled(code);
  }

  [[nodiscard]] Format operand_format(const InstructionHead& source) const {
    return source.source == Format::any ? format_of(plan_.operands[source.operand].dtype)
                                        : source.source;
  }

  /// The action that may have unrolled code for a step.
  [[nodiscard]] Action action_for(Op op) const {
    const auto approximate = [&](Action action) {
      return arithmetic_.may_approximate ? action : Action::looped;
    };
    switch (op) {  // clang-format off
      case Op::load: return Action::load;
      case Op::add: case Op::sub: return Action::add;
      case Op::mul: return Action::mul;
      case Op::max: return Action::max;
      case Op::min: return Action::min;
      case Op::square: return Action::square;
      case Op::clip: return Action::clip;
      case Op::exp: return approximate(Action::exp);
      case Op::where: return Action::where;
      case Op::relu: return Action::relu;
      case Op::round: return Action::round;
      case Op::sigmoid: return Action::sigmoid;
      case Op::tanh: return approximate(Action::tanh);
      case Op::silu: return approximate(Action::silu);
      case Op::gelu: return approximate(Action::gelu);
      case Op::gelu_tanh: return approximate(Action::gelu_tanh);
      default: return Action::looped;
    }  // clang-format on
  }

  void elementwise(Op op, const InstructionHead& source, const Parameters& given) {
    const Action action = action_for(op);
    const Opcode code =
        action > Action::looped ? opcode(action) : opcode(action, operand_format(source));
    if (action != Action::looped && is_unrolled(code)) {
      emit(code, source,
           action == Action::add ? Parameters{given.a, op == Op::sub ? -1 : 1} : given);
    } else {
      needs_workspace_ = true;
      emit(opcode(Action::looped), source, given, op);
    }
  }

  void store(int t) {
    const ChainTensor& output = plan_.operands[call_.place(t)];
    if (follows_scale_ && is_integer(output.dtype)) {
      elementwise(Op::round, kNumber, {});
    }
    const Opcode code = opcode(Action::store, format_of(output.dtype));
    const bool is_direct =
        output.simple_pack_size != 0 && code != opcode(Action::store) && is_unrolled(code);
    needs_workspace_ = needs_workspace_ || !is_direct;
    emit(is_direct ? code : opcode(Action::store), tensor(t));
  }

  void rope(const Chain::Step& step) {
    const ChainTensor& table = plan_.operands[call_.place(step.input)];
    const Opcode code = opcode(Action::rope, format_of(table.dtype));
    const std::uint32_t registers = plan_.group_threads.value() * chain_packs(4) * kChainLanes;
    const bool is_in_registers = is_unrolled(code) && saturated<int>(step.parameters[0]) == 0 &&
                                 2 * plan_.lookup.pairs == registers && table.has_aligned_packs &&
                                 (table.address | plan_.lookup.row_stride) % kChunkBytes == 0;
    needs_workspace_ = needs_workspace_ || !is_in_registers;
    emit(is_in_registers ? code : opcode(Action::rope), tensor(step.input),
         {step.parameters[0], 0});
  }

  void dynamic_scale(const Chain::Step& step) {
    const Dims& shape = call_.chain.inputs()[step.input].shape();
    const std::int64_t groups = call_.row_steps > 1 ? shape[shape.size() - 1] : 1;
    if (groups == 1) {
      emit(opcode(Action::dynamic_scale), tensor(step.input), {step.parameters[0], 0});
    } else {
      emit(opcode(Action::dynamic_scale_groups), tensor(step.input),
           {step.parameters[0], std::countr_zero(u32(plan_.length / groups / kChainLanes))});
    }
  }

  void row_step(const Chain::Step& step) {
    const Scalar first = step.parameters[0];
    const auto plain = [&](Action action, Scalar a = 0, Scalar b = 0) {
      emit(opcode(action), kNumber, {a, b});
    };
    const double reciprocal = 1 / static_cast<double>(call_.row_length());
    switch (step.op) {  // clang-format off
      case Op::mask_lengths: case Op::mask_causal: plain(Action::mask); break;
      case Op::rope: rope(step); break;
      case Op::dynamic_scale: dynamic_scale(step); break;
      case Op::rms_norm: plain(Action::rms_norm, first, reciprocal); break;
      case Op::layer_norm: case Op::group_norm: plain(Action::layer_norm, first, reciprocal); break;
      case Op::softmax: plain(Action::softmax, first); break;
      case Op::log_softmax: plain(Action::log_softmax); break;
      case Op::reduce_sum: plain(Action::reduce_sum, 1); break;
      case Op::reduce_mean: plain(Action::reduce_sum, call_.row_length()); break;
      case Op::reduce_max: plain(Action::reduce_max); break;
      case Op::reduce_min: plain(Action::reduce_min); break;
      case Op::reduce_prod: plain(Action::reduce_prod); break;
      case Op::reduce_sum_square: elementwise(Op::square, kNumber, {}); plain(Action::reduce_sum, 1); break;
      default: plain(Action::reduce_log_sum_exp); break;
    }  // clang-format on
  }

  const ChainCall& call_;
  const RowArithmetic& arithmetic_;
  const RowChainPlan& plan_;
  std::uint32_t saved_;
  Instructions& instructions_;
  int count_ = 0;
  int depth_ = 0;  ///< The number of saved values.
  int most_depth_ = 0;
  bool follows_scale_ = false;
  bool needs_workspace_ = false;
};

}  // namespace

void plan_row_chain(const ChainCall& call, const ChainGeometry& piece, const DeviceLimits& limits,
                    RowChainPlan& plan, Instructions& instructions) {
  RowChainPlanner(call, piece, limits, plan).finish([&](std::uint32_t saved) {
    return Lowering(call, plan, saved, instructions).run();
  });
}

}  // namespace csl::detail

#pragma once

// Carries out one instruction (program.hpp) on the values of a block's threads.

#include <cstdint>

#include "csl/engine/rows/row_unit.cuh"
#include "engine/core/build.cuh"
#include "engine/row_chain/looped_step.cuh"
#include "engine/row_chain/program.hpp"
#include "engine/row_chain/rope.cuh"
#include "engine/row_chain/row_steps.cuh"

namespace csl::detail {

/// The dtypes that a kernel of this shape takes.
template <class Shape>
using ChainTypes = Built<std::conditional_t<std::is_integral_v<typename Shape::Value>,
                                            decltype(IntegerTypes{} + TypeList<bool>{}), AllTypes>>;

/// With `kIsKnown`, Action::save keeps values in registers.
template <class Shape, bool kIsKnown>
class InstructionUnit : public RowUnit<Shape> {
  using Base = RowUnit<Shape>;

 public:
  using Base::Base;
  using Base::rows;
  using Base::stores;
  using Base::write;
  using typename Base::Rows;
  using typename Base::Thread;

  /// Only the first `kUsedPacks` packs hold anything that is stored.
  template <Opcode kCode, int kUsedPacks = Shape::kPacks>
  CSL_INLINE void execute(const InstructionHead& head, const Instruction& instruction) {
    constexpr Action kAction = action_of(kCode);
    constexpr Format kFormat = format_of(kCode);
    [[maybe_unused]] const Value a = parameter(instruction, 0);
    if constexpr (kAction == Action::load) {
      combine<kFormat>(head, a, [](Value /*x*/, Value y) { return y; });
    } else if constexpr (kAction == Action::add) {
      // A product with 1 or -1 is exact. After an operand chain, the values are the right operand.
      combine<kFormat>(head, a, [sign = parameter(instruction, 1)](Value x, Value y) {
        return kFormat == Format::saved ? std::fma(x, sign, y) : std::fma(y, sign, x);
      });
    } else if constexpr (kAction == Action::max) {
      combine<kFormat>(head, a, fn::Max<Value>{});
    } else if constexpr (kAction == Action::min) {
      combine<kFormat>(head, a, fn::Min<Value>{});
    } else if constexpr (kAction == Action::mul) {
      combine<kFormat>(head, a, fn::Mul<Value>{});
    } else if constexpr (kAction == Action::mul_sum) {
      combine<kFormat>(
          head, a, [&](Value x, Value y) { return fn::Mul<Value>{}(x, fn::Add<Value>{}(y, a)); });
    } else if constexpr (kAction == Action::where) {
      select(this->current(head.slot), a);
    } else if constexpr (kCode == opcode(Action::store)) {
      this->template store_any<ChainTypes<Shape>>(tensor_of(head));
    } else if constexpr (kAction == Action::store) {
      this->template store_packs<ElementOf<kFormat>, kUsedPacks>(tensor_of(head));
    } else if constexpr (kAction == Action::save && kIsKnown) {
      rows.for_each_pack([&](const Pack& x, int k, std::uint32_t t) {
        set_lanes(saved_[t].packs[k], [&](int lane) { return x[lane]; });
      });
    } else if constexpr (kAction == Action::save) {
      write(head.slot);
    } else if constexpr (kAction == Action::looped) {
      loop(head, LoopedStep<Value>(instruction.op, a, parameter(instruction, 1)), instruction.op,
           a);
    } else if constexpr (kAction < Action::mask) {
      rows.map(unary_step<kAction>(a, parameter(instruction, 1)));
    } else if constexpr (kAction < Action::rms_norm) {
      execute_along<kAction, kFormat>(tensor_of(head), a, parameter(instruction, 1));
    } else {
      execute_reduction<kAction>(a, parameter(instruction, 1));
    }
    if constexpr (std::is_integral_v<Value>) {
      wrap(instruction.integer_dtype);
    }
  }

 private:
  using Value = typename Shape::Value;
  using Pack = typename Shape::Pack;
  using Steps = RowSteps<Rows>;

  struct Packs {
    Pack packs[Shape::kPacks];
  };

  static CSL_INLINE Value parameter(const Instruction& instruction, int index) {
    using Word = std::conditional_t<sizeof(Value) == 4, std::uint32_t, std::uint64_t>;
    return bit_cast<Value>(static_cast<Word>(instruction.parameters[index]));
  }

  /// These are the forms for results of 16 bits or fewer.
  template <Action kAction>
  static CSL_INLINE auto unary_step([[maybe_unused]] Value a, [[maybe_unused]] Value b) {
    using T = __nv_bfloat16;
    if constexpr (kAction == Action::square) {
      return [](Value x) { return fn::Mul<Value>{}(x, x); };
    } else if constexpr (kAction == Action::clip) {
      return fn::Clip<T>{a, b};
    } else if constexpr (kAction == Action::exp) {
      return fn::Exp<T>{a, b};
    } else {
      using Functors = std::tuple<fn::Relu<T>, fn::Round<T>, fn::Sigmoid<T>, fn::Tanh<T>,
                                  fn::Silu<T>, fn::Gelu<T>, fn::GeluTanh<T>>;
      return std::tuple_element_t<static_cast<int>(kAction) - static_cast<int>(Action::relu),
                                  Functors>{};
    }
  }

  [[nodiscard]] CSL_INLINE const ChainTensor& tensor_of(const InstructionHead& head) const {
    return rows.plan().operands[head.operand];
  }

  /// The steps that only rows along the lanes have.
  template <Action kAction, Format kFormat>
  CSL_INLINE void execute_along([[maybe_unused]] const ChainTensor& tensor,
                                [[maybe_unused]] Value a, [[maybe_unused]] Value b) {
    if constexpr (kAction == Action::mask) {
      rows.fill_from([](const Thread& thread) { return thread.looked_up; }, -INFINITY);
    } else if constexpr (kAction == Action::dynamic_scale) {
      Steps::dynamic_scale(rows, tensor, a, stores);
    } else if constexpr (kAction == Action::dynamic_scale_groups) {
      Steps::dynamic_scale_groups(rows, tensor, a, static_cast<std::uint32_t>(b), stores);
    } else if constexpr (kFormat == Format::any) {
      Rope<Rows>::rotate_any(rows, tensor, a != 0);
    } else {
      Rope<Rows>::template rotate_halves<ElementOf<kFormat>>(rows, tensor);
    }
  }

  template <Action kAction>
  CSL_INLINE void execute_reduction([[maybe_unused]] Value a, [[maybe_unused]] Value b) {
    if constexpr (kAction == Action::rms_norm || kAction == Action::layer_norm) {
      Steps::template normalise<kAction == Action::layer_norm>(rows, a, b);
    } else if constexpr (kAction == Action::softmax) {
      Steps::softmax(rows, a != 0);
    } else if constexpr (kAction == Action::log_softmax) {
      Steps::log_softmax(rows);
    } else if constexpr (kAction == Action::reduce_sum) {
      Steps::reduce_sum(rows, a);
    } else if constexpr (kAction == Action::reduce_max) {
      Steps::reduce_max(rows);
    } else if constexpr (kAction == Action::reduce_min) {
      Steps::reduce_min(rows);
    } else if constexpr (kAction == Action::reduce_prod) {
      Steps::reduce_prod(rows);
    } else {
      Steps::reduce_log_sum_exp(rows);
    }
  }

  /// Replaces each value x by f(x, its element of the operand).
  template <Format kFormat, class F>
  CSL_INLINE void combine(const InstructionHead& head, Value number, const F& f) {
    [[maybe_unused]] const std::uint32_t slot = this->current(head.slot);
    rows.for_each_pack([&](Pack& x, [[maybe_unused]] int k, [[maybe_unused]] std::uint32_t t) {
      Pack y;
      if constexpr (kFormat == Format::number) {
        set_lanes(y, [&](int /*lane*/) { return number; });
      } else if constexpr (kFormat == Format::scalar) {
        rows.slots(t).read_scalar(slot, k, y);
      } else if constexpr (kFormat != Format::saved) {
        rows.slots(t).template read<ElementOf<kFormat>>(slot, k, y);
      } else if constexpr (kIsKnown) {
        set_lanes(y, [&](int lane) { return saved_[t].packs[k][lane]; });
      } else {
        rows.slots(t).template read<Value>(slot, k, y);
      }
      set_lanes(x, [&](int lane) { return f(x[lane], y[lane]); });
    });
  }

  /// Replaces the values whose bool in `slot` is false by `other`.
  CSL_INLINE void select(std::uint32_t slot, Value other) {
    rows.for_each_pack([&](Pack& x, int k, std::uint32_t t) {
      const auto keeps = rows.slots(t).template load<kChainLanes>(slot, k);
      set_lanes(x, [&](int lane) { return widen_lane<bool>(keeps, lane) ? x[lane] : other; });
    });
  }

  /// Registers cannot be indexed by a loop's counter, so the values pass through the workspace.
  CSL_INLINE void loop(const InstructionHead& head, const LoopedStep<Value>& step, Chain::Op op,
                       Value number) {
    const std::uint32_t workspace = rows.plan().workspace;
    const std::uint32_t slot = this->current(head.slot);
    write(workspace);
    rows.for_each_thread([&](Thread& /*thread*/, std::uint32_t t) {
      const Slots<Shape> slots = rows.slots(t);
      CSL_NO_UNROLL
      for (int k = 0; k < Shape::kPacks; ++k) {
        Pack x;
        Pack y;
        set_lanes(y, [&](int /*lane*/) { return number; });
        // After an operand chain, the saved value is the left operand and the values are the right.
        slots.template read<Value>(head.source == Format::saved ? slot : workspace, k, x);
        if (head.source == Format::saved) {
          slots.template read<Value>(workspace, k, y);
        } else if (head.source == Format::scalar) {
          slots.read_scalar(slot, k, y);
        } else if (head.source == Format::any) {
          visit_type<1, sizeof(Value)>(ChainTypes<Shape>{}, tensor_of(head).dtype, [&](auto tag) {
            slots.template read<typename decltype(tag)::type>(slot, k, y);
          });
        }
        if (op == Chain::Op::where && head.source == Format::saved) {
          Pack conditions;  // They were saved right after x.
          slots.template read<Value>(slot, Shape::kPacks + k, conditions);
          set_lanes(x, [&](int lane) { return conditions[lane] != 0 ? x[lane] : y[lane]; });
        } else {
          step(x, y);
        }
        slots.write(workspace, k, x);
      }
    });
    rows.for_each_pack([&](Pack& x, int k, std::uint32_t t) {
      rows.slots(t).template read<Value>(workspace, k, x);
    });
  }

  /// Integers are held in 64 bits, and wrap to the chain's dtype after every instruction.
  CSL_INLINE void wrap(DType dtype) {
    visit_type<1, 4>(Built<IntegerTypes>{}, dtype, [&](auto tag) {
      rows.map([](Value x) -> Value { return +static_cast<typename decltype(tag)::type>(x); });
    });
  }

  PerThread<std::conditional_t<kIsKnown, Packs, bool>> saved_;
};

}  // namespace csl::detail

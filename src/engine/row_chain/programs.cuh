#pragma once

// The Programs of RowChainKernel that run instructions: Interpreted reads them at run time, and for
// Known the compiler lays them end to end.

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <type_traits>

#include "csl/engine/rows/kernel.cuh"
#include "engine/row_chain/instruction_unit.cuh"

namespace csl::detail {

/// Any instructions out of the Opcodes `Codes`.
template <class Codes>
class Interpreted;

template <Opcode... Codes>
class Interpreted<Opcodes<Codes...>> {
 public:
  template <class Shape>
  using Unit = InstructionUnit<Shape, false>;

  /// The fewest that avoid spills.
  template <class Shape>
  static constexpr int kSimpleRegisters = Shape::kAcross ? 96 : 80;
  template <class Shape>
  static constexpr int kRegisters = Shape::kIsSimple ? kSimpleRegisters<Shape> : 128;
  static constexpr bool kIsKnown = false;
  static constexpr bool kMayMask = true;
  static constexpr bool kMayRotate = true;
  static constexpr bool kMaySplit = true;

  /// Replaces each opcode by its place among `Codes`, which makes the jump table dense. Action::end
  /// gets the place after the last.
  explicit Interpreted(const Instructions& given) {
    for (int i = 0; i == 0 || instructions_[i - 1].head.code != kCount; ++i) {
      instructions_[i] = given[i];
      instructions_[i].head.code =
          std::find(std::begin(kCodes), std::end(kCodes), given[i].head.code) - kCodes;
    }
  }

  /// Whether it has code for every instruction before Action::end.
  static bool serves(const Instructions& given) {
    const Instruction* const other =
        std::find_if(std::begin(given), std::end(given),
                     [](const Instruction& own) { return !Opcodes<Codes...>::has(own.head.code); });
    return other->head.code == opcode(Action::end);
  }

  template <class Shape>
  static CSL_INLINE void fetch(const RowChainPlan& plan, const Slots<Shape>& slots,
                               const ChainFragment& fragment, std::uint32_t buffer, bool is_first) {
    const std::uint32_t count = is_first ? plan.inputs : plan.changing_inputs;
    CSL_NO_UNROLL
    for (std::uint32_t i = 0; i < count; ++i) {
      const ChainTensor& input = plan.operands[plan.input_place(i)];
      slots.template fetch<ChainTypes<Shape>>(input, fragment, input.slot + buffer);
    }
  }

  template <class Shape>
  CSL_INLINE void run(const RowChainPlan& /*plan*/, Unit<Shape>& unit) const {
    static_assert(kCount <= 64);
    if constexpr (!Shape::kIsSimple) {
      // The compiler cannot know that a load comes first. This frees the values' registers for
      // fetch(), which needs them for misaligned packs.
      unit.rows.map([](auto x) { return decltype(x){}; });
    }
    CSL_NO_UNROLL
    for (const Instruction* instruction = instructions_;; ++instruction) {
      unit.rows.forget_derived_values();
      // Only a switch becomes a jump table. A fold over `Codes` would compare them one by one.
      // clang-format off
#define CSL_CASE(n) case (n): if (execute<(n)>(unit, *instruction)) continue; return;
#define CSL_4_CASES(n) CSL_CASE(n) CSL_CASE((n) + 1) CSL_CASE((n) + 2) CSL_CASE((n) + 3)
#define CSL_16_CASES(n) CSL_4_CASES(n) CSL_4_CASES((n) + 4) CSL_4_CASES((n) + 8) CSL_4_CASES((n) + 12)
      switch (instruction->head.code) {
        CSL_16_CASES(0) CSL_16_CASES(16) CSL_16_CASES(32) CSL_16_CASES(48)
        default: return;
      }
#undef CSL_16_CASES
#undef CSL_4_CASES
#undef CSL_CASE
      // clang-format on
    }
  }

 private:
  static constexpr Opcode kCount = sizeof...(Codes);
  static constexpr Opcode kCodes[kCount] = {Codes...};

  /// Returns whether the program goes on. Only a reduction can make a thread wait.
  template <Opcode kPlace, class Shape>
  static CSL_INLINE bool execute([[maybe_unused]] Unit<Shape>& unit,
                                 [[maybe_unused]] const Instruction& instruction) {
    if constexpr (kPlace < kCount) {
      constexpr Opcode kCode = kCodes[kPlace];
      unit.template execute<kCode>(instruction.head, instruction);
      return action_of(kCode) < Action::dynamic_scale || !unit.rows.is_waiting();
    } else {
      return false;
    }
  }

  Instructions instructions_ = {};
};

/// Exactly the instructions `Codes`, on simple plans. A reduction among them must not be part of an
/// operand chain.
template <Opcode... Codes>
class Known {
 public:
  template <class Shape>
  using Unit = InstructionUnit<Shape, true>;

  template <class Shape>
  static constexpr int kRegisters = 80;
  static constexpr bool kIsKnown = true;
  static constexpr bool kMayMask = ((action_of(Codes) == Action::mask) || ...);
  static constexpr bool kMayRotate = ((action_of(Codes) == Action::rope) || ...);
  static constexpr bool kMaySplit = ((action_of(Codes) < Action::mask) && ...);

  explicit Known(const Instructions& given) { std::copy_n(given, sizeof...(Codes), instructions_); }

  static bool serves(const Instructions& given) {
    constexpr Opcode kCodes[] = {Codes..., opcode(Action::end)};
    return std::equal(std::begin(kCodes), std::end(kCodes), given,
                      [](Opcode code, const Instruction& own) { return code == own.head.code; });
  }

  template <class Shape>
  static CSL_INLINE void fetch(const RowChainPlan& plan, const Slots<Shape>& slots,
                               const ChainFragment& fragment, std::uint32_t buffer, bool is_first) {
    // Scalars come last, since a thread waits for their loads.
    for_each_instruction([&](auto i) {
      fetch_one<decltype(i)::value, false>(plan, slots, fragment, buffer, is_first);
    });
    for_each_instruction([&](auto i) {
      fetch_one<decltype(i)::value, true>(plan, slots, fragment, buffer, is_first);
    });
  }

  template <class Shape>
  CSL_INLINE void run(const RowChainPlan& plan, Unit<Shape>& unit) const {
    for_each_instruction([&](auto i) {
      constexpr int kIndex = decltype(i)::value;
      constexpr Opcode kCode = code_at(kIndex);
      constexpr std::uint8_t kPlace = place_of(kIndex);
      unit.template execute<kCode, follows_reduction(kIndex) ? 1 : Shape::kPacks>(
          {kCode, kPlace, Format::any, plan.operands[kPlace].slot}, instructions_[kIndex]);
    });
  }

 private:
  template <int I = 0, class Visit>
  static CSL_INLINE void for_each_instruction([[maybe_unused]] const Visit& visit) {
    if constexpr (I < static_cast<int>(sizeof...(Codes))) {
      visit(std::integral_constant<int, I>{});
      for_each_instruction<I + 1>(visit);
    }
  }

  static CSL_INLINE constexpr Opcode code_at(int i) {
    const Opcode codes[] = {Codes...};
    return codes[i];
  }

  /// The place of instruction `i`'s tensor in the plan.
  static CSL_INLINE constexpr std::uint8_t place_of(int i) {
    std::uint8_t place = 0;
    while (i-- > 0) {
      const Opcode code = code_at(i);
      place += action_of(code) == Action::dynamic_scale ||
                       (format_of(code) >= Format::f16 && format_of(code) <= Format::scalar)
                   ? 1
                   : 0;
    }
    return place;
  }

  /// If so, only a thread's first pack matters.
  static CSL_INLINE constexpr bool follows_reduction(int i) {
    bool follows = false;
    while (i-- > 0) {
      follows = follows || action_of(code_at(i)) >= Action::reduce_sum;
    }
    return follows;
  }

  template <int I, bool kScalars, class Shape>
  static CSL_INLINE void fetch_one(const RowChainPlan& plan, const Slots<Shape>& slots,
                                   const ChainFragment& fragment, std::uint32_t buffer,
                                   bool is_first) {
    constexpr Opcode kCode = code_at(I);
    constexpr Format kFormat = format_of(kCode);
    if constexpr (action_of(kCode) < Action::store && kFormat <= Format::scalar &&
                  (kFormat == Format::scalar) == kScalars) {
      const ChainTensor& tensor = plan.operands[place_of(I)];
      if (is_first || tensor.slot < plan.buffer_bytes) {
        if constexpr (kScalars) {
          slots.template fetch_scalars<Built<FloatTypes>>(tensor, fragment, tensor.slot + buffer);
        } else {
          slots.template fetch_packs<sizeof(ElementOf<kFormat>), true,
                                     follows_reduction(I) ? 1 : Shape::kPacks>(
              tensor, fragment, tensor.slot + buffer);
        }
      }
    }
  }

  Instruction instructions_[sizeof...(Codes)];
};

/// Launches a plan and its instructions with the given kernel.
template <class Shape, class Program, Backends kBackends = kBuiltBackends>
static void launch_row_chain(const Target& target, RowChainPlan& plan,
                             const Instructions& instructions) {
  plan.is_known = Program::kIsKnown;
  launch<kBackends>(target, RowChainKernel<Shape, Program>{plan, Program(instructions)});
}

/// Launches a simple plan with the first of the listed kernels that has code for its instructions,
/// and returns whether one had. They are compiled only for the GPU.
template <class... Shapes, class... Programs>
static bool launch_first_that_serves(TypeList<RowChainKernel<Shapes, Programs>...> /*kernels*/,
                                     [[maybe_unused]] const Target& target,
                                     [[maybe_unused]] RowChainPlan& plan,
                                     [[maybe_unused]] const Instructions& instructions) {
  return ((Shapes::kAcross == plan.is_across && Programs::serves(instructions) &&
           (launch_row_chain<Shapes, Programs, Backends::gpu>(target, plan, instructions), true)) ||
          ...);
}

}  // namespace csl::detail

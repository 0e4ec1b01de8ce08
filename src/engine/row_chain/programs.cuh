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
  using Unit = InstructionUnit<Shape>;

  /// The fewest that avoid spills.
  template <class Shape>
  static constexpr int kRegisters = Shape::kAcross || Shape::kPacks == 1 ? 128 : 96;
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
    const Instruction* instruction = instructions_;
    InstructionHead head = instruction->head;
    CSL_NO_UNROLL
    do {
      // The next head is fetched early, so that the jump to its code does not wait for it.
      const InstructionHead next = instruction[1].head;
      unit.rows.forget_derived_values();
      execute(unit, head, *instruction);
      head = next;
      ++instruction;
    } while (head.code != kCount && !unit.rows.is_waiting());
  }

 private:
  static constexpr Opcode kCount = sizeof...(Codes);
  static constexpr Opcode kCodes[kCount] = {Codes...};

  template <Opcode kPlace, class Shape>
  static CSL_INLINE void execute_if_listed(Unit<Shape>& unit, const InstructionHead& head,
                                           const Instruction& instruction) {
    if constexpr (kPlace < kCount) {
      unit.template execute<kCodes[kPlace]>(head, instruction);
    } else {
      __builtin_unreachable();
    }
  }

  /// Only a switch becomes a jump table. A fold over `Codes` would compare them one by one.
  template <class Shape>
  static CSL_INLINE void execute(Unit<Shape>& unit, const InstructionHead& head,
                                 const Instruction& instruction) {
    static_assert(kCount <= 64);
    // clang-format off
#define CSL_CASE(n) case (n): return execute_if_listed<(n)>(unit, head, instruction);
#define CSL_4_CASES(n) CSL_CASE(n) CSL_CASE((n) + 1) CSL_CASE((n) + 2) CSL_CASE((n) + 3)
#define CSL_16_CASES(n) CSL_4_CASES(n) CSL_4_CASES((n) + 4) CSL_4_CASES((n) + 8) CSL_4_CASES((n) + 12)
    switch (head.code) {
      CSL_16_CASES(0) CSL_16_CASES(16) CSL_16_CASES(32) CSL_16_CASES(48)
      default: __builtin_unreachable();
    }
#undef CSL_16_CASES
#undef CSL_4_CASES
#undef CSL_CASE
    // clang-format on
  }

  Instructions instructions_ = {};
};

/// Exactly the instructions `Codes`. It takes rows that are one segment and one run, along up to
/// three outer axes, and inputs that have aligned packs or are scalars of a float type.
template <Opcode... Codes>
class Known {
 public:
  template <class Shape>
  using Unit = InstructionUnit<Shape>;

  template <class Shape>
  static constexpr int kRegisters = 80;
  static constexpr bool kMayMask = ((action_of(Codes) == Action::mask) || ...);
  static constexpr bool kMayRotate = ((action_of(Codes) == Action::rope) || ...);
  static constexpr bool kMaySplit = ((action_of(Codes) < Action::mask) && ...);

  explicit Known(const Instructions& given) { std::copy_n(given, sizeof...(Codes), instructions_); }

  static bool serves(const RowChainPlan& plan, const Instructions& given) {
    constexpr Opcode kCodes[] = {Codes..., opcode(Action::end)};
    bool fits = plan.segments == 1 && std::equal(std::begin(kCodes), std::end(kCodes), given,
                                                 [](Opcode code, const Instruction& own) {
                                                   return code == own.head.code;
                                                 });
    for (std::uint32_t i = 0; fits && i < plan.inputs; ++i) {
      const ChainTensor& input = plan.operands[plan.input_place(i)];
      fits = input.is_scalar ? is_among(FloatTypes{}, input.dtype) : input.has_aligned_packs;
    }
    return fits && std::all_of(std::begin(plan.operands), std::end(plan.operands),
                               [](const ChainTensor& tensor) { return tensor.is_simple(); });
  }

  template <class Shape>
  static CSL_INLINE void fetch(const RowChainPlan& plan, const Slots<Shape>& slots,
                               const ChainFragment& fragment, std::uint32_t buffer, bool is_first) {
    // Scalars come last, since a thread waits for their loads.
    const auto fetch_all = [&](auto scalars) {
      int place = 0;
      ((fetch_one<Codes, scalars>(plan, plan.operands[place], slots, fragment, buffer, is_first),
        place += has_tensor(Codes) ? 1 : 0),
       ...);
    };
    fetch_all(std::false_type{});
    fetch_all(std::true_type{});
  }

  template <class Shape>
  CSL_INLINE void run(const RowChainPlan& plan, Unit<Shape>& unit) const {
    const Instruction* instruction = instructions_;
    std::uint8_t place = 0;
    ((unit.template execute<Codes>({Codes, place, Format::any, plan.operands[place].slot},
                                   *instruction++),
      place += has_tensor(Codes) ? 1 : 0),
     ...);
  }

 private:
  static CSL_INLINE constexpr bool has_tensor(Opcode code) {
    return action_of(code) == Action::dynamic_scale ||
           (format_of(code) >= Format::f16 && format_of(code) <= Format::scalar);
  }

  template <Opcode kCode, bool kScalars, class Shape>
  static CSL_INLINE void fetch_one(const RowChainPlan& plan, const ChainTensor& tensor,
                                   const Slots<Shape>& slots, const ChainFragment& fragment,
                                   std::uint32_t buffer, bool is_first) {
    constexpr Format kFormat = format_of(kCode);
    if constexpr (action_of(kCode) < Action::store && kFormat <= Format::scalar &&
                  (kFormat == Format::scalar) == kScalars) {
      if (is_first || tensor.slot < plan.buffer_bytes) {
        if constexpr (kScalars) {
          slots.template fetch_scalars<Built<FloatTypes>>(tensor, fragment, tensor.slot + buffer);
        } else {
          slots.template fetch_packs<sizeof(ElementOf<kFormat>)>(tensor, fragment,
                                                                 tensor.slot + buffer);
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
  plan.is_known = Shape::kIsKnown;
  launch<kBackends>(target, RowChainKernel<Shape, Program>{plan, Program(instructions)});
}

}  // namespace csl::detail

#pragma once

// The kernel for RowChainPlan. In each turn a thread starts to copy its inputs for the next turn,
// waits for those of this turn, and runs the instructions on them.
//
// One body serves every chain. Its `Program` is either Interpreted, which reads the instructions at
// run time, or Known, for which the compiler lays them end to end.

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <type_traits>

#include "csl/engine/core/launch.cuh"
#include "engine/row_chain/instruction_unit.cuh"

namespace csl::detail {

/// Any instructions out of the Opcodes `Codes`.
template <class Codes>
struct Interpreted;

template <Opcode... Codes>
struct Interpreted<Opcodes<Codes...>> {
  static constexpr bool kMayMask = true;
  static constexpr bool kMayRotate = true;
  static constexpr bool kMaySplit = true;

  /// Replaces each opcode by its place among `Codes`, which makes the jump table dense. Action::end
  /// gets the place after the last.
  static void prepare(RowChainPlan& plan) {
    Instruction* instruction = plan.instructions;
    do {
      instruction->head.code =
          std::find(std::begin(kCodes), std::end(kCodes), instruction->head.code) - kCodes;
    } while ((instruction++)->head.code != kCount);
  }

  template <class Shape>
  static CSL_INLINE void fetch(const RowChainPlan& plan, const Slots<Shape>& slots,
                               const ChainFragment& fragment, std::uint32_t buffer, bool is_first) {
    const std::uint32_t count = is_first ? plan.inputs : plan.changing_inputs;
    CSL_NO_UNROLL
    for (std::uint32_t i = 0; i < count; ++i) {
      const ChainTensor& input = plan.operands[plan.input_place(i)];
      slots.fetch(input, fragment, input.slot + buffer);
    }
  }

  template <class Unit>
  static CSL_INLINE void run(const RowChainPlan& plan, Unit& unit) {
    const Instruction* instruction = plan.instructions;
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

  template <Opcode kPlace, class Unit>
  static CSL_INLINE void execute_if_listed(Unit& unit, const InstructionHead& head,
                                           const Instruction& instruction) {
    if constexpr (kPlace < kCount) {
      unit.template execute<kCodes[kPlace]>(head, instruction);
    } else {
      __builtin_unreachable();
    }
  }

  /// Only a switch becomes a jump table. A fold over `Codes` would compare them one by one.
  template <class Unit>
  static CSL_INLINE void execute(Unit& unit, const InstructionHead& head,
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
};

/// Exactly the instructions `Codes`. It takes rows that are one segment and one run, along up to
/// three outer axes, and inputs that have aligned packs or are scalars of a float type.
template <Opcode... Codes>
struct Known {
  static constexpr bool kMayMask = ((action_of(Codes) == Action::mask) || ...);
  static constexpr bool kMayRotate = ((action_of(Codes) == Action::rope) || ...);
  static constexpr bool kMaySplit = ((action_of(Codes) < Action::mask) && ...);

  static bool serves(const RowChainPlan& plan) {
    constexpr Opcode kCodes[] = {Codes..., opcode(Action::end)};
    bool fits =
        plan.segments == 1 &&
        std::equal(std::begin(kCodes), std::end(kCodes), plan.instructions,
                   [](Opcode code, const Instruction& own) { return code == own.head.code; });
    for (std::uint32_t i = 0; fits && i < plan.inputs; ++i) {
      const ChainTensor& input = plan.operands[plan.input_place(i)];
      fits = input.is_scalar ? is_among(FloatTypes{}, input.dtype) : input.has_aligned_packs;
    }
    return fits && std::all_of(std::begin(plan.operands), std::end(plan.operands),
                               [](const ChainTensor& tensor) {
                                 return tensor.positions.levels == 0 && tensor.rows.levels <= 2;
                               });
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

  template <class Unit>
  static CSL_INLINE void run(const RowChainPlan& plan, Unit& unit) {
    const Instruction* instruction = plan.instructions;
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
          slots.template fetch_scalars<FloatTypes>(tensor, fragment, tensor.slot + buffer);
        } else {
          slots.template fetch_packs<sizeof(ElementOf<kFormat>)>(tensor, fragment,
                                                                 tensor.slot + buffer);
        }
      }
    }
  }
};

template <class Shape, class Program>
struct RowChainKernel {
  static constexpr int kThreads = tuning::kMaxBlockThreads;
  /// The fewest registers that avoid spills.
  static constexpr int kInterpreterRegisters = Shape::kAcross || Shape::kPacks == 1 ? 128 : 96;
  static constexpr int kRegisters = Shape::kIsKnown ? 80 : kInterpreterRegisters;

  RowChainPlan plan;

  [[nodiscard]] Grid grid() const { return plan.grid; }

  CSL_INLINE void operator()(Block block) const {
    Unit unit(block, plan);
    const bool has_segments = !Shape::kIsKnown && plan.segments > 1;
    const std::uint32_t first_row = block.index() * plan.turns * plan.rows_in_block;
    // A row of several segments takes turns until its reductions are known, and then enough more to
    // store it.
    std::uint32_t last_turn = has_segments ? ~0U : plan.turns;
    unit.stores = !has_segments;
    PerThread<ChainFragment> next{};
    CSL_NO_UNROLL
    for (std::uint32_t turn = 0; turn <= last_turn; ++turn) {
      const std::uint32_t buffer = turn % 2 * plan.buffer_bytes;
      unit.rows.for_each_thread([&](Thread& thread, std::uint32_t t) {
        thread.fragment = next[t];
        next[t] = has_segments ? locate(first_row, turn % plan.segments, t)
                               : locate(first_row + turn * plan.rows_in_block, 0, t);
        if (turn == 0) {
          block.await_inputs();
        }
        if (turn < last_turn) {
          Program::fetch(plan, unit.rows.slots(t), unmasked(next[t]), buffer, turn == 0);
        }
        end_group_of_copies();
      });
      if (turn > 0) {
        finish_fetch(unit);
        unit.buffer = plan.buffer_bytes - buffer;
        unit.stores_reduced = !has_segments || turn == last_turn;
        unit.rows.start_segment();
        Program::run(plan, unit);
        if (has_segments && !unit.stores && !unit.rows.is_waiting()) {
          unit.stores = true;
          last_turn = turn + plan.stored_segments;
        }
      }
    }
  }

 private:
  using Unit = InstructionUnit<Shape>;
  using Thread = typename Unit::Thread;
  static constexpr bool kMayMask = !Shape::kAcross && Program::kMayMask;
  static constexpr bool kMayRotate = !Shape::kAcross && Program::kMayRotate;

  /// The part of a fragment that has to be read.
  [[nodiscard]] CSL_INLINE ChainFragment unmasked(ChainFragment fragment) const {
    if (kMayMask && plan.lookup.skips_loads) {
      fragment.end = lesser(fragment.end, look_up(fragment.row));
    }
    return fragment;
  }

  /// Waits for this turn's inputs. The lookup comes first, so that its load overlaps the wait.
  CSL_INLINE void finish_fetch(Unit& unit) const {
    if ((kMayMask || kMayRotate) && plan.lookup.use != RowLookup::Use::none) {
      unit.rows.for_each_thread([&](Thread& thread, std::uint32_t /*t*/) {
        thread.looked_up = look_up(thread.fragment.row);
      });
    }
    finish_copies_before_last_group();
  }

  /// Thread `t`'s fragment, if its block has the rows from `first_row` on.
  [[nodiscard]] CSL_INLINE ChainFragment locate(std::uint32_t first_row, std::uint32_t segment,
                                                std::uint32_t t) const {
    const std::uint32_t column_bits = Shape::kAcross ? plan.column_bits : 0;
    const std::uint32_t in_column = t >> column_bits;
    const std::uint32_t wanted = first_row + (in_column / plan.group_threads << column_bits) +
                                 (t & ((1U << column_bits) - 1));
    // A thread with no row takes the last one's number, so that what it looks up exists.
    std::uint32_t row = lesser(wanted, plan.rows - 1);
    int lanes = kChainLanes;
    if constexpr (Shape::kAcross) {
      lanes = lesser<int>(lanes, plan.lane_extent - row % plan.lane_packs * kChainLanes);
    } else if constexpr (Program::kMaySplit) {
      segment += row % plan.splits;
      row = row / plan.splits;
    }
    const std::uint32_t pack =
        segment * Shape::kPacks * plan.group_threads.value() + in_column % plan.group_threads;
    const bool exists = wanted < plan.rows;
    return {row, pack * Shape::kPositions, exists ? static_cast<int>(plan.length) : 0,
            exists ? lanes : 0};
  }

  /// A row's position in rope's table, which is -1 if the table lacks it, or how many of its
  /// elements a mask keeps.
  [[nodiscard]] CSL_INLINE std::int32_t look_up(std::uint32_t row) const {
    const RowLookup& lookup = plan.lookup;
    std::int64_t number = plan.length;
    if (lookup.has_tensor) {
      const ChainTensor& tensor = plan.operands[kLookupTensor];
      const char* const address = Slots<Shape>::row_of(tensor, row);
      number = tensor.element_size == 8 ? bit_cast<std::int64_t>(load_bits<8>(address))
                                        : bit_cast<std::int32_t>(load_bits<4>(address));
    }
    if (kMayRotate && (!kMayMask || lookup.use == RowLookup::Use::position)) {
      return number >= 0 && number < lookup.limit ? static_cast<std::int32_t>(number) : -1;
    }
    auto length = static_cast<std::int32_t>(clamped<std::int64_t>(number, 0, plan.length));
    if (lookup.is_causal) {
      const ChainTensor& queries = plan.operands[kQueryTensor];
      const auto query = queries.address + Slots<Shape>::offset_of_row(queries, row);
      length -= static_cast<std::int32_t>(lookup.limit - 1 - query);
    }
    return length;
  }
};

/// Launches a plan with the given kernel.
template <class Shape, class Program, Backends kBackends = kBuiltBackends>
static void launch_row_chain(const Target& target, RowChainPlan& plan) {
  plan.is_known = Shape::kIsKnown;
  if constexpr (!Shape::kIsKnown) {
    Program::prepare(plan);
  }
  launch<kBackends>(target, RowChainKernel<Shape, Program>{plan});
}

}  // namespace csl::detail

#pragma once

// The kernel for StridedPlan. A thread finds its row and its aligned pack of the output, reads the
// matching elements of each input in the way that the plan's Access names, and applies the op.
//
// A thread takes only one pack, and so needs few enough registers to fill the GPU with threads.
// That measures faster than spreading the index arithmetic over several packs.

#include <cstdint>
#include <utility>

#include "csl/device/intrinsics.cuh"
#include "csl/engine/core/block.cuh"
#include "csl/engine/core/grid.hpp"
#include "csl/engine/core/pack_io.cuh"
#include "csl/engine/elementwise/direct_plans.hpp"

namespace csl::detail {

/// Reads a pack of an input whose values repeat every `Cycle` elements.
template <int Size, int Lanes, int Cycle>
CSL_INLINE Bits<Size * Lanes> read_cycle(const MappedOperand& input, std::uint32_t first) {
  const auto offsets = input.map(Indices<Cycle>::from(first));
  Bits<Size> values[Cycle];
  CSL_UNROLL
  for (int i = 0; i < Cycle; ++i) {
    values[i] = load_bits<Size>(input.region.base + offsets[i]);
  }
  return pack_lanes<Size, Lanes>([&](int lane) { return values[lane % Cycle]; });
}

/// Reads a pack of an input with any layout. `first` is the number of the pack's first element, and
/// `head` is that element's byte offset.
template <int Size, int Lanes>
CSL_INLINE Bits<Size * Lanes> read_pack(const MappedOperand& input, Access access,
                                        std::uint32_t first, std::uint32_t head) {
  constexpr int kBytes = Size * Lanes;
  const auto element_at = [&](std::uint32_t offset) {
    return load_bits<Size>(input.region.base + offset);
  };
  if (Lanes == 1 || access == Access::aligned) {
    return load_bits<kBytes>(input.region.base + head);
  }
  if (access == Access::one_value) {
    return splat<kBytes>(element_at(head));
  }
  if (access <= Access::shifted) {
    // The pack lies in one run, or its first `in_head` lanes end one run and the rest start the
    // next. `tail` is the offset that lane 0 would have if that next run reached back to it. So a
    // pack is read at `head` and another at `tail`, and the two are spliced.
    const std::uint32_t in_head = input.map.run_from(first);
    const bool crosses = in_head < Lanes;
    const int head_bytes = static_cast<int>(lesser<std::uint32_t>(in_head, Lanes)) * Size;
    std::uint32_t tail = head;
    if (crosses) {
      tail = input.map(first + in_head) - in_head * input.map.stride;
    }
    if (Size >= 4 || access == Access::two_values) {
      return splice(splat<kBytes>(element_at(head)), splat<kBytes>(element_at(tail)), head_bytes);
    }
    using Words = MisalignedPack<Size, Lanes>;
    if (Words::fits(input.region, head) && Words::fits(input.region, tail)) {
      Words head_words;
      head_words.fetch_head(input.region.base, head, head_bytes);
      if (!crosses) {
        return head_words.pack();
      }
      Words tail_words;
      tail_words.fetch_tail(input.region.base, tail, head_bytes);
      return splice(head_words.pack(), tail_words.pack(), head_bytes);
    }
  }
  if constexpr (Lanes > 4) {
    if (access == Access::threes) {
      return read_cycle<Size, Lanes, 3>(input, first);
    }
    if (access == Access::fours) {
      return read_cycle<Size, Lanes, 4>(input, first);
    }
  }
  // Element by element, which also serves a shifted pack at either end of the input. Addresses are
  // worked out four lanes at a time, since all at once they would set the whole kernel's register
  // count.
  constexpr int kGroup = lesser(Lanes, 4);
  return pack_lanes<Size * kGroup, Lanes / kGroup>([&](int group) {
    const auto offsets = input.map(Indices<kGroup>::from(first + group * kGroup));
    return pack_lanes<Size, kGroup>([&](int lane) { return element_at(offsets[lane]); });
  });
}

template <class Op>
struct StridedKernel {
  static constexpr int kThreads = tuning::kBlockThreads;
  static constexpr int kLanes = Op::kLanes;
  /// A cap on registers, or 0 for none. Without it nvcc takes 40 for two 16-bit inputs, which costs
  /// a tenth of the speed.
  static constexpr int kRegisters =
      Op::kInputs == 2 && Op::kInputBytes == 4 && !Op::kSizesVary ? 32 : 0;

  StridedPlan<Op::kInputs + 1> plan;
  Op op;

  [[nodiscard]] Grid grid() const { return {ceil_div(plan.packs, kThreads), kThreads}; }

  CSL_INLINE void operator()(Block block) const {
    block.as_threads(kThreads, [&](std::uint32_t thread) {
      run(block, block.index() * kThreads + thread, std::make_index_sequence<Op::kInputs>{});
    });
  }

 private:
  template <std::size_t I>
  [[nodiscard]] CSL_INLINE auto read_input(std::uint32_t first, std::uint32_t head) const {
    const MappedOperand& input = plan.operands[I + 1];
    if (plan.bytes_ahead[I + 1] != 0) {
      prefetch_ahead(input.region, head, plan.bytes_ahead[I + 1]);
    }
    return op.template read_sized<I, kLanes>([&](auto size) {
      return read_pack<decltype(size)::value, kLanes>(input, plan.access[I + 1], first, head);
    });
  }

  template <std::size_t... I>
  CSL_INLINE void run(Block block, std::uint32_t pack, std::index_sequence<I...> /*inputs*/) const {
    const MappedOperand& out = plan.operands[0];
    std::uint32_t row = 0;
    std::uint32_t row_offset = out.map.origin;
    if (plan.rows > 1) {
      // Packs past the last row count as part of it, and get empty slots.
      row = lesser(pack / plan.packs_per_row, plan.rows - 1);
      pack -= row * plan.packs_per_row.value();
      row_offset = out.map(row);
      if (plan.rows_ahead != 0 && pack == 0) {
        prefetch_ends(row + plan.rows_ahead);
      }
    }
    const std::uint32_t misalignment = (row_offset & plan.alignment_mask) / Op::kOutSize;
    const PackSlot<Op::kOutSize, kLanes> slot(static_cast<int>(pack * kLanes - misalignment), 0,
                                              plan.row_length, plan.row_length);
    if (slot.empty()) {
      return;
    }
    [[maybe_unused]] const std::uint32_t first = row * plan.row_length + slot.first();
    [[maybe_unused]] const std::uint32_t heads[] = {plan.operands[I + 1].map(first)..., 0};
    block.await_inputs();
    const auto result = op.template apply<kLanes>(read_input<I>(first, heads[I])...);
    if (plan.reuses_inputs && slot.full()) {
      store_past_l1(out.region.base + (row_offset + slot.first() * Op::kOutSize), result);
    } else {
      slot.store(out.region.base, row_offset, result);
    }
  }

  /// Brings the first and last sectors of an output row into L2; see StridedPlan::rows_ahead.
  CSL_INLINE void prefetch_ends(std::uint32_t row) const {
    if (row < plan.rows) {
      const char* const begin = plan.operands[0].region.base + plan.operands[0].map(row);
      prefetch_to_l2(begin);
      prefetch_to_l2(begin + (plan.row_length - 1) * Op::kOutSize);
    }
  }
};

}  // namespace csl::detail

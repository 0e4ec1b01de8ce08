#pragma once

#include <cstdint>
#include <utility>

#include "csl/device/intrinsics.cuh"
#include "csl/engine/kernels/block.cuh"
#include "csl/engine/kernels/pack_io.cuh"
#include "csl/engine/plan/direct_plans.hpp"

namespace csl::detail {

/// Reads the elements from `first` on of an input with any layout.
template <int Size, int Lanes>
CSL_INLINE Bits<Size * Lanes> read_pack(const MappedOperand& input, std::uint32_t first) {
  constexpr int kBytes = Size * Lanes;
  const TensorMap& map = input.map;
  const char* const base = input.region.base;

  if (map.run() >= Lanes && (map.stride == Size || map.stride == 0)) {
    // The pack lies in one run, or it is the end of one and the start of the next.
    const std::uint32_t head = map(first);
    const std::uint32_t in_head = lesser<std::uint32_t>(map.run_from(first), Lanes);
    const bool whole = in_head == Lanes;
    if (map.stride == Size && whole_warp(whole && head % kBytes == 0)) {
      return load_bits<kBytes>(base + head);
    }
    const std::uint32_t tail = whole ? head : map(first + in_head) - in_head * map.stride;
    if (map.stride == 0) {
      return splice(splat<kBytes>(load_bits<Size>(base + head)),
                    splat<kBytes>(load_bits<Size>(base + tail)), static_cast<int>(in_head) * Size);
    }
    using Words = Window<Size, Lanes>;
    if (Words::fits(input.region, head) && Words::fits(input.region, tail)) {
      Words head_words;
      Words tail_words;
      head_words.fetch(input.region, head);
      if (!whole) {
        tail_words.fetch(input.region, tail);
      }
      return splice(head_words.pack(), tail_words.pack(), static_cast<int>(in_head) * Size);
    }
  }
  std::uint32_t offsets[Lanes];
  map.offsets(first, 1, offsets);
  return pack_lanes<Size, Lanes>([&](int lane) { return load_bits<Size>(base + offsets[lane]); });
}

template <class Op>
struct StridedKernel {
  static constexpr int kThreads = tuning::kBlockThreads;
  static constexpr int kLanes = Op::kLanes;

  StridedPlan<Op::kInputs + 1> plan;
  Op op;

  [[nodiscard]] Grid grid() const { return {ceil_div(plan.packs, kThreads), kThreads}; }

  CSL_INLINE void operator()(Block block) const {
    for (const std::uint32_t thread : block.threads(kThreads)) {
      const std::uint32_t pack = block.index() * kThreads + thread;
      if (pack < plan.packs) {
        run(pack, std::make_index_sequence<Op::kInputs>{});
      }
    }
  }

 private:
  template <std::size_t... I>
  CSL_INLINE void run(std::uint32_t pack, std::index_sequence<I...> /*inputs*/) const {
    const MappedOperand& out = plan.operands[0];
    const std::uint32_t row = pack / plan.packs_per_row;
    const std::uint32_t row_offset = out.map(row);
    const std::uint32_t lead = (row_offset & plan.lead_mask) / Op::kOutSize;
    const PackSlot<Op::kOutSize, kLanes> slot(
        static_cast<int>(pack % plan.packs_per_row * kLanes - lead), 0, plan.row_length,
        plan.row_length);
    if (slot.empty()) {
      return;
    }
    [[maybe_unused]] const std::uint32_t first = row * plan.row_length + slot.first();
    slot.store(out.region.base, row_offset,
               op.template apply<kLanes>(
                   read_pack<Op::template kSize<I>, kLanes>(plan.operands[I + 1], first)...));
  }
};

}  // namespace csl::detail

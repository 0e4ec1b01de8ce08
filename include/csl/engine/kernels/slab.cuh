#pragma once

// The kernel for SlabPlan, which explains the scheme.

#include <cstdint>

#include "csl/device/intrinsics.cuh"
#include "csl/engine/kernels/block.cuh"
#include "csl/engine/kernels/pack_io.cuh"
#include "csl/engine/plan/slab_plan.hpp"

namespace csl::detail {

template <int Size, class Plan>
struct SlabKernel {
  static constexpr int kThreads = tuning::kMaxBlockThreads;

  Plan plan;

  [[nodiscard]] Grid grid() const {
    return {ceil_div(plan.rows, plan.slab_rows.value() * plan.slabs_per_block), plan.threads,
            plan.slab_pitch * plan.slabs_per_block};
  }

  CSL_INLINE void operator()(Block block) const {
    CSL_NO_UNROLL
    for (const std::uint32_t chunk : block.share(plan.slab_chunks)) {
      load(block, chunk);
    }
    // The first gather is worked out while the copies are in flight, by every thread, so that all
    // reach the barrier.
    bool slabs_ready = false;
    CSL_NO_UNROLL
    for (const std::uint32_t chunk : block.share(greater(plan.slab_chunks, block.size()))) {
      const std::uint32_t first = lesser(chunk, plan.slab_chunks - 1) * kLanes;
      const Chunks target = chunks(block, first, Plan::kSplits);
      Indices<kLanes> sources = plan.template sources<kLanes>(first);
      CSL_UNROLL
      for (int lane = 0; lane < kLanes; ++lane) {
        sources[lane] = swizzled(block.shared_begin() + sources[lane] * Size);
      }
      if (!slabs_ready) {
        finish_copies_to_shared();
        Block::sync();
        slabs_ready = true;
      }
      if (chunk < plan.slab_chunks) {
        store(block, target, sources);
      }
    }
  }

 private:
  static constexpr int kLanes = kChunkBytes / Size;

  /// A thread's chunks in one tensor, in elements.
  struct Chunks {
    char* tensor;
    int offset;
    int step;
    int end;  ///< Of the block's share of the tensor.
  };

  /// Shuffles the chunks of a line by the line's number. Slabs lie whole periods of it apart.
  static CSL_INLINE std::uint32_t swizzled(std::uint32_t offset) { return swizzle(offset, 3); }

  [[nodiscard]] CSL_INLINE Chunks chunks(Block block, std::uint32_t first, bool in_part) const {
    const auto chunk = in_part ? plan.chunk_of_part(first, Size) : plan.chunk_of_whole(first);
    const std::uint32_t block_rows = plan.slab_rows.value() * plan.slabs_per_block;
    const std::uint32_t first_row = block.index() * block_rows;
    return {in_global_memory(pointer_to(chunk.tensor)),
            static_cast<int>(first_row * chunk.row_length + chunk.offset),
            static_cast<int>(plan.slab_rows.value() * chunk.row_length),
            static_cast<int>(lesser(first_row + block_rows, plan.rows) * chunk.row_length)};
  }

  CSL_INLINE void load(Block block, std::uint32_t chunk) const {
    Chunks source = chunks(block, chunk * kLanes, !Plan::kSplits);
    std::uint32_t target = swizzled(block.shared_begin() + chunk * kChunkBytes);
    block.await_inputs();
    CSL_NO_UNROLL
    for (; source.offset + kLanes <= source.end;
         source.offset += source.step, target += plan.slab_pitch) {
      start_copy_to_shared(block.shared(target),
                           source.tensor + std::int64_t{source.offset} * Size);
    }
    CSL_NO_UNROLL
    for (; source.offset < source.end; ++source.offset, target += Size) {
      store_bits(block.shared(target),
                 load_bits<Size>(source.tensor + std::int64_t{source.offset} * Size));
    }
  }

  CSL_INLINE void store(Block block, Chunks target, const Indices<kLanes>& sources) const {
    CSL_NO_UNROLL
    for (std::uint32_t slab = 0; target.offset < target.end;
         target.offset += target.step, slab += plan.slab_pitch) {
      const auto pack = pack_lanes<Size, kLanes>(
          [&](int lane) { return load_bits<Size>(block.shared(sources[lane] + slab)); });
      const PackSlot<Size, kLanes> slot(0, 0, target.end - target.offset, kLanes);
      slot.store(target.tensor + std::int64_t{target.offset} * Size, 0, pack);
    }
  }
};

}  // namespace csl::detail

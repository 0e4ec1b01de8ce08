#pragma once

// The kernel that reorders the rows of narrow parts through shared memory. slab_plan.hpp explains
// the scheme.

#include <cstdint>

#include "csl/device/intrinsics.cuh"
#include "csl/engine/core/block.cuh"
#include "csl/engine/core/grid.hpp"
#include "csl/engine/core/pack_io.cuh"
#include "engine/movement/slab_plan.hpp"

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
    // A thread works out the addresses for its first chunk while the copies are in flight, and only
    // then waits at the barrier. The loop runs at least once in every thread, even one that has no
    // chunk, so that all reach the barrier.
    bool slabs_ready = false;
    CSL_NO_UNROLL
    for (const std::uint32_t chunk : block.share(greater(plan.slab_chunks, block.size()))) {
      const std::uint32_t first = lesser(chunk, plan.slab_chunks - 1) * kLanes;
      const Chunks target = chunks(block, locate(first, Plan::kIsSplit));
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
  using Chunk = typename Plan::Chunk;

  /// The same chunk of each of the block's slabs, in one tensor. The numbers count elements.
  struct Chunks {
    char* tensor;
    int offset;  ///< Where the current chunk starts.
    int step;    ///< From one slab to the next.
    int end;     ///< The end of the block's share of the tensor.
  };

  /// Permutes the chunks within each 128 bytes of shared memory, to avoid bank conflicts. The
  /// pattern repeats every kSwizzlePeriod bytes, and slabs lie a multiple of that apart, so one
  /// swizzled offset serves for all slabs.
  static CSL_INLINE std::uint32_t swizzled(std::uint32_t offset) { return swizzle(offset, 3); }

  [[nodiscard]] CSL_INLINE Chunk locate(std::uint32_t first, bool in_part) const {
    return in_part ? plan.chunk_of_part(first) : plan.chunk_of_whole(first);
  }

  [[nodiscard]] CSL_INLINE Chunks chunks(Block block, const Chunk& chunk) const {
    const std::uint32_t block_rows = plan.slab_rows.value() * plan.slabs_per_block;
    const std::uint32_t first_row = block.index() * block_rows;
    return {in_global_memory(pointer_to(chunk.tensor)),
            static_cast<int>(first_row * chunk.row_length + chunk.offset),
            static_cast<int>(plan.slab_rows.value() * chunk.row_length),
            static_cast<int>(lesser(first_row + block_rows, plan.rows) * chunk.row_length)};
  }

  /// Starts to copy chunk number `chunk` of each of the block's slabs to shared memory.
  CSL_INLINE void load(Block block, std::uint32_t chunk) const {
    const Chunk place = locate(chunk * kLanes, !Plan::kIsSplit);
    Chunks source = chunks(block, place);
    std::uint32_t target = swizzled(block.shared_begin() + chunk * kChunkBytes);
    block.await_inputs();
    if (Plan::kTakesAnySource &&
        (place.tensor % kChunkBytes != 0 || place.column_stride != Size ||
         place.row_stride != static_cast<std::int32_t>(place.row_length * Size))) {
      load_by_element(block, place, source, target);
      return;
    }
    CSL_NO_UNROLL
    for (; source.offset + kLanes <= source.end;
         source.offset += source.step, target += plan.slab_pitch) {
      start_copy_to_shared(block.shared(target),
                           source.tensor + std::int64_t{source.offset} * Size);
    }
    // The tensor may end in the middle of a chunk.
    CSL_NO_UNROLL
    for (; source.offset < source.end; ++source.offset, target += Size) {
      store_bits(block.shared(target),
                 load_bits<Size>(source.tensor + std::int64_t{source.offset} * Size));
    }
  }

  /// Does the work of load() for a source that is strided or misaligned.
  CSL_INLINE void load_by_element(Block block, const Chunk& place, Chunks source,
                                  std::uint32_t target) const {
    const std::uint32_t first_column = source.offset % place.row_length;
    const std::int64_t row_skip =
        place.row_stride - std::int64_t{place.row_length} * place.column_stride;
    const char* first = source.tensor +
                        std::int64_t{source.offset / place.row_length} * place.row_stride +
                        std::int64_t{first_column} * place.column_stride;
    CSL_NO_UNROLL
    for (; source.offset < source.end; source.offset += source.step, target += plan.slab_pitch) {
      const char* address = first;
      std::uint32_t column = first_column;
      store_bits(block.shared(target), pack_lanes<Size, kLanes>([&](int lane) {
                   const auto element =
                       source.offset + lane < source.end ? load_bits<Size>(address) : Bits<Size>{};
                   column = column + 1 == place.row_length ? 0 : column + 1;
                   address += place.column_stride + (column == 0 ? row_skip : 0);
                   return element;
                 }));
      first += std::int64_t{plan.slab_rows.value()} * place.row_stride;
    }
  }

  /// Gathers one chunk of each slab from shared memory, and stores it in the target. `sources` has
  /// the shared addresses of its lanes in the first slab.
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

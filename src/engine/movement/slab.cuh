#pragma once

// The kernel for SlabPlan, which explains the scheme.

#include <cstdint>

#include "csl/device/intrinsics.cuh"
#include "csl/engine/core/block.cuh"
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
    // The first gather is worked out while the copies are in flight, by every thread, so that all
    // reach the barrier.
    bool slabs_ready = false;
    CSL_NO_UNROLL
    for (const std::uint32_t chunk : block.share(greater(plan.slab_chunks, block.size()))) {
      const std::uint32_t first = lesser(chunk, plan.slab_chunks - 1) * kLanes;
      const Chunks target = chunks(block, locate(first, Plan::kSplits));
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

  /// A thread's chunks in one tensor, in elements.
  struct Chunks {
    char* tensor;
    int offset;
    int step;
    int end;  ///< Of the block's share of the tensor.
  };

  /// Shuffles the chunks of a line by the line's number. Slabs lie whole periods of it apart.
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

  CSL_INLINE void load(Block block, std::uint32_t chunk) const {
    const Chunk place = locate(chunk * kLanes, !Plan::kSplits);
    Chunks source = chunks(block, place);
    std::uint32_t target = swizzled(block.shared_begin() + chunk * kChunkBytes);
    block.await_inputs();
    if (Plan::kGathers &&
        (place.tensor % kChunkBytes != 0 || place.column_stride != Size ||
         place.row_stride != static_cast<std::int32_t>(place.row_length * Size))) {
      gather(block, place, source, target);
      return;
    }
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

  /// load() for a source that does not lie in aligned chunks.
  CSL_INLINE void gather(Block block, const Chunk& place, Chunks source,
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

#pragma once

// The kernel for TiledPlan, which explains the scheme.

#include <cstdint>
#include <utility>

#include "csl/device/intrinsics.cuh"
#include "csl/engine/kernels/block.cuh"
#include "csl/engine/kernels/pack_io.cuh"
#include "csl/engine/plan/tiled_plan.hpp"

namespace csl::detail {

/// Where a block's tile lies, and which part of it is the block's to write.
template <std::size_t N>
struct Tile {
  std::uint32_t offset[N];
  std::uint32_t first_row = 0;
  std::uint32_t begin = 0;
  std::uint32_t end;
  std::uint32_t begin_mask = 0;  ///< The plan's boundary_mask, where another tile lies that way.
  std::uint32_t end_mask = 0;

  CSL_INLINE Tile(const TiledPlan<N>& plan, std::uint32_t index) : end(plan.row_length) {
    CSL_UNROLL
    for (std::size_t o = 0; o < N; ++o) {
      offset[o] = plan.origin[o];
    }
    CSL_NO_UNROLL
    for (int a = 0; a < plan.grid_rank; ++a) {
      const GridAxis<N>& axis = plan.grid[a];
      const std::uint32_t wanted = index % axis.tiles * axis.step;
      const std::uint32_t start = lesser(wanted, axis.last_start);
      index = index / axis.tiles;
      CSL_UNROLL
      for (std::size_t o = 0; o < N; ++o) {
        offset[o] += start * axis.stride[o];
      }
      first_row += (wanted - start) * axis.rows_per_index;
      if (axis.columns_per_index != 0) {
        const bool last = wanted >= axis.last_start;
        begin = (wanted - start) * axis.columns_per_index;
        end = last ? end : axis.step * axis.columns_per_index;
        begin_mask = wanted == 0 ? 0 : plan.boundary_mask;
        end_mask = last ? 0 : plan.boundary_mask;
      }
    }
  }
};

/// Copies what a chunk at either end of the input has of its elements.
template <int Size>
CSL_INLINE void copy_partial_chunk(char* target, const Region& region, std::uint32_t source) {
  CSL_NO_UNROLL
  for (std::uint32_t byte = 0; byte < kChunkBytes; byte += Size) {
    if (region.holds(source + byte, Size)) {
      store_bits(target + byte, load_bits<Size>(region.base + (source + byte)));
    }
  }
}

template <int Size>
CSL_INLINE void start_image(Block block, const TileInput& input, std::uint32_t tile_offset) {
  const TileWalk& walk = input.walk;
  const std::uint32_t image = block.shared_begin() + input.image_begin + tile_offset % kChunkBytes;
  CSL_NO_UNROLL
  for (const std::uint32_t index : block.share(walk.starts)) {
    const TileWalk::Start start = walk.start(index);
    const std::uint32_t row_offset = tile_offset + input.row_in_memory(start.row);
    const std::uint32_t from_row = start.pack * kChunkBytes - row_offset % kChunkBytes;
    std::uint32_t steps = start.steps;
    while (steps > 0 && static_cast<int>(from_row + (steps - 1) * walk.pack_step * kChunkBytes) >=
                            static_cast<int>(input.row_bytes)) {
      steps = walk.pack_step == 0 ? 0 : steps - 1;
    }
    std::uint32_t source = row_offset + from_row;
    std::uint32_t target = image + input.row_in_image(start.row) + from_row;
    const auto take_steps = [&](const auto& copy) {
      CSL_NO_UNROLL
      for (; steps > 0; --steps, source += walk.byte_step, target += input.image_step) {
        copy(block.shared(input.swizzled(target)));
      }
    };
    if (input.region.holds(source, static_cast<int>((steps - 1) * walk.byte_step) + kChunkBytes)) {
      take_steps([&](char* chunk) { start_copy_to_shared(chunk, input.region.base + source); });
    } else {
      take_steps([&](char* chunk) {
        if (input.region.holds(source, kChunkBytes)) {
          start_copy_to_shared(chunk, input.region.base + source);
        } else {
          copy_partial_chunk<Size>(chunk, input.region, source);
        }
      });
    }
  }
}

/// Reads from an image the packs of one thread's walk over the output.
template <int Size, int Lanes>
class Gather {
  static constexpr int kBytes = Size * Lanes;

 public:
  CSL_INLINE Gather(Block block, const TileInput& input, std::uint32_t tile_offset,
                    std::uint32_t row, std::uint32_t column)
      : block_(block),
        input_(input),
        row_offset_(block.shared_begin() + input.image_begin + tile_offset % kChunkBytes +
                    input.output_row_in_image(row)) {
    const TileMap& columns = input.output_column_in_image;
    columns.offsets(column, 1, offsets_);
    in_one_piece_ = columns.stride == Size && columns.run_from(column) >= Lanes &&
                    ((row_offset_ + offsets_[0]) | input.gather_step) % kBytes == 0;
  }

  CSL_INLINE Bits<kBytes> next() {
    const std::uint32_t row_offset = row_offset_;
    row_offset_ += input_.gather_step;
    const auto address = [&](int lane) {
      return block_.shared(input_.swizzled(row_offset + offsets_[lane]));
    };
    if (in_one_piece_) {
      return load_bits<kBytes>(address(0));
    }
    return pack_lanes<Size, Lanes>([&](int lane) { return load_bits<Size>(address(lane)); });
  }

 private:
  Block block_;
  const TileInput& input_;
  std::uint32_t row_offset_;
  std::uint32_t offsets_[Lanes];
  bool in_one_piece_;
};

template <class Op>
struct TiledKernel {
  static constexpr int kThreads = tuning::kTileThreads;
  static constexpr int kLanes = Op::kLanes;

  TiledPlan<Op::kInputs + 1> plan;
  Op op;

  [[nodiscard]] Grid grid() const { return {plan.blocks, kThreads, plan.shared_bytes}; }

  CSL_INLINE void operator()(Block block) const {
    run(block, std::make_index_sequence<Op::kInputs>{});
  }

 private:
  static constexpr std::uint32_t kSize = Op::kOutSize;
  using Slot = PackSlot<kSize, kLanes>;

  template <std::size_t... I>
  CSL_INLINE void run(Block block, std::index_sequence<I...> /*inputs*/) const {
    const Tile<Op::kInputs + 1> tile(plan, block.index());
    (start_image<Op::template kSize<I>>(block, plan.inputs[I], tile.offset[I + 1]), ...);
    finish_copies_to_shared();
    Block::sync();

    const TileWalk& walk = plan.walk;
    CSL_NO_UNROLL
    for (const std::uint32_t index : block.share(walk.starts)) {
      TileWalk::Start at = walk.start(index);
      for (; at.row < tile.first_row && at.steps > 0; --at.steps) {
        at.row += walk.row_step;
      }
      const std::uint32_t row_offset = tile.offset[0] + plan.row_in_output(at.row);
      const int begin = boundary(row_offset, tile.begin, tile.begin_mask);
      const int end = boundary(row_offset, tile.end, tile.end_mask);
      int column = begin - static_cast<int>((row_offset / kSize + begin) % kLanes) +
                   static_cast<int>(at.pack * kLanes);
      const int column_step = static_cast<int>(walk.pack_step * kLanes);

      // A walk along a row is in up to three parts, as the packs at its ends may be partial.
      while (at.steps > 0 && column < end) {
        const Slot slot(column, begin, end, plan.row_length);
        std::uint32_t steps = slot.full() || column_step == 0 ? at.steps : 1;
        while (steps > 1 && column_step != 0 &&
               column + static_cast<int>(steps - 1) * column_step + kLanes > end) {
          --steps;
        }
        write(slot, row_offset, steps,
              Gather<Op::template kSize<I>, kLanes>(block, plan.inputs[I], tile.offset[I + 1],
                                                    at.row, slot.first())...);
        at.steps -= steps;
        column += static_cast<int>(steps) * column_step;
      }
    }
  }

  /// The first column from `column` on whose offset has none of the bits of `mask`.
  static CSL_INLINE int boundary(std::uint32_t row_offset, std::uint32_t column,
                                 std::uint32_t mask) {
    return static_cast<int>(column + ((0 - row_offset - column * kSize) & mask) / kSize);
  }

  template <class... Gathers>
  CSL_INLINE void write(const Slot& slot, std::uint32_t row_offset, std::uint32_t steps,
                        Gathers... inputs) const {
    CSL_NO_UNROLL
    for (; steps > 0; --steps, row_offset += plan.walk.byte_step) {
      slot.store(plan.out, row_offset, op.template apply<kLanes>(inputs.next()...));
    }
  }
};

}  // namespace csl::detail

#pragma once

// Filling an input's image in shared memory, and reading packs from it (see TiledPlan).

#include <cstdint>

#include "csl/device/intrinsics.cuh"
#include "csl/engine/core/block.cuh"
#include "csl/engine/tile/tile_input.hpp"

namespace csl::detail {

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
CSL_INLINE void start_tile_load(Block block, const TileInput& input, std::uint32_t tile_offset) {
  const TileWalk& walk = input.walk;
  const std::uint32_t image = block.shared_begin() + input.shared_begin + tile_offset % kChunkBytes;
  CSL_NO_UNROLL
  for (const std::uint32_t index : block.share(walk.starts)) {
    const TileWalk::Start start = walk.start(index);
    const std::uint32_t row_offset = tile_offset + input.row_in_memory(start.row);
    const std::uint32_t from_row = start.pack * kChunkBytes - row_offset % kChunkBytes;
    // Rows differ in alignment, so the last chunks of one may lie past its end.
    std::uint32_t steps = start.steps;
    while (steps > 0 && static_cast<int>(from_row + (steps - 1) * walk.pack_step * kChunkBytes) >=
                            static_cast<int>(input.row_bytes)) {
      steps = walk.pack_step == 0 ? 0 : steps - 1;
    }
    std::uint32_t source = row_offset + from_row;
    std::uint32_t target = image + input.row_in_shared(start.row) + from_row;
    const auto take_steps = [&](const auto& copy) {
      CSL_NO_UNROLL
      for (; steps > 0; --steps, source += walk.byte_step, target += input.shared_step) {
        copy(block.shared(swizzle(target, input.swizzle_shift)));
      }
    };
    block.await_inputs();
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

/// Reads from the image of an op's input `I` the packs of one thread's walk over the output.
template <class Op, std::size_t I>
class Gather {
  static constexpr int kLanes = Op::kLanes;
  static constexpr int kBytes = Op::template kSize<I> * kLanes;
  static constexpr bool kCanStagger = kLanes == kChunkBytes && kBytes == kChunkBytes;

 public:
  /// `start` is the number of the walk in its tile.
  CSL_INLINE Gather(Block block, const Op& op, const TileInput& input, std::uint32_t tile_offset,
                    std::uint32_t start, std::uint32_t row, std::uint32_t column)
      : block_(block),
        op_(op),
        input_(input),
        row_offset_(block.shared_begin() + input.shared_begin + tile_offset % kChunkBytes +
                    input.output_row_in_shared(row)) {
    const TileMap& columns = input.output_column_in_shared;
    offsets_ = Indices<kLanes>::from(column);
    if (staggers()) {
      first_word_ = start / 8 % 4;
      CSL_UNROLL
      for (int lane = 0; lane < kLanes; ++lane) {
        offsets_[lane] = column + (lane / 4 + first_word_) % 4 * 4 + lane % 4;
      }
    }
    offsets_ = columns(offsets_);
    const std::uint32_t size = op.template size<I>();
    in_one_piece_ = !staggers() && size * kLanes <= kChunkBytes && columns.stride == size &&
                    columns.run_from(column) >= kLanes &&
                    (((row_offset_ + offsets_[0]) | input.gather_step) & (size * kLanes - 1)) == 0;
  }

  CSL_INLINE const Bits<kBytes>& next() {
    // An input that is broadcast along the walk is read once.
    if (!is_read_ || input_.gather_step != 0) {
      pack_ = op_.template read_sized<I, kLanes>(
          [&](auto size) { return read<decltype(size)::value>(); });
    }
    is_read_ = true;
    row_offset_ += input_.gather_step;
    return pack_;
  }

 private:
  [[nodiscard]] CSL_INLINE bool staggers() const { return kCanStagger && input_.staggers; }

  template <int Size>
  [[nodiscard]] CSL_INLINE Bits<Size * kLanes> read() const {
    const auto address = [&](int lane) {
      return block_.shared(swizzle(row_offset_ + offsets_[lane], input_.swizzle_shift));
    };
    if (in_one_piece_) {
      return load_bits<Size * kLanes>(address(0));
    }
    const auto pack =
        pack_lanes<Size, kLanes>([&](int lane) { return load_bits<Size>(address(lane)); });
    if constexpr (kCanStagger) {
      if (staggers()) {
        return rotate_words(pack, first_word_);
      }
    }
    return pack;
  }

  Block block_;
  const Op& op_;
  const TileInput& input_;
  std::uint32_t row_offset_;
  std::uint32_t first_word_ = 0;
  Indices<kLanes> offsets_;
  bool in_one_piece_;
  bool is_read_ = false;
  Bits<kBytes> pack_{};
};

}  // namespace csl::detail

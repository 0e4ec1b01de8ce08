#pragma once

// The two halves of an input's way through shared memory: copying its tile there, and gathering
// packs from the shared tile. tiled_plan.hpp explains the scheme.

#include <cstdint>

#include "csl/device/intrinsics.cuh"
#include "csl/engine/core/block.cuh"
#include "csl/engine/tile/tile_input.hpp"

namespace csl::detail {

/// Copies a chunk that hangs over either end of the input, `Size` bytes at a time, and skips the
/// bytes that lie outside the input.
template <int Size>
CSL_INLINE void copy_partial_chunk(char* target, const Region& region, std::uint32_t source) {
  CSL_NO_UNROLL
  for (std::uint32_t byte = 0; byte < kChunkBytes; byte += Size) {
    if (region.holds(source + byte, Size)) {
      store_bits(target + byte, load_bits<Size>(region.base + (source + byte)));
    }
  }
}

/// Starts this thread's share of the copies of the aligned chunks that cover an input's tile.
/// `tile_offset` is the offset of the tile's lowest address in the input's region. The shared tile
/// is ready after finish_copies_to_shared() and a barrier.
template <int Size>
CSL_INLINE void start_tile_load(Block block, const TileInput& input, std::uint32_t tile_offset) {
  const TileWalk& walk = input.walk;
  const std::uint32_t shared_tile =
      block.shared_begin() + input.shared_begin + tile_offset % kChunkBytes;
  CSL_NO_UNROLL
  for (const std::uint32_t index : block.share(walk.starts)) {
    const TileWalk::Start start = walk.start(index);
    const std::uint32_t row_offset = tile_offset + input.row_in_memory(start.row);
    // From the row's start to this chunk. It wraps below 0 for the first chunk of a misaligned row.
    const std::uint32_t from_row = start.pack * kChunkBytes - row_offset % kChunkBytes;
    // The walk allows for the worst alignment of any row, so its last chunks may lie past the end
    // of this one. Drop those.
    std::uint32_t steps = start.steps;
    while (steps > 0 && static_cast<int>(from_row + (steps - 1) * walk.pack_step * kChunkBytes) >=
                            static_cast<int>(input.row_bytes)) {
      steps = walk.pack_step == 0 ? 0 : steps - 1;
    }
    std::uint32_t source = row_offset + from_row;
    std::uint32_t target = shared_tile + input.row_in_shared(start.row) + from_row;
    const auto take_steps = [&](const auto& copy) {
      CSL_NO_UNROLL
      for (; steps > 0; --steps, source += walk.byte_step, target += input.shared_step) {
        copy(block.shared(swizzle(target, input.swizzle_shift)));
      }
    };
    block.await_inputs();
    // Chunks are checked one by one only in a walk that reaches past an end of the input.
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

/// Reads the op's input `I` from its shared tile, one pack for each step of a thread's walk over
/// the output. The constructor works out each lane's offset once, and a step only adds a constant.
template <class Op, std::size_t I>
class Gather {
  static constexpr int kLanes = Op::kLanes;
  static constexpr int kBytes = Op::template kSize<I> * kLanes;
  static constexpr bool kCanStagger = kLanes == kChunkBytes && kBytes == kChunkBytes;

 public:
  /// `start` is the number of the walk in its tile. `row` and `column` are the position of its
  /// first element in the output's tile.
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
    is_one_load_ = !staggers() && size * kLanes <= kChunkBytes && columns.stride == size &&
                   columns.run_from(column) >= kLanes &&
                   (((row_offset_ + offsets_[0]) | input.gather_step) & (size * kLanes - 1)) == 0;
  }

  /// Returns the pack for this step of the walk, and moves on to the next.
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
    if (is_one_load_) {
      return load_bits<Size * kLanes>(address(0));
    }
    const auto pack =
        pack_lanes<Size, kLanes>([&](int lane) { return load_bits<Size>(address(lane)); });
    if constexpr (kCanStagger) {
      if (staggers()) {
        // The words were gathered out of order, so put them back.
        return rotate_words(pack, first_word_);
      }
    }
    return pack;
  }

  Block block_;
  const Op& op_;
  const TileInput& input_;
  std::uint32_t row_offset_;      ///< The base of `offsets_` in shared memory; each step moves it.
  std::uint32_t first_word_ = 0;  ///< The word of the pack at which a staggered gather starts.
  Indices<kLanes> offsets_;
  bool is_one_load_;  ///< Every pack of the walk is contiguous and aligned in the shared tile.
  bool is_read_ = false;
  Bits<kBytes> pack_{};
};

}  // namespace csl::detail

#pragma once

// Lays out one input's shared tile, and plans the copy into it. tiled_plan.hpp explains the scheme.

#include <cstddef>
#include <cstdint>

#include "csl/engine/tile/tile_input.hpp"
#include "csl/engine/tile/tiling.hpp"

namespace csl::detail {

/// The strides and size of the shared tile of input `o`, in bytes.
///
/// A row here is the input's run in the tile (see TileRun). Within a row, the shared tile has the
/// input's own strides. The strides between rows are shrunk as far as they can be while they stay
/// the same modulo 16 bytes, so each row is aligned within its chunks just as in global memory.
template <std::size_t N>
class SharedLayout {
 public:
  /// `row_alignment` is a power of two that divides the distance between any two of the input's
  /// rows, in the same tile or in different ones.
  SharedLayout(const Geometry<N>& geometry, const TileShape<N>& shape, std::size_t o,
               std::int64_t row_alignment)
      : geometry_(geometry), shape_(shape), o_(o), region_(region_of(geometry.bytes(o))) {
    lowest_ = region_.offset_of(geometry.address[o]);
    for (int a = 0; a < geometry.rank; ++a) {
      lowest_ += lesser<std::int64_t>(geometry.stride(o, a), 0) * (shape[a] - 1);
    }
    // Whole chunks are copied, so misaligned rows are padded until no two of them share a chunk.
    const std::int64_t alignment = alignment_of(lowest_, row_alignment);
    const std::int64_t slack = kChunkBytes - alignment;
    padded_row_ = size_ = round_up(shape.run(o).bytes, alignment) + slack;
    for (int a = 0; a < geometry.rank; ++a) {
      std::int64_t distance = std::abs(geometry.stride(o, a));
      if (counts_rows(a)) {
        distance = congruent_stride(distance, size_);
        size_ = distance * shape[a];
        rows_ *= shape[a];
      }
      strides_[a] = geometry.stride(o, a) < 0 ? -distance : distance;
      first_element_ -= lesser<std::int64_t>(strides_[a], 0) * (shape[a] - 1);
    }
    size_ = round_up(size_ + slack, kLineBytes);
  }

  [[nodiscard]] std::int64_t size() const { return size_; }
  [[nodiscard]] std::int64_t stride(int axis) const { return strides_[axis]; }

  /// The offset in the shared tile of the element whose indices are all 0. It is not 0 if a stride
  /// is negative.
  [[nodiscard]] std::int64_t first_element() const { return first_element_; }

  /// The offset, in the input's region, of the first tile's lowest address.
  [[nodiscard]] std::int64_t lowest() const { return lowest_; }

  /// Fills in the fields of `input` that say how a block of `threads` copies the rows. The packs of
  /// this walk are chunks.
  void plan_copy(TileInput& input, std::int64_t threads) const {
    const std::int64_t row_chunks = ceil_div(padded_row_, kChunkBytes);
    TileWalkChooser chooser(rows_, row_chunks, kChunkBytes,
                            lesser<std::int64_t>(row_chunks, kWarpThreads), threads);
    MapBuilder in_memory(input.row_in_memory);
    MapBuilder in_shared(input.row_in_shared);
    for (int a = 0; a < geometry_.rank; ++a) {
      if (counts_rows(a)) {
        in_memory.add_axis(shape_[a], std::abs(geometry_.stride(o_, a)));
        in_shared.add_axis(shape_[a], std::abs(strides_[a]));
        chooser.offer_across(a, shape_[a], std::abs(geometry_.stride(o_, a)), kChunkBytes);
      }
    }
    // A walk along a row goes from chunk to chunk, not along one of the geometry's axes.
    constexpr int kAlongChunks = -1;
    chooser.offer_along(kAlongChunks, kChunkBytes);

    input.region = region_;
    input.row_bytes = u32(shape_.run(o_).bytes);
    input.walk = chooser.walk();
    input.shared_step = chooser.axis() == kAlongChunks
                            ? input.walk.byte_step
                            : u32(chooser.step() * std::abs(strides_[chooser.axis()]));
  }

 private:
  /// Whether a step along axis `a` leads to another of the input's rows in the tile.
  [[nodiscard]] bool counts_rows(int a) const {
    return !shape_.run(o_).spans(a) && geometry_.stride(o_, a) != 0 && shape_[a] > 1;
  }

  const Geometry<N>& geometry_;
  const TileShape<N>& shape_;
  std::size_t o_;
  Region region_;

  std::int64_t lowest_;
  std::int64_t padded_row_;  ///< The bytes of a row, with its padding.
  std::int64_t size_;
  std::int64_t rows_ = 1;
  std::int64_t first_element_ = 0;
  std::int64_t strides_[kMaxRank];
};

/// Chooses the shift for swizzle() that avoids the most bank conflicts when the output's packs are
/// gathered. It tries each shift on the first elements that the first eight threads of `walk` read,
/// and keeps the one that spreads them over the most of the eight groups of four banks.
inline std::uint32_t choose_swizzle(const TileInput& input, const TileWalk& walk, int lanes,
                                    int row_length) {
  constexpr int kThreads = kLineBytes / kChunkBytes;
  std::uint32_t offsets[kThreads];
  for (std::uint32_t thread = 0; thread < kThreads; ++thread) {
    const TileWalk::Start start = walk.start(thread);
    offsets[thread] =
        input.output_row_in_shared(start.row) +
        input.output_column_in_shared(lesser<std::uint32_t>(start.pack * lanes, row_length - 1));
  }
  std::uint32_t best_shift = 0;
  int best_spread = 0;
  // A shift of 16 leaves every chunk in place, and 3 permutes a line's chunks by its line number.
  for (const std::uint32_t shift : {16, 3, 4, 5, 6, 7, 8, 9}) {
    unsigned banks = 0;
    for (const std::uint32_t offset : offsets) {
      banks |= 1U << (swizzle(offset, shift) % kLineBytes / kChunkBytes);
    }
    if (__builtin_popcount(banks) > best_spread) {
      best_spread = __builtin_popcount(banks);
      best_shift = shift;
    }
  }
  return best_shift;
}

/// Whether to set TileInput::staggers. A pack of 16 lanes is gathered byte by byte. If the threads
/// of a warp all read from the same position in different chunks, the warp's four quarters conflict
/// in the same banks. That does not happen if a pack is contiguous, so that it can be read in one
/// load, or if neighbouring threads read from the same chunks.
inline bool should_stagger(const TileInput& input, const TileWalk& walk) {
  const auto size_of_step = [](std::uint32_t step) { return std::abs(static_cast<int>(step)); };
  const TileMap& columns = input.output_column_in_shared;
  const bool read_whole = columns.stride == 1 && columns.run() % kChunkBytes == 0;
  const bool packs_share_chunks = size_of_step(columns(kChunkBytes) - columns(0)) < 12;
  const bool rows_share_chunks = walk.starting_rows.value() > 2 &&
                                 walk.packs_per_group.value() < kWarpThreads &&
                                 size_of_step(input.output_row_in_shared.stride) <= 4;
  return !read_whole && !packs_share_chunks && !rows_share_chunks;
}

}  // namespace csl::detail

#pragma once

// Lays out one input's image (see TiledPlan), and plans the copy into it.

#include <cstddef>
#include <cstdint>

#include "csl/engine/tile/tile_input.hpp"

namespace csl::detail {

template <std::size_t N>
class SharedLayout {
 public:
  /// Any row of any tile starts a multiple of `row_alignment` from any other.
  SharedLayout(const Geometry<N>& geometry, const TileShape<N>& shape, std::size_t o,
               std::int64_t row_alignment)
      : geometry_(geometry), shape_(shape), o_(o), region_(region_of(geometry.bytes(o))) {
    lowest_ = region_.offset_of(geometry.address[o]);
    for (int a = 0; a < geometry.rank; ++a) {
      lowest_ += lesser<std::int64_t>(geometry.stride(o, a), 0) * (shape[a] - 1);
    }
    // Whole chunks are copied, so misaligned rows need room not to share any.
    const std::int64_t alignment = alignment_of(lowest_, row_alignment);
    const std::int64_t slack = kChunkBytes - alignment;
    padded_row_ = size_ = round_up(shape.run(o).bytes, alignment) + slack;
    for (int a = 0; a < geometry.rank; ++a) {
      std::int64_t distance = std::abs(geometry.stride(o, a));
      if (counts_rows(a)) {
        distance = size_ + ((distance - size_) & (kChunkBytes - 1));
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

  /// Where the element at index 0 lies in the image.
  [[nodiscard]] std::int64_t first_element() const { return first_element_; }

  /// The offset, in the input's region, of the first tile's lowest address.
  [[nodiscard]] std::int64_t lowest() const { return lowest_; }

  void plan_copy(TileInput& input, std::int64_t threads) const {
    const std::int64_t row_chunks = ceil_div(padded_row_, kChunkBytes);
    TileWalkChooser chooser(rows_, row_chunks, kChunkBytes,
                            lesser<std::int64_t>(row_chunks, kWarpThreads), threads);
    MapBuilder in_memory(input.row_in_memory);
    MapBuilder in_image(input.row_in_shared);
    for (int a = 0; a < geometry_.rank; ++a) {
      if (counts_rows(a)) {
        in_memory.add_axis(shape_[a], std::abs(geometry_.stride(o_, a)));
        in_image.add_axis(shape_[a], std::abs(strides_[a]));
        chooser.offer_across(a, shape_[a], std::abs(geometry_.stride(o_, a)), kChunkBytes);
      }
    }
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
  [[nodiscard]] bool counts_rows(int a) const {
    return !shape_.run(o_).spans(a) && geometry_.stride(o_, a) != 0 && shape_[a] > 1;
  }

  const Geometry<N>& geometry_;
  const TileShape<N>& shape_;
  std::size_t o_;
  Region region_;

  std::int64_t lowest_;
  std::int64_t padded_row_;
  std::int64_t size_;
  std::int64_t rows_ = 1;
  std::int64_t first_element_ = 0;
  std::int64_t strides_[kMaxRank];
};

/// The shift that spreads the first eight packs of the output's walk over the most banks.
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
  // 16 shuffles nothing, and 3 shuffles by the line's own number.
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

/// Whether the quarters of a warp would meet in the same banks, reading byte by byte from the same
/// place in chunks of their own.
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

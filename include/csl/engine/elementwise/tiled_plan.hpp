#pragma once

// The plan for inputs that run along other axes than the output.
//
// A block copies each input's part of a tile to an *image* in shared memory, then gathers the
// output's packs from the images. An image is the input with its large strides shrunk, but kept
// equal modulo 16 bytes. So aligned chunks of the input are aligned chunks of the image whatever
// the alignment of its rows, and an element's place in the image stays a plain IndexMap.
//
// All tiles have one shape: the last along an axis is moved back until it fits, and does not write
// what belongs to its neighbour.

#include <cstddef>
#include <cstdint>
#include <string>

#include "csl/engine/core/index_map.hpp"
#include "csl/engine/tile/tile_input.hpp"
#include "csl/runtime/dry_run.hpp"

namespace csl::detail {

/// An axis along which there are several tiles.
template <std::size_t N>
struct GridAxis {
  FastDivisor tiles;
  std::uint32_t step;
  std::uint32_t last_start;
  std::uint32_t columns_per_index;  ///< Not 0 on the axis that ends the output's rows.
  std::uint32_t rows_per_index;     ///< Not 0 on the slowest axis that counts the output's rows.
  std::uint32_t stride[N];
};

template <std::size_t N>
struct TiledPlan {
  static constexpr Kernel kKernel = Kernel::tiled;

  std::uint32_t blocks;
  std::uint32_t threads;
  std::uint32_t shared_bytes;

  std::int32_t row_length;
  char* out;
  std::uint32_t boundary_mask;  ///< Tiles hand a row over at offsets with these bits clear.
  TileWalk walk;
  TileMap row_in_output;

  std::uint32_t origin[N];  ///< Offset of the first tile's lowest address.
  int grid_rank;
  TileInput inputs[N - 1];
  GridAxis<N> grid[kMaxRank];

  [[nodiscard, gnu::cold]] std::string describe() const {
    std::string words = text("output in runs of ", row_length);
    for (std::size_t i = 0; i + 1 < N; ++i) {
      words += text("; input ", i, " in runs of ", inputs[i].row_bytes, " B");
    }
    return text(words, "; ", threads, " threads take ", walk.steps, " packs from each of ",
                walk.starts, " starts");
  }
};

}  // namespace csl::detail

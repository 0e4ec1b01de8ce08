#pragma once

// The plan for inputs that run along other axes than the output does, as in a transposition.
//
// The call's indices are divided into tiles, one for each block. A block copies each input's
// elements of its tile to a *shared tile* in shared memory, in the input's order. Then it gathers
// the output's packs from the shared tiles, in the output's order. So global memory is both read
// and written in long runs.
//
// A shared tile is laid out like the input, with the large strides shrunk but kept the same modulo
// 16 bytes. So aligned chunks of the input are aligned chunks of the shared tile, whatever the
// alignment of its rows, and a plain IndexMap still gives an element's place in the shared tile.
//
// A row of the output is the contiguous run that a tile covers there, and a column is an element's
// position in its row.
//
// All tiles have the same shape. The last one along an axis is moved back until it fits, so it
// overlaps its neighbour. It skips the neighbour's columns. Of the axes that select a row, it skips
// the overlap only on the slowest, and on the others writes the same values again.

#include <cstddef>
#include <cstdint>
#include <string>

#include "csl/engine/core/index_map.hpp"
#include "csl/engine/tile/tile_input.hpp"
#include "csl/engine/tile/tiling.hpp"
#include "csl/runtime/dry_run.hpp"

namespace csl::detail {

/// An axis along which there are several tiles.
template <std::size_t N>
struct GridAxis {
  FastDivisor tiles;
  std::uint32_t step;        ///< From one tile to the next, in indices.
  std::uint32_t last_start;  ///< The index at which the last tile starts.
  /// The columns that one index stands for, if this axis splits the output's rows; otherwise 0.
  std::uint32_t columns_per_index;
  /// The rows that one index stands for, if this is the slowest axis that counts rows; otherwise 0.
  std::uint32_t rows_per_index;
  std::uint32_t stride[N];  ///< Of each operand, in bytes.
};

template <std::size_t N>
struct TiledPlan {
  static constexpr Kernel kKernel = Kernel::tiled;

  std::uint32_t blocks;
  std::uint32_t threads;
  std::uint32_t shared_bytes;

  std::int32_t row_length;  ///< The elements in a row of the output's tile.
  char* out;                ///< The base of the output's region.
  /// Where two tiles share a row, the first hands it over to the second at a byte offset with these
  /// bits clear. It is 31 to do so on sector boundaries, and otherwise 0.
  std::uint32_t boundary_mask;
  TileWalk walk;          ///< How the threads divide the output's packs.
  TileMap row_in_output;  ///< Where a row starts, in bytes from the tile's lowest address.

  std::uint32_t origin[N];  ///< The first tile's lowest address, as an offset in each region.
  TileInput inputs[N - 1];
  SplitAxes<GridAxis<N>> grid;  ///< Consecutive blocks move along the first of these.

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

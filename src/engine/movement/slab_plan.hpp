#pragma once

// The slab scheme serves concat and split of narrow parts, whose elements are too small or too far
// apart for a walk through global memory. The geometry has two axes: rows, and the columns along
// which the parts are joined.
//
// A *slab* is a number of consecutive rows, chosen so that each part's share of it is whole chunks.
// Its elements can be listed in two orders. For two rows of parts a and b, of widths 2 and 1:
//
//     the whole's order, row by row:     a0 a1 b0 a2 a3 b1
//     the parts' order, part by part:    a0 a1 a2 a3 b0 b1
//
// A block copies a few slabs to shared memory in the source's order. Each thread then gathers a
// pack from there in the target's order, and stores it as a chunk. A thread takes the same chunk of
// every slab, so it works out that chunk's addresses only once.
//
// Targets must be contiguous and aligned. Sources that are not have to be read element by element.

#include <cstdint>
#include <string>

#include "csl/engine/core/operand.hpp"
#include "csl/runtime/dry_run.hpp"
#include "engine/movement/part_table.hpp"

namespace csl::detail {

template <bool IsSplit, class Table>
struct SlabPlan {
  static constexpr Kernel kKernel = Kernel::slab;
  static constexpr bool kIsSplit = IsSplit;
  /// Whether the kernel can read sources that are strided or misaligned. That costs a third more
  /// registers, so only the kernels with the large table can.
  static constexpr bool kTakesAnySource = sizeof(Table) > sizeof(PartTable<kSmallTableWords>);

  /// Where a chunk of the first slab lies in its tensor, which is the whole or one part.
  struct Chunk {
    std::uint64_t tensor;        ///< The address of the tensor's first element.
    std::uint32_t offset;        ///< The chunk's first element, counted row by row in that tensor.
    std::uint32_t row_length;    ///< In elements.
    std::int32_t column_stride;  ///< In bytes.
    std::int32_t row_stride;     ///< In bytes.
  };

  std::uintptr_t whole;
  std::int32_t whole_strides[2];  ///< In bytes: between columns, and between rows.
  std::uint32_t threads;          ///< In a block.
  std::uint32_t rows;             ///< In the whole.
  SmallDivisor row_length;        ///< The elements in a row of the whole.
  SmallDivisor slab_rows;
  std::uint32_t slab_chunks;
  std::uint32_t slab_pitch;  ///< The bytes from one slab to the next in shared memory.
  std::uint32_t slabs_per_block;
  Table table;

  /// The chunk that starts at `element` of a slab, counted in the whole's order.
  [[nodiscard]] CSL_INLINE Chunk chunk_of_whole(std::uint32_t element) const {
    return {whole, element, row_length.value(), whole_strides[0], whole_strides[1]};
  }

  /// The chunk that starts at `element` of a slab, counted in the parts' order.
  [[nodiscard]] CSL_INLINE Chunk chunk_of_part(std::uint32_t element) const {
    const PartRecord part = table.find(element / slab_rows);
    return {part.address() + std::int64_t{part.start()} * part.stride(0),
            element - part.start() * slab_rows.value(), part.width(), part.stride(0),
            part.stride(1)};
  }

  /// Takes `Lanes` elements of a slab, from `first` on in the target's order, and returns the
  /// position of each in the source's order, which is its position in shared memory.
  template <int Lanes>
  [[nodiscard]] CSL_INLINE Indices<Lanes> sources(std::uint32_t first) const {
    Indices<Lanes> places;
    // In the parts' order, the element at (row, column) of a part that begins at column `start` is
    // at start * slab_rows + row * width + (column - start). If all parts have one width, a
    // division finds `start`.
    if (!IsSplit && table.is_even) {
      const std::uint32_t width = table.even_width.value();
      CSL_UNROLL
      for (int lane = 0; lane < Lanes; ++lane) {
        const std::uint32_t column = (first + lane) % row_length;
        places[lane] = column / table.even_width * width * (slab_rows.value() - 1) +
                       (first + lane) / row_length * width + column;
      }
      return places;
    }
    std::uint32_t row = first / row_length;
    std::uint32_t column = first % row_length;
    PartRecord part = table.find(IsSplit ? first / slab_rows : column);
    std::uint32_t start = part.start();
    std::uint32_t end = part.end();
    if (IsSplit) {
      const std::uint32_t in_part = first - start * slab_rows.value();
      row = in_part / (end - start);
      column = start + in_part % (end - start);
    }
    CSL_UNROLL
    for (int lane = 0; lane < Lanes; ++lane) {
      places[lane] = IsSplit ? row * row_length.value() + column
                             : start * (slab_rows.value() - 1) + row * (end - start) + column;
      // At the end of a part's row, split goes on to the next row of the same part, since a chunk
      // never spans two parts. Concat goes on to the next part.
      if (++column < end) {
        continue;
      }
      if (IsSplit || column == row_length.value()) {
        ++row;
        column = IsSplit ? start : 0;
      }
      if (!IsSplit) {
        part = column == 0 ? table.record(0) : part.next();
        start = column;
        end = part.end();
      }
    }
    return places;
  }

  [[nodiscard]] std::string describe() const {
    return text(table.parts, " parts; a block takes ", slabs_per_block, " slabs of ",
                slab_rows.value(), " rows");
  }
};

}  // namespace csl::detail

#pragma once

// concat and split of narrow parts, whose elements are too small or too far apart for
// a walk through global memory.
//
// A *slab* is a number of whole rows, chosen so that each part has whole chunks in it. Its bytes
// come in two orders: the whole's, row by row, and the parts', part by part. A block copies slabs
// to shared memory in the source's order, and gathers packs from there in the target's. A thread
// has the same chunk of every slab. Backends are contiguous and aligned, and sources had better be.

#include <cstdint>
#include <string>

#include "csl/engine/core/operand.hpp"
#include "csl/runtime/dry_run.hpp"
#include "engine/movement/part_table.hpp"

namespace csl::detail {

template <bool Splits, class Table>
struct SlabPlan {
  static constexpr Kernel kKernel = Kernel::slab;
  static constexpr bool kSplits = Splits;
  /// Only the kernels of the large table take any source, as that costs a third more registers.
  static constexpr bool kGathers = sizeof(Table) > sizeof(PartTable<kSmallTableWords>);

  /// A thread's chunk of the first slab, in one tensor.
  struct Chunk {
    std::uint64_t tensor;
    std::uint32_t offset;
    std::uint32_t row_length;
    std::int32_t column_stride;  ///< In bytes.
    std::int32_t row_stride;
  };

  std::uintptr_t whole;
  std::int32_t whole_strides[2];
  std::uint32_t threads;
  std::uint32_t rows;
  SmallDivisor row_length;
  SmallDivisor slab_rows;
  std::uint32_t slab_chunks;
  std::uint32_t slab_pitch;  ///< In shared memory.
  std::uint32_t slabs_per_block;
  Table table;

  [[nodiscard]] CSL_INLINE Chunk chunk_of_whole(std::uint32_t element) const {
    return {whole, element, row_length.value(), whole_strides[0], whole_strides[1]};
  }

  /// For an element in the parts' order.
  [[nodiscard]] CSL_INLINE Chunk chunk_of_part(std::uint32_t element) const {
    const PartRecord part = table.find(element / slab_rows);
    return {part.address() + std::int64_t{part.start()} * part.stride(0),
            element - part.start() * slab_rows.value(), part.width(), part.stride(0),
            part.stride(1)};
  }

  /// The places in the source's order of the elements from `first` on in the target's.
  template <int Lanes>
  [[nodiscard]] CSL_INLINE Indices<Lanes> sources(std::uint32_t first) const {
    Indices<Lanes> places;
    if (!Splits && table.is_even) {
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
    PartRecord part = table.find(Splits ? first / slab_rows : column);
    std::uint32_t start = part.start();
    std::uint32_t end = part.end();
    if (Splits) {
      const std::uint32_t in_part = first - start * slab_rows.value();
      row = in_part / (end - start);
      column = start + in_part % (end - start);
    }
    CSL_UNROLL
    for (int lane = 0; lane < Lanes; ++lane) {
      places[lane] = Splits ? row * row_length.value() + column
                            : start * (slab_rows.value() - 1) + row * (end - start) + column;
      if (++column < end) {
        continue;
      }
      if (Splits || column == row_length.value()) {
        ++row;
        column = Splits ? start : 0;
      }
      if (!Splits) {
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

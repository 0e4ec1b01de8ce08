#pragma once

// Plans for the flat and strided kernels, which go straight from global memory to global memory
// with no shared tile. In both, a thread writes aligned packs of the output and reads the matching
// elements of each input, however those are aligned. Operand 0 is the output.

#include <cstddef>
#include <cstdint>
#include <string>

#include "csl/engine/core/geometry.hpp"
#include "csl/engine/core/index_map.hpp"
#include "csl/runtime/dry_run.hpp"

namespace csl::detail {

/// An operand with any layout: its memory, and a map from an element's number to its offset there.
struct MappedOperand {
  Region region;
  TensorMap map;

  /// Sets this up for operand `o`, whose memory is `bytes`. The map's index counts over the axes
  /// from `first_axis` on, so it numbers rows if the axes within a row are left out.
  template <std::size_t N>
  CSL_OUTLINED void assign(const Geometry<N>& geometry, std::size_t o, int first_axis,
                           const ByteRange& bytes) {
    region = region_of(bytes);
    MapBuilder builder(map, region.offset_of(geometry.address[o]));
    for (int a = first_axis; a < geometry.rank; ++a) {
      builder.add_axis(geometry.axes[a].extent, geometry.axes[a].stride[o]);
    }
  }

  template <std::size_t N>
  void assign(const Geometry<N>& geometry, std::size_t o, int first_axis = 0) {
    assign(geometry, o, first_axis, geometry.bytes(o));
  }

  friend std::string to_string(const MappedOperand& operand) {
    const TensorMap& map = operand.map;
    return text("stride ", static_cast<std::int32_t>(map.stride), " B",
                map.levels > 0 ? text(" in runs of ", map.run()) : "");
  }
};

/// How many bytes ahead of its loads a thread should prefetch an input, or 0 for not at all. Only
/// an input that the kernel reads once, from its lowest address to its highest, is prefetched.
///
/// If the input has next to no gaps, other than those between neighbours along axis 0, any distance
/// will do. Otherwise the distance is a multiple of its slowest stride, so that it leads to another
/// element and not into a gap.
template <std::size_t N>
CSL_OUTLINED std::uint32_t prefetch_distance(const Geometry<N>& geometry, std::size_t o,
                                             const DeviceLimits& limits) {
  std::int64_t span = geometry.element_size[o];
  for (int a = 0; a < geometry.rank; ++a) {
    if (geometry.stride(o, a) < span) {
      return 0;
    }
    span += (geometry.axes[a].extent - 1) * geometry.stride(o, a);
  }
  if (span - tuning::kNegligibleGaps.of(span) <= geometry.count() * geometry.stride(o, 0)) {
    return u32(tuning::prefetch_bytes(limits));
  }
  const std::int64_t pitch = geometry.stride(o, geometry.rank - 1);
  return u32(tuning::prefetch_bytes(limits) / pitch * pitch);
}

/// Whether all of an operand's runs are contiguous, and consist of whole packs that are aligned for
/// their loads or stores. `run` is the length of its leading run.
template <std::size_t N>
bool has_aligned_packs(const Geometry<N>& geometry, std::size_t o, std::int64_t run, int lanes) {
  const auto access_bytes = lesser<std::int64_t>(lanes * geometry.element_size[o], kChunkBytes);
  return geometry.is_dense(o) && (run & (lanes - 1)) == 0 &&
         geometry.run_alignment(o, access_bytes) == access_bytes;
}

/// The plan for a call in which every operand is contiguous, at any alignment.
template <std::size_t N>
struct FlatPlan {
  static constexpr Kernel kKernel = Kernel::flat;

  Region operands[N];
  std::int32_t count;
  /// The number of elements between the start of the output's first cache line and the output.
  /// Packs are counted from the start of that line, so that stores are aligned.
  std::int32_t misalignment;
  std::uint32_t bytes_ahead;  ///< How far ahead to prefetch the inputs.

  FlatPlan(const Geometry<N>& geometry, const DeviceLimits& limits)
      : count(static_cast<std::int32_t>(geometry.count())),
        misalignment(static_cast<std::int32_t>(
            misalignment_of(geometry.address[0], geometry.element_size[0]))),
        bytes_ahead(u32(tuning::prefetch_bytes(limits))) {
    for (std::size_t o = 0; o < N; ++o) {
      operands[o] = region_of(geometry.bytes(o));
    }
  }

  [[nodiscard, gnu::cold]] std::string describe() const {
    return text(count, " contiguous elements");
  }
};

/// How the strided kernel reads a pack of an input, from the cheapest way to the costliest.
// NOLINTNEXTLINE(performance-enum-size): a kernel spends instructions on reading a byte.
enum class Access : std::uint32_t {
  aligned,     ///< One vector load.
  one_value,   ///< One element, broadcast.
  two_values,  ///< The pack may end one broadcast run and start the next.
  shifted,     ///< Words from one or two contiguous runs of small elements, at any alignment.
  threes,      ///< The same three values over and over, as for the channels of RGB pixels.
  fours,       ///< Likewise with two or four values.
  gather,      ///< Element by element.
};

/// The plan for an output that is rows of contiguous elements, with inputs of any layout.
///
/// The rows are written in aligned packs, one for each thread. A row's packs are counted from an
/// aligned boundary at or before its start: a cache line for long rows, and otherwise a pack. Every
/// row is given as many packs as the worst aligned one needs, so those at its ends may be partial
/// or empty.
template <std::size_t N>
struct StridedPlan {
  static constexpr Kernel kKernel = Kernel::strided;

  std::uint32_t rows;
  std::int32_t row_length;  ///< In elements.
  std::uint32_t packs;      ///< In all rows together.
  FastDivisor packs_per_row;
  /// A row's first pack starts at the row's byte offset with these bits cleared.
  std::uint32_t alignment_mask;
  /// How many rows ahead to prefetch the two ends of an output row, or 0 for never. It is set if
  /// rows start or end inside sectors, since a store to part of a sector needs the rest from DRAM.
  std::uint32_t rows_ahead;
  /// Whether every input is widely broadcast. Stores then bypass L1, to leave it to the inputs.
  bool reuses_inputs = N > 1;
  Access access[N];
  std::uint32_t bytes_ahead[N];  ///< How far ahead to prefetch an input; 0 for never.
  MappedOperand operands[N];     ///< The output's map takes a row number, an input's an element's.

  CSL_OUTLINED StridedPlan(const Geometry<N>& geometry, int lanes, bool is_instruction_bound,
                           const DeviceLimits& limits) {
    const auto [row_axes, length] = geometry.leading_run(0);
    const std::int64_t pack_bytes = lanes * geometry.element_size[0];
    const std::int64_t row_bytes = length * geometry.element_size[0];
    const std::int64_t boundary = row_bytes >= tuning::kLongRowBytes ? kLineBytes : pack_bytes;
    const std::int64_t pitch_alignment = geometry.stride_alignment(0, row_axes, boundary);
    const std::int64_t worst_misalignment =
        boundary - pitch_alignment +
        static_cast<std::int64_t>(geometry.address[0] % pitch_alignment);
    const std::int64_t per_row = round_up(worst_misalignment + row_bytes, boundary) / pack_bytes;
    const std::int64_t ends_alignment = geometry.run_alignment(0, kSectorBytes);

    rows = u32(geometry.count() / length);
    row_length = static_cast<std::int32_t>(length);
    packs = u32(rows * per_row);
    packs_per_row = FastDivisor(u32(per_row));
    alignment_mask = u32(boundary - 1);
    rows_ahead =
        u32(ends_alignment < kSectorBytes ? tuning::prefetch_bytes(limits) / row_bytes : 0);
    operands[0].assign(geometry, 0, row_axes);
    access[0] = Access::aligned;
    for (std::size_t o = 1; o < N; ++o) {
      operands[o].assign(geometry, o);
      access[o] = choose_access(geometry, o, lanes, ends_alignment >= pack_bytes);
      reuses_inputs = reuses_inputs && geometry.is_widely_broadcast(o);
    }
    // Misaligned rows and the costlier kinds of access also make the kernel instruction-bound. Its
    // threads then keep too few loads in flight, unless they prefetch.
    is_instruction_bound = is_instruction_bound || (rows > 1 && ends_alignment < pack_bytes);
    for (std::size_t o = 1; o < N; ++o) {
      is_instruction_bound = is_instruction_bound || access[o] >= Access::two_values;
    }
    for (std::size_t o = 0; o < N; ++o) {
      bytes_ahead[o] = is_instruction_bound && o > 0 ? prefetch_distance(geometry, o, limits) : 0;
    }
  }

  [[nodiscard, gnu::cold]] std::string describe() const {
    constexpr const char* kNames[] = {
        "aligned packs",        "one value a pack",    "two values a pack", "misaligned packs",
        "three values in turn", "four values in turn", "element by element"};
    std::string words = text("output in runs of ", row_length);
    for (std::size_t o = 1; o < N; ++o) {
      words +=
          text("; input ", o - 1, " at ", operands[o], ", ", kNames[static_cast<int>(access[o])]);
    }
    return words;
  }

 private:
  /// Whether an input is its leading run over and over, being broadcast along all other axes.
  static bool repeats_leading_run(const Geometry<N>& geometry, std::size_t o) {
    bool repeats = true;
    for (int a = geometry.leading_run(o).first; a < geometry.rank; ++a) {
      repeats = repeats && geometry.stride(o, a) == 0;
    }
    return repeats;
  }

  /// The cheapest way to read input `o`. With `output_is_aligned`, the output's rows are whole
  /// aligned packs, so every pack starts at an element whose number is a multiple of `lanes`.
  CSL_OUTLINED static Access choose_access(const Geometry<N>& geometry, std::size_t o, int lanes,
                                           bool output_is_aligned) {
    const std::int64_t run = geometry.leading_run(o).second;
    if (run < lanes) {
      const bool cycles = lanes > 4 && run <= 4 && repeats_leading_run(geometry, o);
      const Access in_turn = run == 3 ? Access::threes : Access::fours;
      return cycles ? in_turn : Access::gather;
    }
    if (geometry.axes[0].stride[o] == 0) {
      return (output_is_aligned && run % lanes == 0) || run == geometry.count()
                 ? Access::one_value
                 : Access::two_values;
    }
    if (!geometry.is_dense(o)) {
      return Access::gather;
    }
    if (output_is_aligned && has_aligned_packs(geometry, o, run, lanes)) {
      return Access::aligned;
    }
    return geometry.element_size[o] < 4 ? Access::shifted : Access::gather;
  }
};

}  // namespace csl::detail

#pragma once

// A *row* is the elements that share one index on every axis that is not reduced. A row op sums a
// row up in a small state, and then gives either one result for it or one for each element.
//
// A tile (tile.hpp) has two reduced axes and two kept ones. A thread works on one *line* of it. The
// lines of a row belong to a *team*: a thread, part of a warp, several warps, or as many in each of
// several blocks. A row that does not fit in its blocks' tiles takes several *steps*, and is read
// again to be written.

#include <cstdint>
#include <string>

#include "csl/runtime/dry_run.hpp"
#include "engine/rows/thread_group_shape.hpp"
#include "engine/tile/tile_grid.hpp"

namespace csl::detail {

/// An op uses the first few of these. An absent one has address 0.
enum RowOperand : std::uint8_t {
  kRowInput,
  kRowOutput,
  kRowNumber,  ///< Counts rows. Its stride is 0 on just the reduced axes.
  kWeight,
  kBias,
  kResidual,
  kResidualSum,
  kRowOperands
};

/// Counts a row's elements, for argmax, which has no weight.
inline constexpr RowOperand kPosition = kWeight;

/// The tile's axes. The first two are reduced.
enum RowAxis : std::uint8_t { kAlongSegment, kAcrossSegments, kNearRows, kFarRows };

/// Lines up to this long are held in registers.
inline constexpr int kRegisterFragment = 8;

struct RowPlanBody {
  TileGrid<kRowOperands> grid;
  int kept_rank;  ///< The grid's axes up to this one are kept, and the others reduced.
  std::uint32_t steps;
  FastDivisor parts;  ///< The blocks that share a row. They take its steps in turn.

  /// Those blocks are a cluster, or else meet in scratch memory, over several launches.
  char* scratch;
  std::uint32_t states_per_row;
  std::uint32_t states_to_read;  ///< Not 0 if they stand in for the row.
  bool writes_state;

  std::uint32_t blocks;
  std::uint32_t shared_bytes;
  ThreadGroupShape team;
  FastDivisor per_line;  ///< The members that share a line.
  FastDivisor near_rows;
  std::uint32_t line_length;
  bool has_packs;

  std::uint32_t tile_bytes;  ///< The residual's image follows the input's, and states follow both.
  std::uint32_t shared_stride[kTileAxes];
  std::int64_t stride[kRowOperands][kTileAxes];
  TileCopy input;
  TileCopy output;
  TileCopy residual;
  TileCopy residual_sum;

  /// Whether each row is one thread's, which then takes several.
  bool has_short_rows;

  [[nodiscard, gnu::cold]] std::string describe() const;
};

template <Kernel Kind>
struct RowPlan : RowPlanBody {
  static constexpr Kernel kKernel = Kind;
};

}  // namespace csl::detail

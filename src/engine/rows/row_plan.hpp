#pragma once

// The plan for row ops that work through shared tiles.
//
// A *row* is the elements that share one index on every axis that is not reduced. Those other axes
// are *kept*. A row op reduces a row to a small state, and then gives either one result for the row
// or one for each of its elements.
//
// A tile (tile.hpp) has two reduced axes and two kept ones, so it holds all or some of each of
// several rows. A *segment* is the elements of a row that lie along the tile's first axis. Each
// thread works on one segment, alone or with others, and its own elements are its *row fragment*
// (fragment.cuh). The threads of one row are a *thread group*: one thread, a subwarp, several
// subwarps, or as many in each of several blocks.
//
// A row that is larger than a tile takes several *steps* of one tile each. They may be dealt out to
// several blocks, the row's *splits*. A block that has more than one step reads the row again in
// order to write it.

#include <cstdint>
#include <string>

#include "csl/runtime/dry_run.hpp"
#include "engine/rows/thread_group_shape.hpp"
#include "engine/tile/tile_grid.hpp"

namespace csl::detail {

/// The operands of a row op, which uses the first `Op::kOperands`. An absent one has address 0.
enum RowOperand : std::uint8_t {
  kRowInput,
  kRowOutput,
  /// An operand with no memory, whose address is the row's number. Its stride is 0 on the reduced
  /// axes, and only on those.
  kRowNumber,
  kWeight,
  kBias,
  kResidual,
  kResidualSum,  ///< A second output: the input plus the residual.
  kRowOperands
};

/// An operand with no memory, whose address is an element's position in its row. It is for argmax
/// and argmin, which have no weight and so can reuse that slot.
inline constexpr RowOperand kPosition = kWeight;

/// The tile's axes. The first two are reduced.
enum RowAxis : std::uint8_t { kAlongSegment, kAcrossSegments, kNearRows, kFarRows };

/// A segment of up to this many elements goes to one thread. ShortRowKernel keeps such a row in
/// registers, unless it reads it in packs.
inline constexpr int kRegisterFragment = 8;

struct RowPlanBody {
  TileGrid<kRowOperands> grid;
  int kept_rank;        ///< The grid's first `kept_rank` axes are kept, and the others reduced.
  std::uint32_t steps;  ///< The tiles that one row spans.
  FastDivisor splits;   ///< The blocks that share a row. They take its steps in turn.

  /// Those blocks are a cluster, or else exchange their states through this scratch memory, over
  /// several launches.
  char* scratch;
  std::uint32_t states_per_row;  ///< In scratch memory.
  std::uint32_t states_to_read;  ///< If not 0, a row's state comes from this many stored ones.
  bool writes_state;             ///< Whether this launch stores states, and not results.

  std::uint32_t blocks;
  std::uint32_t shared_bytes;
  ThreadGroupShape group;
  FastDivisor threads_per_segment;  ///< The threads of a group that share one segment.
  FastDivisor near_rows;            ///< A full tile's extent along kNearRows.
  std::uint32_t segment_length;     ///< In elements, in a full tile.
  bool has_packs;                   ///< Whether segments are read in packs (PackedFragment).
  /// Whether to read the weights and biases lane by lane even for a row in whose packs they happen
  /// to be aligned. A warp whose rows differed in this would have to run the code for both ways.
  bool reads_weights_by_lanes;

  /// The size of one shared tile. The residual's follows the input's, and the states follow both.
  std::uint32_t tile_bytes;
  std::uint32_t shared_stride[kTileAxes];        ///< In a shared tile, in bytes.
  std::int64_t stride[kRowOperands][kTileAxes];  ///< In each operand.
  TileCopy input;
  TileCopy output;
  TileCopy residual;
  TileCopy residual_sum;

  /// Whether to launch ShortRowKernel, in which a thread takes whole rows, one after another.
  bool has_short_rows;

  [[nodiscard, gnu::cold]] std::string describe() const;
};

template <Kernel Kind>
struct RowPlan : RowPlanBody {
  static constexpr Kernel kKernel = Kind;
};

}  // namespace csl::detail

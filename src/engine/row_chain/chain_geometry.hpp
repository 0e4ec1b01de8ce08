#pragma once

#include <cstdint>

#include "engine/row_chain/chain_call.hpp"

namespace csl::detail {

/// The axes of a ChainCall, sorted and merged: first those of a row and then the outer ones, each
/// from the fastest to the slowest. Unlike in a Geometry, no axis is flipped, since the order of a
/// row's elements matters. A chain with no row steps takes its fastest axis as the row.
struct ChainGeometry {
  struct Axis {
    std::int64_t extent;
    std::int64_t stride[kMaxChainTensors];
  };

  /// Throws if the axes are too many, or a row too long, for the kernel.
  explicit ChainGeometry(const ChainCall& call);

  // For for_each_piece().
  [[nodiscard]] int axis_to_split() const;
  [[nodiscard]] std::int64_t extent(int axis) const { return axes[axis].extent; }
  [[nodiscard]] ChainGeometry piece(int axis, std::int64_t start, std::int64_t extent) const;

  int tensors;
  int rank = 0;
  int row_rank = 0;
  int whole_axes = 0;             ///< The first axes, which a piece must have all of.
  bool has_strided_rows = false;  ///< The first outer axis is faster in memory than the row.
  Axis axes[kMaxRank];
  std::uintptr_t address[kMaxChainTensors];

 private:
  void append(const ChainCall& call, int leader, bool of_row);

  /// The bytes that a tensor spans along the first `count` axes.
  [[nodiscard]] std::int64_t span(int t, int count) const;
};

}  // namespace csl::detail

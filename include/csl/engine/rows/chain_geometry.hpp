#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdlib>

#include "csl/engine/core/axes.hpp"
#include "csl/engine/rows/chain_work.hpp"

namespace csl::detail {

/// The axes of a ChainWork, sorted and merged: first those of a row and then the outer ones, each
/// from the fastest to the slowest. Unlike in a Geometry, no axis is flipped, since the order of a
/// row's elements matters. A chain with no row steps takes its fastest axis as the row.
struct ChainGeometry {
  struct Axis {
    std::int64_t extent;
    std::int64_t stride[kMaxChainTensors];
  };

  /// Throws if a row has too many axes, or is too long, for the kernel.
  explicit ChainGeometry(const ChainWork& call);

  // For for_each_piece().
  [[nodiscard]] int axis_to_split() const;
  [[nodiscard]] std::int64_t extent(int axis) const { return axes[axis].extent; }
  [[nodiscard]] ChainGeometry piece(int axis, std::int64_t start, std::int64_t extent) const;

  /// Whether the rows are short runs that lie side by side: the first outer axis continues the
  /// fastest of a row's several axes, in every tensor.
  [[nodiscard]] bool has_adjacent_runs() const {
    bool in_all = row_rank > 1 && rank > row_rank;
    for (int t = 0; in_all && t < tensors; ++t) {
      in_all = axes[row_rank].stride[t] == axes[0].extent * axes[0].stride[t];
    }
    return in_all;
  }

  /// Takes those runs out of the rows, and merges them into that outer axis.
  void move_runs_out_of_rows() {
    axes[0].extent *= axes[row_rank].extent;
    axes[row_rank] = axes[0];
    std::copy(axes + 1, axes + rank--, axes);
    whole_axes = --row_rank;
    has_strided_rows = true;
  }

  int tensors;
  int rank = 0;
  int row_rank = 0;
  int whole_axes = 0;             ///< The first axes, which a piece must have all of.
  bool has_strided_rows = false;  ///< The first outer axis is faster in memory than the row.
  Axis axes[kMaxRank];
  std::uintptr_t address[kMaxChainTensors];

 private:
  static constexpr std::int64_t kMaxSpan = (std::int64_t{1} << 31) - 4096;
  static constexpr std::int64_t kMaxCount = std::int64_t{1} << 30;

  /// The tensor whose order in memory the threads follow: the first that is not broadcast.
  static int find_leader(const ChainWork& call) {
    for (int t = call.is_elementwise() ? call.output : 0; t <= call.output; ++t) {
      bool is_whole = true;
      for (int axis = 0; axis < call.shape.size(); ++axis) {
        is_whole = is_whole && (call.shape[axis] == 1 || call.tensors[t].strides[axis] != 0);
      }
      if (is_whole) {
        return t;
      }
    }
    return 0;
  }

  void append(const ChainWork& call, int leader, bool of_row);

  /// The bytes that a tensor spans along the first `count` axes.
  [[nodiscard]] std::int64_t span(int t, int count) const;
};

inline ChainGeometry::ChainGeometry(const ChainWork& call) : tensors(call.count) {
  for (int t = 0; t < tensors; ++t) {
    address[t] = call.tensors[t].address;
  }
  const int leader = find_leader(call);
  if (call.row_length() == 0) {
    axes[rank++] = {};
  } else {
    append(call, leader, true);
  }
  whole_axes = rank;
  append(call, leader, false);
  row_rank = call.is_elementwise() ? lesser(rank, 1) : whole_axes;
  has_strided_rows = whole_axes > 0 && rank > row_rank &&
                     std::abs(axes[row_rank].stride[leader]) < std::abs(axes[0].stride[leader]);

  if (row_rank > kMaxRowAxes) {
    fail(ErrorCode::unsupported, call.op, "the layouts leave ", row_rank,
         " axes in a row that do not merge, but the limit is ", kMaxRowAxes);
  }
  for (int t = 0; t < tensors; ++t) {
    if (span(t, whole_axes) > kMaxSpan || call.row_length() > kMaxCount) {
      fail(ErrorCode::unsupported, call.op, "a row of shape ", call.shape,
           " has more than 2^30 elements or spans 2 GiB");
    }
  }
}

inline void ChainGeometry::append(const ChainWork& call, int leader, bool of_row) {
  AxisOrder order;
  for (int axis = call.shape.size() - 1; axis >= 0; --axis) {
    if (call.shape[axis] > 1 && call.row_axes[axis] == of_row) {
      order.add(axis, std::abs(call.tensors[leader].strides[axis]));
    }
  }
  const auto continues = [&](int faster, int slower) {
    bool in_all = true;
    for (int t = 0; t < tensors; ++t) {
      const std::int64_t* const strides = call.tensors[t].strides;
      in_all = in_all && strides[slower] == call.shape[faster] * strides[faster];
    }
    return in_all;
  };
  for (const MergedAxis& merged : MergedAxes(order, call.shape, continues)) {
    Axis& axis = axes[rank++];
    axis.extent = merged.extent;
    for (int t = 0; t < tensors; ++t) {
      axis.stride[t] = call.tensors[t].strides[merged.fastest];
    }
  }
}

inline std::int64_t ChainGeometry::span(int t, int count) const {
  std::int64_t bytes = 0;
  for (int a = 0; a < count; ++a) {
    bytes += (axes[a].extent - 1) * std::abs(axes[a].stride[t]);
  }
  return bytes;
}

inline int ChainGeometry::axis_to_split() const {
  // An axis that has been split down to one index takes no level of an index map.
  int outer_axes = 0;
  int shortest = -1;
  for (int a = row_rank; a < rank; ++a) {
    if (extent(a) > 1) {
      ++outer_axes;
      shortest = shortest < 0 || extent(a) <= extent(shortest) ? a : shortest;
    }
  }
  if (outer_axes > kMaxOuterAxes) {
    return shortest;
  }
  const bool has_too_many = count_elements(axes + whole_axes, rank - whole_axes) > kMaxCount;
  for (int t = 0; t < tensors; ++t) {
    if (has_too_many || span(t, rank) > kMaxSpan) {
      const auto reach = [&](int a) {
        return (axes[a].extent - 1) * (has_too_many ? 1 : std::abs(axes[a].stride[t]));
      };
      int furthest = whole_axes;
      for (int a = whole_axes + 1; a < rank; ++a) {
        furthest = reach(a) > reach(furthest) ? a : furthest;
      }
      return furthest;
    }
  }
  return -1;
}

inline ChainGeometry ChainGeometry::piece(int axis, std::int64_t start, std::int64_t extent) const {
  ChainGeometry sliced = *this;
  for (int t = 0; t < tensors; ++t) {
    sliced.address[t] += start * axes[axis].stride[t];
  }
  sliced.axes[axis].extent = extent;
  return sliced;
}

}  // namespace csl::detail

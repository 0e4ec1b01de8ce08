#include "engine/row_chain/chain_geometry.hpp"

#include <cstdlib>

#include "csl/engine/core/axes.hpp"
#include "engine/chain/arithmetic.hpp"

namespace csl::detail {
namespace {

using std::int64_t;

constexpr int64_t kMaxSpan = (int64_t{1} << 31) - 4096;
constexpr int64_t kMaxCount = int64_t{1} << 30;

/// The tensor whose order in memory the threads follow: the first that is not broadcast.
int find_leader(const ChainCall& call) {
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

}  // namespace

ChainGeometry::ChainGeometry(const ChainCall& call) : tensors(call.count) {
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

  if (row_rank > kMaxRowAxes || rank - row_rank > kMaxOuterAxes) {
    fail(ErrorCode::unsupported, kEvaluate, "the layouts leave ", row_rank, " axes in a row and ",
         rank - row_rank, " outside it that do not merge, but the limits are ", kMaxRowAxes,
         " and ", kMaxOuterAxes);
  }
  for (int t = 0; t < tensors; ++t) {
    if (span(t, whole_axes) > kMaxSpan || call.row_length() > kMaxCount) {
      fail(ErrorCode::unsupported, kEvaluate, "a row of shape ", call.shape,
           " has more than 2^30 elements or spans 2 GiB");
    }
  }
}

void ChainGeometry::append(const ChainCall& call, int leader, bool of_row) {
  AxisOrder order;
  for (int axis = call.shape.size() - 1; axis >= 0; --axis) {
    if (call.shape[axis] > 1 && call.row_axes[axis] == of_row) {
      order.add(axis, std::abs(call.tensors[leader].strides[axis]));
    }
  }
  const auto continues = [&](int faster, int slower) {
    bool in_all = true;
    for (int t = 0; t < tensors; ++t) {
      const int64_t* const strides = call.tensors[t].strides;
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

int64_t ChainGeometry::span(int t, int count) const {
  int64_t bytes = 0;
  for (int a = 0; a < count; ++a) {
    bytes += (axes[a].extent - 1) * std::abs(axes[a].stride[t]);
  }
  return bytes;
}

int ChainGeometry::axis_to_split() const {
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

ChainGeometry ChainGeometry::piece(int axis, int64_t start, int64_t extent) const {
  ChainGeometry sliced = *this;
  for (int t = 0; t < tensors; ++t) {
    sliced.address[t] += start * axes[axis].stride[t];
  }
  sliced.axes[axis].extent = extent;
  return sliced;
}

}  // namespace csl::detail

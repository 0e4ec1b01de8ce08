#pragma once

// A geometry is the layout of all of a call's operands over one set of axes, sorted and merged, so
// that a planner sees the same thing however the caller's views happened to be shaped.

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstdlib>

#include "csl/device/integer.hpp"
#include "csl/engine/core/axes.hpp"
#include "csl/engine/core/operand.hpp"
#include "csl/engine/core/tuning.hpp"

namespace csl::detail {

/// The layout of a call with `N` operands, in its simplest form. Operand 0 gives the shape and the
/// order of the axes: it is the output of an elementwise op, and the input of a row or window op.
/// Axes of extent 1 are dropped. The others are sorted from operand 0's smallest stride to its
/// largest, flipped where its stride is negative, and merged wherever all operands allow. There is
/// always at least one axis. Strides are in bytes, and `o` is an operand's number.
template <std::size_t N>
struct Geometry {
  struct Axis {
    std::int64_t extent;
    std::array<std::int64_t, N> stride;
  };

  int rank = 0;
  Axis axes[kMaxRank];
  std::array<std::uintptr_t, N> address;  ///< Of each operand's element at index 0 on every axis.
  std::array<std::int64_t, N> element_size;

  CSL_OUTLINED explicit Geometry(const std::array<Operand, N>& operands) {
    for (std::size_t o = 0; o < N; ++o) {
      address[o] = operands[o].address;
      element_size[o] = operands[o].element_size;
    }
    const Layout& first = *operands[0].layout;
    const AxisOrder order = memory_order(first);
    std::array<std::int64_t, N> strides[kMaxRank];
    for (const int axis : order) {
      for (std::size_t o = 0; o < N; ++o) {
        std::int64_t& stride = strides[axis][o] = operands[o].stride(axis, first.rank());
        if (first.strides()[axis] < 0) {
          address[o] += (first.shape()[axis] - 1) * stride;
          stride = -stride;
        }
      }
    }
    const auto continues = [&](int faster, int slower) {
      bool in_all = true;
      for (std::size_t o = 0; o < N; ++o) {
        in_all = in_all && strides[slower][o] == first.shape()[faster] * strides[faster][o];
      }
      return in_all;
    };
    for (const MergedAxis& merged : MergedAxes(order, first.shape(), continues)) {
      axes[rank++] = {merged.extent, strides[merged.fastest]};
    }
    if (rank == 0) {
      axes[rank++] = {1, element_size};
    }
  }

  [[nodiscard]] std::int64_t extent(int axis) const { return axes[axis].extent; }
  [[nodiscard]] std::int64_t stride(std::size_t o, int axis) const { return axes[axis].stride[o]; }

  /// The number of elements in the shape.
  [[nodiscard]] std::int64_t count() const { return count_elements(axes, rank); }

  /// The range of addresses that an operand spans.
  [[nodiscard]] CSL_OUTLINED ByteRange bytes(std::size_t o) const {
    ByteRange range{address[o], address[o] + element_size[o]};
    for (int a = 0; a < rank; ++a) {
      const std::int64_t reach = (axes[a].extent - 1) * axes[a].stride[o];
      (reach < 0 ? range.begin : range.end) += reach;
    }
    return range;
  }

  /// An operand's leading run is its first elements, for as long as they lie one stride apart.
  /// This returns the number of axes that the run covers, and the number of elements in it.
  [[nodiscard]] CSL_OUTLINED std::pair<int, std::int64_t> leading_run(std::size_t o) const {
    int a = 1;
    std::int64_t elements = axes[0].extent;
    for (; a < rank && axes[a].stride[o] == elements * axes[0].stride[o]; ++a) {
      elements *= axes[a].extent;
    }
    return {a, elements};
  }

  /// Whether an operand is contiguous along axis 0.
  [[nodiscard]] bool is_dense(std::size_t o) const { return axes[0].stride[o] == element_size[o]; }

  /// The greatest power of two, up to `cap`, that divides an operand's strides from `first_axis`
  /// on.
  [[nodiscard]] CSL_OUTLINED std::int64_t stride_alignment(std::size_t o, int first_axis,
                                                           std::int64_t cap) const {
    for (int a = first_axis; a < rank; ++a) {
      cap = alignment_of(axes[a].stride[o], cap);
    }
    return cap;
  }

  /// The greatest power of two, up to `cap`, that divides all the addresses at which a dense
  /// operand's runs begin and end.
  [[nodiscard]] std::int64_t run_alignment(std::size_t o, std::int64_t cap) const {
    const auto [run_axes, elements] = leading_run(o);
    return stride_alignment(o, run_axes,
                            alignment_of(address[o] | elements * element_size[o], cap));
  }

  /// How many times each element of an operand is broadcast.
  [[nodiscard]] CSL_OUTLINED std::int64_t repeats(std::size_t o) const {
    std::int64_t times = 1;
    for (int a = 0; a < rank; ++a) {
      times *= axes[a].stride[o] == 0 ? axes[a].extent : 1;
    }
    return times;
  }

  /// Whether an operand is broadcast so widely that it is a small part of the traffic.
  [[nodiscard]] bool is_widely_broadcast(std::size_t o) const {
    return repeats(o) >= tuning::kWideBroadcastRepeats;
  }

  /// Joins neighbouring elements along axis 0 into wider ones, of up to `widest` bytes, as far as
  /// each of the first `moved` operands keeps them contiguous and aligned. The other operands'
  /// strides and sizes are left alone. It is only for ops that treat all lanes alike, such as a
  /// copy.
  void vectorise(std::int64_t widest, std::size_t moved = N) {
    std::int64_t width = widest;
    for (std::size_t o = 0; o < moved; ++o) {
      width = widest_vector(width, address[o], element_size[o], axes[0].extent, rank,
                            [&](int a) { return stride(o, a); });
    }
    if (width <= element_size[0]) {
      return;
    }
    axes[0].extent /= width / element_size[0];
    for (std::size_t o = 0; o < moved; ++o) {
      axes[0].stride[o] = element_size[o] = width;
    }
    drop_if_single(0);
  }

  /// The same geometry, restricted to `extent` indices from `start` along one axis.
  [[nodiscard]] CSL_OUTLINED Geometry piece(int axis, std::int64_t start,
                                            std::int64_t extent) const {
    Geometry sliced = *this;
    for (std::size_t o = 0; o < N; ++o) {
      sliced.address[o] += start * axes[axis].stride[o];
    }
    sliced.axes[axis].extent = extent;
    sliced.drop_if_single(axis);
    return sliced;
  }

  /// For for_each_piece(). If an operand is too large for 32-bit offsets, this is the axis along
  /// which it spans the most bytes. Otherwise it is -1.
  [[nodiscard]] CSL_OUTLINED int axis_to_split() const {
    for (std::size_t o = 0; o < N; ++o) {
      const ByteRange range = bytes(o);
      if (range.end - range.begin > kMaxPieceBytes || (o == 0 && count() > kMaxPieceElements)) {
        const auto reach = [&](int a) {
          return (axes[a].extent - 1) * std::abs(axes[a].stride[o]);
        };
        int furthest = 0;
        for (int a = 1; a < rank; ++a) {
          furthest = reach(a) > reach(furthest) ? a : furthest;
        }
        return furthest;
      }
    }
    return -1;
  }

 private:
  static constexpr std::int64_t kMaxPieceElements = std::int64_t{1} << 30;
  static constexpr std::uintptr_t kMaxPieceBytes = (std::uintptr_t{1} << 31) - 4096;

  void drop_if_single(int axis) {
    if (axes[axis].extent == 1 && rank > 1) {
      for (--rank; axis < rank; ++axis) {
        axes[axis] = axes[axis + 1];
      }
    }
  }
};

}  // namespace csl::detail

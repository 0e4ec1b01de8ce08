#pragma once

// A geometry is the layout of all of a call's operands over one set of axes, sorted and merged, so
// that a planner sees the same thing however the caller's views happened to be shaped.

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstdlib>

#include "csl/device/integer.hpp"
#include "csl/engine/core/operand.hpp"
#include "csl/engine/core/tuning.hpp"

namespace csl::detail {

/// Axis numbers, sorted by a key as they are added.
class AxisOrder {
 public:
  CSL_OUTLINED void add(int axis, std::int64_t key) {
    int at = count_++;
    for (; at > 0 && keys_[at - 1] > key; --at) {
      axes_[at] = axes_[at - 1];
      keys_[at] = keys_[at - 1];
    }
    axes_[at] = axis;
    keys_[at] = key;
  }

  [[nodiscard]] const int* begin() const { return axes_; }
  [[nodiscard]] const int* end() const { return axes_ + count_; }

 private:
  int count_ = 0;
  int axes_[kMaxRank];
  std::int64_t keys_[kMaxRank];
};

/// The axes of a view that are longer than 1, from its smallest stride to its largest.
inline AxisOrder memory_order(const Layout& layout) {
  AxisOrder order;
  for (int axis = layout.rank() - 1; axis >= 0; --axis) {
    if (layout.shape()[axis] > 1) {
      order.add(axis, std::abs(layout.strides()[axis]));
    }
  }
  return order;
}

/// Where to split an axis in two. A long axis is split at a multiple of 128 elements, so that the
/// second piece has the same alignment as the first.
inline std::int64_t aligned_half(std::int64_t extent) {
  return extent > 4 * kLineBytes ? round_up(extent / 2, kLineBytes) : extent / 2;
}

/// The layout of an elementwise call with `N` operands, in its simplest form. Operand 0 is the
/// output. Axes of extent 1 are dropped. The others are sorted from the output's smallest stride to
/// its largest, flipped where the output's stride is negative, and merged wherever all operands
/// allow. There is always at least one axis. Strides are in bytes, and `o` is an operand's number.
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
    const Layout& out = *operands[0].layout;
    for (const int source : memory_order(out)) {
      Axis axis{out.shape()[source], {}};
      for (std::size_t o = 0; o < N; ++o) {
        axis.stride[o] = operands[o].stride(source, out.rank());
        if (out.strides()[source] < 0) {
          address[o] += (axis.extent - 1) * axis.stride[o];
          axis.stride[o] = -axis.stride[o];
        }
      }
      append(axis);
    }
    if (rank == 0) {
      axes[rank++] = {1, element_size};
    }
  }

  [[nodiscard]] std::int64_t stride(std::size_t o, int axis) const { return axes[axis].stride[o]; }

  /// The number of elements in the output.
  [[nodiscard]] std::int64_t count() const {
    std::int64_t elements = 1;
    for (int a = 0; a < rank; ++a) {
      elements *= axes[a].extent;
    }
    return elements;
  }

  /// The range of addresses that an operand spans.
  [[nodiscard]] CSL_OUTLINED ByteRange bytes(std::size_t o) const {
    ByteRange range{address[o], address[o] + element_size[o]};
    for (int a = 0; a < rank; ++a) {
      const std::int64_t reach = (axes[a].extent - 1) * axes[a].stride[o];
      (reach < 0 ? range.begin : range.end) += reach;
    }
    return range;
  }

  /// An operand's leading run is its first elements, for as long as they lie one stride asliced.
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
  [[nodiscard]] bool is_broadcast(std::size_t o) const { return repeats(o) >= kSectorBytes; }

  /// Joins neighbouring elements along axis 0 into wider ones, of up to `widest` bytes, as far as
  /// each of the first `moved` operands keeps them contiguous and aligned. The other operands'
  /// strides and sizes are left alone. It is only for ops that treat all lanes alike, such as a
  /// copy.
  void vectorise(std::int64_t widest, std::size_t moved = N) {
    std::int64_t width = alignment_of(axes[0].extent * element_size[0], widest);
    for (std::size_t o = 0; o < moved; ++o) {
      width = is_dense(o) ? stride_alignment(o, 1, alignment_of(address[o], width)) : 1;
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

  /// Calls `visit` on pieces that are small enough for kernels to count in 32 bits.
  template <class Visit>
  CSL_OUTLINED void for_each_piece(const Visit& visit) const {
    const int axis = axis_to_split();
    if (axis < 0) {
      visit(*this);
      return;
    }
    const std::int64_t extent = axes[axis].extent;
    const std::int64_t half = aligned_half(extent);
    piece(axis, 0, half).for_each_piece(visit);
    piece(axis, half, extent - half).for_each_piece(visit);
  }

 private:
  static constexpr std::int64_t kMaxPieceElements = std::int64_t{1} << 30;
  static constexpr std::uintptr_t kMaxPieceBytes = (std::uintptr_t{1} << 31) - 4096;

  /// Adds a slowest axis, or merges it into the last one if it continues that in every operand.
  void append(const Axis& axis) {
    bool merges = rank > 0;
    for (std::size_t o = 0; merges && o < N; ++o) {
      merges = axis.stride[o] == axes[rank - 1].extent * axes[rank - 1].stride[o];
    }
    if (merges) {
      axes[rank - 1].extent *= axis.extent;
    } else {
      axes[rank++] = axis;
    }
  }

  void drop_if_single(int axis) {
    if (axes[axis].extent == 1 && rank > 1) {
      for (--rank; axis < rank; ++axis) {
        axes[axis] = axes[axis + 1];
      }
    }
  }

  /// If an operand is too large for one piece, the axis along which it spans the most bytes.
  /// Otherwise -1.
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
};

}  // namespace csl::detail

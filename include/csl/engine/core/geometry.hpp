#pragma once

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

/// Where to cut an axis so that the second piece is aligned as the first is, if it is long.
inline std::int64_t aligned_half(std::int64_t extent) {
  return extent > 4 * kLineBytes ? round_up(extent / 2, kLineBytes) : extent / 2;
}

/// An elementwise call at its simplest. Operand 0 is the output. Axes run from the output's fastest
/// to its slowest, forwards in its memory, and are merged wherever all operands allow. Strides are
/// in bytes.
template <std::size_t N>
struct Geometry {
  struct Axis {
    std::int64_t extent;
    std::array<std::int64_t, N> stride;
  };

  int rank = 0;
  Axis axes[kMaxRank];
  std::array<std::uintptr_t, N> address;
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

  [[nodiscard]] std::int64_t count() const {
    std::int64_t elements = 1;
    for (int a = 0; a < rank; ++a) {
      elements *= axes[a].extent;
    }
    return elements;
  }

  [[nodiscard]] CSL_OUTLINED ByteRange bytes(std::size_t o) const {
    ByteRange range{address[o], address[o] + element_size[o]};
    for (int a = 0; a < rank; ++a) {
      const std::int64_t reach = (axes[a].extent - 1) * axes[a].stride[o];
      (reach < 0 ? range.begin : range.end) += reach;
    }
    return range;
  }

  /// How many leading axes an operand crosses at one stride, and the elements in them.
  [[nodiscard]] CSL_OUTLINED std::pair<int, std::int64_t> leading_run(std::size_t o) const {
    int a = 1;
    std::int64_t elements = axes[0].extent;
    for (; a < rank && axes[a].stride[o] == elements * axes[0].stride[o]; ++a) {
      elements *= axes[a].extent;
    }
    return {a, elements};
  }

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

  /// The same for the addresses at which a dense operand's runs begin and end.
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

  /// Joins neighbouring elements into wider ones, up to `widest` bytes, where each of the first
  /// `moved` operands keeps them together and aligned. Only for ops that treat all lanes alike.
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

  [[nodiscard]] CSL_OUTLINED Geometry piece(int axis, std::int64_t start,
                                            std::int64_t extent) const {
    Geometry part = *this;
    for (std::size_t o = 0; o < N; ++o) {
      part.address[o] += start * axes[axis].stride[o];
    }
    part.axes[axis].extent = extent;
    part.drop_if_single(axis);
    return part;
  }

  /// Calls `visit` on pieces that are small enough for kernels to count in 32 bits.
  template <class Visit>
  CSL_OUTLINED void for_each_piece(const Visit& visit) const {
    const int cut = axis_to_cut();
    if (cut < 0) {
      visit(*this);
      return;
    }
    const std::int64_t extent = axes[cut].extent;
    const std::int64_t half = aligned_half(extent);
    piece(cut, 0, half).for_each_piece(visit);
    piece(cut, half, extent - half).for_each_piece(visit);
  }

 private:
  static constexpr std::int64_t kMaxPieceElements = std::int64_t{1} << 30;
  static constexpr std::uintptr_t kMaxPieceBytes = (std::uintptr_t{1} << 31) - 4096;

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

  /// The axis that reaches furthest in an operand that is too large, or -1 if none is.
  [[nodiscard]] CSL_OUTLINED int axis_to_cut() const {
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

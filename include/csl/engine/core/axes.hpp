#pragma once

// The steps by which planners simplify a call's axes: sorting them, merging neighbours, vectorising
// the fastest, and splitting a call that is too large for 32-bit indices into pieces.

#include <cstdint>
#include <cstdlib>

#include "csl/device/integer.hpp"
#include "csl/engine/core/tuning.hpp"
#include "csl/values/layout.hpp"

namespace csl::detail {

/// Axis numbers, sorted by a key as they are added. Axes with equal keys keep their order.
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

/// One or more neighbouring axes that a kernel treats as a single one, with the strides of the
/// fastest of them.
struct MergedAxis {
  int fastest;  ///< The axes' numbers before merging.
  int slowest;
  std::int64_t inner;   ///< The elements that one index of the slowest stands for.
  std::int64_t extent;  ///< The product of the axes' extents.
};

/// The axes of a call after merging, from the fastest to the slowest.
class MergedAxes {
 public:
  /// Merges each axis of `order` into the one before it, if `continues(faster, slower)`.
  template <class Extents, class Continues>
  MergedAxes(const AxisOrder& order, const Extents& extents, const Continues& continues) {
    for (const int axis : order) {
      if (count_ == 0 || !continues(axes_[count_ - 1].slowest, axis)) {
        axes_[count_++] = {axis, axis, 1, 1};
      }
      MergedAxis& last = axes_[count_ - 1];
      last = {last.fastest, axis, last.extent, last.extent * extents[axis]};
    }
  }

  [[nodiscard]] const MergedAxis* begin() const { return axes_; }
  [[nodiscard]] const MergedAxis* end() const { return axes_ + count_; }

 private:
  int count_ = 0;
  MergedAxis axes_[kMaxRank];
};

/// The product of the extents of the first `rank` axes.
template <class Axis>
std::int64_t count_elements(const Axis* axes, int rank) {
  std::int64_t elements = 1;
  for (int a = 0; a < rank; ++a) {
    elements *= axes[a].extent;
  }
  return elements;
}

/// The most bytes, up to `cap`, of one tensor's neighbouring elements that can move as one aligned
/// vector. The tensor has `extent` elements of `size` bytes along axis 0, and `stride(a)` gives its
/// strides in bytes. For several tensors, pass the result for one as the `cap` of the next.
template <class Stride>
std::int64_t widest_vector(std::int64_t cap, std::uintptr_t address, std::int64_t size,
                           std::int64_t extent, int rank, const Stride& stride) {
  if (stride(0) != size) {
    return lesser(cap, size);
  }
  cap = alignment_of(address | extent * size, cap);
  for (int a = 1; a < rank; ++a) {
    cap = alignment_of(stride(a), cap);
  }
  return cap;
}

/// Halves `work` until kernels can count each piece in 32 bits, and calls `visit` on the pieces.
/// `Work` has:
/// - `axis_to_split()`, which is -1 if the work is small enough;
/// - `extent(axis)`;
/// - `piece(axis, start, extent)`, the same work for only those indices of the axis.
template <class Work, class Visit>
CSL_OUTLINED void for_each_piece(const Work& work, const Visit& visit) {
  const int axis = work.axis_to_split();
  if (axis < 0) {
    visit(work);
    return;
  }
  // A long axis is split at a multiple of 128 elements, so that both halves are aligned alike.
  const std::int64_t extent = work.extent(axis);
  const std::int64_t half = extent > 4 * kLineBytes ? round_up(extent / 2, kLineBytes) : extent / 2;
  for_each_piece(work.piece(axis, 0, half), visit);
  for_each_piece(work.piece(axis, half, extent - half), visit);
}

}  // namespace csl::detail

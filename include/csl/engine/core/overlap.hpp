#pragma once

// Decides whether views share memory. That is a bounded integer equation in the indices, which is
// hard in general but quick for the strides that tensors have.

#include <cstdint>
#include <cstdlib>

#include "csl/device/integer.hpp"
#include "csl/engine/core/operand.hpp"

namespace csl::detail {

enum class Overlap : std::uint8_t { no, yes, undecided };

/// The set of offsets that some axes can reach: all sums of |stride| * index, with each index
/// running from 0 to its axis's `last`. The axes are kept sorted by stride.
class StrideSums {
 public:
  CSL_OUTLINED void add_axis(std::int64_t stride, std::int64_t last) {
    if (stride == 0 || last == 0) {
      return;
    }
    int at = count_++;
    for (; at > 0 && axes_[at - 1].stride > std::abs(stride); --at) {
      axes_[at] = axes_[at - 1];
    }
    axes_[at] = {std::abs(stride), last, 0, 0};
  }

  void add_axes(const Operand& view) {
    for (int axis = 0; axis < view.shape().size(); ++axis) {
      add_axis(view.stride(axis, view.shape().size()), view.shape()[axis] - 1);
    }
  }

  /// Whether each stride is greater than the largest sum of the smaller ones. If so, no two choices
  /// of indices give the same sum.
  [[nodiscard]] bool nested() const {
    std::int64_t reach = 0;
    for (int i = 0; i < count_; ++i) {
      if (axes_[i].stride <= reach) {
        return false;
      }
      reach += axes_[i].stride * axes_[i].last;
    }
    return true;
  }

  /// Whether some sum lies in [lo, hi]. The answer is `undecided` if the search runs out of steps.
  CSL_OUTLINED Overlap reach(std::int64_t lo, std::int64_t hi) {
    simplify();
    const bool found = search(count_ - 1, lo, hi);
    if (steps_left_ <= 0) {
      return Overlap::undecided;
    }
    return found ? Overlap::yes : Overlap::no;
  }

 private:
  struct Axis {
    std::int64_t stride;
    std::int64_t last;
    std::int64_t reach_below;  ///< The greatest sum of the smaller strides.
    std::int64_t divisor;      ///< Divides this stride and the smaller ones.
  };

  /// Merges an axis into the one below if together they reach every multiple of the smaller stride,
  /// with no gap. Also fills in `reach_below` and `divisor`.
  void simplify() {
    int kept = 0;
    for (int i = 0; i < count_; ++i) {
      Axis axis = axes_[i];
      axis.divisor = axis.stride;
      if (kept > 0) {
        Axis& below = axes_[kept - 1];
        if (axis.stride % below.stride == 0 && axis.stride / below.stride <= below.last + 1) {
          below.last += axis.stride / below.stride * axis.last;
          continue;
        }
        axis.reach_below = below.reach_below + below.stride * below.last;
        for (std::int64_t rest = below.divisor; rest != 0;) {
          axis.divisor = std::exchange(rest, axis.divisor % rest);
        }
      }
      axes_[kept++] = axis;
    }
    count_ = kept;
  }

  /// A depth-first search for a sum in [lo, hi] over the axes up to `top`. It tries each index of
  /// axis `top` that leaves a remainder within reach of the smaller strides.
  CSL_OUTLINED bool search(int top, std::int64_t lo, std::int64_t hi) {
    if (top < 0 || hi < 0) {
      return lo <= 0 && hi >= 0;
    }
    const Axis& axis = axes_[top];
    if (hi - hi % axis.divisor < lo) {
      return false;
    }
    const std::int64_t last = lesser(axis.last, hi / axis.stride);
    for (std::int64_t index =
             ceil_div(greater<std::int64_t>(lo - axis.reach_below, 0), axis.stride);
         index <= last; ++index) {
      if (--steps_left_ <= 0 ||
          search(top - 1, lo - index * axis.stride, hi - index * axis.stride)) {
        return true;
      }
    }
    return false;
  }

  Axis axes_[2 * kMaxRank];
  int count_ = 0;
  int steps_left_ = 1 << 22;
};

/// Whether two views, neither empty, share a byte.
inline Overlap overlap(const Operand& a, const Operand& b) {
  const ByteRange a_bytes = a.bytes();
  const ByteRange b_bytes = b.bytes();
  if (!a_bytes.meets(b_bytes)) {
    return Overlap::no;
  }
  // Walk up from the first element of a and down from the last of b: they meet if the steps of both
  // add up to the distance, give or take an element.
  StrideSums sums;
  sums.add_axes(a);
  sums.add_axes(b);
  const auto distance = static_cast<std::int64_t>(b_bytes.end - b.element_size - a_bytes.begin);
  return sums.reach(distance - a.element_size + 1, distance + b.element_size - 1);
}

/// Whether two indices of a view that is not empty name one element.
inline Overlap self_overlap(const Operand& view) {
  const Dims& shape = view.shape();
  const Dims& strides = view.layout->strides();
  StrideSums all;
  for (int axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] > 1 && strides[axis] == 0) {
      return Overlap::yes;
    }
    all.add_axis(strides[axis], shape[axis] - 1);
  }
  if (all.nested()) {
    return Overlap::no;
  }
  // Two indices of one element first differ on some axis, by 1 or more, and on later axes by any
  // amount of either sign. For each choice of that axis, look for differences whose offsets add up
  // to 0. They are shifted to start at 0, and `target` makes up for the shift.
  for (int first = 0; first < shape.size(); ++first) {
    if (shape[first] == 1) {
      continue;
    }
    StrideSums differences;
    differences.add_axis(strides[first], shape[first] - 2);
    std::int64_t target = -std::abs(strides[first]);
    for (int axis = first + 1; axis < shape.size(); ++axis) {
      differences.add_axis(strides[axis], 2 * (shape[axis] - 1));
      target += std::abs(strides[axis]) * (shape[axis] - 1);
    }
    if (const Overlap found = differences.reach(target, target); found != Overlap::no) {
      return found;
    }
  }
  return Overlap::no;
}

}  // namespace csl::detail

#pragma once

// Cuts the axes of a call into boxes, and finds a box by its number.

#include <cstdint>
#include <limits>

#include "engine/tile/tile.hpp"

namespace csl::detail {

/// Where a box lies in the first `N` operands. One that only counts has a number for an address.
template <int N>
struct BoxPlace {
  std::uintptr_t address[N];
  BoxCounts counts;
  bool is_overlapped;  ///< On both sides.
};

template <int N>
class BoxGrid {
 public:
  using Axis = typename Geometry<N>::Axis;

  void start(const Geometry<N>& geometry, const PerBoxAxis& box) {
    rank_ = 0;
    for (int o = 0; o < N; ++o) {
      first_.address[o] = geometry.address[o];
    }
    for (int axis = 0; axis < kBoxAxes; ++axis) {
      first_.counts[axis] = u32(box[axis]);
    }
  }

  /// Adds an axis, slower than those before it, and returns the boxes along it. One that is not an
  /// axis of the box has `box_axis` -1.
  ///
  /// Where runs are misaligned, boxes may `overlap` by a sector. Each sector is then stored whole
  /// by one of them, which is much faster than in two parts.
  std::int64_t add(const Axis& axis, int box_axis, std::int64_t overlap = 0) {
    const std::int64_t each = box_axis < 0 ? 1 : first_.counts[box_axis] - overlap;
    const std::int64_t boxes = ceil_div(axis.extent - overlap, each);
    if (boxes > 1) {
      Cut& cut = cuts_[rank_++];
      cut.boxes = FastDivisor(u32(lesser<std::int64_t>(boxes, std::numeric_limits<int>::max())));
      cut.box_axis = box_axis;
      cut.overlapped = overlap > 0 ? u32(boxes - 2) : 0;
      cut.last_count = u32(axis.extent - (boxes - 1) * each);
      for (int o = 0; o < N; ++o) {
        cut.step[o] = axis.stride[o] * each;
      }
    }
    return boxes;
  }

  [[nodiscard]] CSL_INLINE int rank() const { return rank_; }

  /// The alignment of every box's first element in an operand.
  [[nodiscard]] std::int64_t alignment(int o) const {
    std::int64_t bytes = alignment_of(first_.address[o], kChunkBytes);
    for (int a = 0; a < rank_; ++a) {
      bytes = alignment_of(cuts_[a].step[o], bytes);
    }
    return bytes;
  }

  template <int Used>
  [[nodiscard]] CSL_INLINE BoxPlace<Used> first() const {
    BoxPlace<Used> place;
    CSL_UNROLL
    for (int o = 0; o < Used; ++o) {
      place.address[o] = first_.address[o];
    }
    place.counts = first_.counts;
    place.is_overlapped = false;
    return place;
  }

  /// The box `number` places on from `place`, counting over the cut axes from `begin` to `end`.
  template <int Used>
  [[nodiscard]] CSL_INLINE BoxPlace<Used> advance(BoxPlace<Used> place, std::uint32_t number,
                                                  int begin, int end) const {
    CSL_NO_UNROLL
    for (int a = begin; a < end; ++a) {
      const Cut& cut = cuts_[a];
      const std::uint32_t index = number % cut.boxes;
      number = number / cut.boxes;
      CSL_UNROLL
      for (int o = 0; o < Used; ++o) {
        place.address[o] += index * cut.step[o];
      }
      place.is_overlapped = place.is_overlapped || index - 1 < cut.overlapped;
      if (index + 1 == cut.boxes.value()) {
        CSL_UNROLL
        for (int axis = 0; axis < kBoxAxes; ++axis) {
          place.counts[axis] = axis == cut.box_axis ? cut.last_count : place.counts[axis];
        }
      }
    }
    return place;
  }

 private:
  struct Cut {
    FastDivisor boxes;
    int box_axis;
    std::uint32_t last_count;
    std::uint32_t overlapped;  ///< How many boxes are, from the second on.
    std::int64_t step[N];
  };

  BoxPlace<N> first_;
  int rank_;
  Cut cuts_[kMaxRank];
};

/// Kernels count blocks, and a block's boxes, in 31 bits.
inline std::uint32_t require_countable(const char* op, std::int64_t boxes) {
  if (boxes > std::numeric_limits<int>::max()) {
    fail(ErrorCode::unsupported, op, "this shape needs ", boxes, " blocks of work; split the call");
  }
  return u32(boxes);
}

}  // namespace csl::detail

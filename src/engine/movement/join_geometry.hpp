#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdlib>

#include "csl/engine/core/axes.hpp"
#include "csl/engine/core/operand.hpp"
#include "csl/values/view_list.hpp"
#include "engine/movement/part_table.hpp"

namespace csl::detail {

/// The simplified layouts of one launch of a concat or split. It covers the parts [first, end),
/// which are not all empty, and which together make up `whole`. Axes run from the whole's fastest
/// to its slowest, and are merged wherever all tensors allow. Elements are vectorised, and strides
/// are in bytes.
template <class Any>
class JoinGeometry {
 public:
  JoinGeometry(const AnyView& whole, ViewList<Any> parts, std::size_t first, std::size_t end,
               int axis)
      : whole_(whole), parts_(parts), first_(first), end_(end), source_axis_(axis) {
    merge_axes();
    vectorise();
  }

  [[nodiscard]] const AnyView& whole() const { return whole_; }
  [[nodiscard]] std::int64_t parts() const { return static_cast<std::int64_t>(end_ - first_); }
  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int joined_axis() const { return joined_; }
  [[nodiscard]] std::int64_t extent(int a) const { return axes_[a].extent; }

  /// The size of the elements that the kernel moves, which may each be several of the tensors'.
  [[nodiscard]] std::int64_t element_size() const { return element_size_; }

  /// The stride of the whole or of a part along merged axis `a`.
  [[nodiscard]] std::int64_t stride(const AnyView& view, int a) const {
    // A vectorised axis is contiguous. Any stride serves for an extent of 1, and this one lets the
    // kernel treat that part as contiguous too.
    const bool dense = a == 0 && (element_size_ != view.element_size() || extent(view, 0) == 1);
    return dense ? element_size_ : operand_of(view).stride(axes_[a].fastest, view.rank());
  }

  /// A part's extent on the joined axis.
  [[nodiscard]] std::int64_t width(const AnyView& part) const {
    return extent(part, joined_) / (joined_ == 0 ? element_size_ / part.element_size() : 1);
  }

  /// Calls `visit(part)` for each part that is not empty.
  template <class Visit>
  void for_each_part(const Visit& visit) const {
    for (std::size_t i = first_; i < end_; ++i) {
      if (const AnyView part = parts_[i]; !part.empty()) {
        visit(part);
      }
    }
  }

  /// Writes the parts' records into a PartTable, which must be large enough.
  template <class Table>
  void fill(Table& table) const {
    table.parts = 0;
    table.record_size = PartRecord::kStrides + rank_;
    table.is_even = true;
    std::uint32_t* record = table.words;
    std::int64_t start = 0;
    for_each_part([&](const AnyView& part) {
      const std::uint64_t address = operand_of(part).address - start * stride(part, joined_);
      record[PartRecord::kStart] = u32(start);
      record[PartRecord::kAddressLow] = u32(address);
      record[PartRecord::kAddressHigh] = u32(address >> 32);
      for (int a = 0; a < rank_; ++a) {
        record[PartRecord::kStrides + a] = u32(stride(part, a));
      }
      table.is_even = table.is_even && start == table.parts * width(part);
      start += width(part);
      record += table.record_size;
      ++table.parts;
    });
    record[PartRecord::kStart] = u32(start);
    table.even_width = FastDivisor(table.record(0).width());
  }

 private:
  /// A view's extent along a merged axis, in the tensors' own elements. The joined axis is the only
  /// one on which views differ. For any other, the result reflects vectorise() once that has run.
  [[nodiscard]] std::int64_t extent(const AnyView& view, int a) const {
    return a == joined_ ? view.shape()[source_axis_] * axes_[a].inner : axes_[a].extent;
  }

  /// Sorts the axes by the whole's strides, and merges neighbours that every tensor crosses at one
  /// stride. Faster axes may merge into the joined one, but slower ones may not.
  void merge_axes() {
    AxisOrder order = memory_order(whole_.layout());
    // memory_order() leaves out axes of extent 1, but the joined axis is always needed.
    if (whole_.shape()[source_axis_] == 1) {
      order.add(source_axis_, -1);
    }
    // A bit for each axis that some tensor does not continue from the axis before. There may be
    // hundreds of parts, so this visits each only once.
    unsigned breaks = 0;
    const auto find_breaks = [&](const AnyView& view) {
      for (const int* axis = order.begin() + 1; axis != order.end(); ++axis) {
        const std::int64_t next = view.shape()[axis[-1]] * view.strides()[axis[-1]];
        breaks |= view.shape()[*axis] == 1 || view.strides()[*axis] == next ? 0 : 1U << *axis;
      }
    };
    find_breaks(whole_);
    for_each_part(find_breaks);
    const auto continues = [&](int faster, int slower) {
      return faster != source_axis_ && (breaks >> slower & 1U) == 0;
    };
    for (const MergedAxis& merged : MergedAxes(order, whole_.shape(), continues)) {
      joined_ = merged.slowest == source_axis_ ? rank_ : joined_;
      axes_[rank_++] = merged;
    }
  }

  /// Makes neighbouring elements of the fastest axis into one, of up to a chunk, where every tensor
  /// keeps them contiguous and aligned.
  void vectorise() {
    const std::int64_t size = whole_.element_size();
    std::int64_t width = kChunkBytes;
    const auto restrict_to = [&](const AnyView& view) {
      width = widest_vector(width, operand_of(view).address, size, extent(view, 0), rank_,
                            [&](int a) { return stride(view, a); });
    };
    restrict_to(whole_);
    for_each_part(restrict_to);
    axes_[0].extent /= width / size;
    element_size_ = width;
  }

  const AnyView& whole_;
  ViewList<Any> parts_;
  std::size_t first_;
  std::size_t end_;
  int source_axis_;  ///< The joined axis, as the caller numbers it.

  int rank_ = 0;
  MergedAxis axes_[kMaxRank];
  int joined_ = 0;  ///< The joined axis, as an index into `axes_`.
  std::int64_t element_size_ = whole_.element_size();
};

}  // namespace csl::detail

#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdlib>

#include "csl/engine/plan/geometry.hpp"
#include "csl/engine/plan/join_plan.hpp"
#include "csl/values/view_list.hpp"

namespace csl::detail {

/// Whether a part is better copied by itself, through the elementwise engine: when it is transposed
/// against the whole and wide enough for tiles, or when a walk's 32 bits cannot describe the two.
inline bool stands_alone(const AnyView& whole, const AnyView& part) {
  const std::int64_t stride_limit = (std::int64_t{1} << 31) / whole.element_size();
  if (whole.size() > kMaxWalkElements) {
    return true;
  }
  std::int64_t planes = 0;  // Of the part, along the whole's fastest axis.
  std::int64_t plane_stride = 0;
  bool transposed = false;
  for (const int axis : memory_order(whole.layout())) {
    const std::int64_t stride = std::abs(broadcast_stride(part.layout(), axis, part.rank()));
    if (greater(stride, std::abs(whole.strides()[axis])) >= stride_limit) {
      return true;
    }
    if (planes <= 1) {
      planes = part.shape()[axis];
      plane_stride = stride;
    } else {
      transposed = transposed || (stride != 0 && stride < plane_stride);
    }
  }
  return transposed && planes * part.element_size() >= kSectorBytes &&
         part.size() * part.element_size() >= tuning::kLonePartBytes;
}

/// Plans consecutive parts, not all empty, which together are `whole`.
template <class Any>
class JoinPlanner {
 public:
  JoinPlanner(const AnyView& whole, ViewList<Any> parts, std::size_t first, std::size_t end,
              int axis)
      : whole_(whole), parts_(parts), first_(first), end_(end), source_axis_(axis) {
    merge_axes();
    widen();
  }

  [[nodiscard]] int rank() const { return rank_; }

  /// The size of the elements that the kernel moves, which may each be several of the tensors'.
  [[nodiscard]] std::int64_t element_size() const { return element_size_; }

  template <Kernel Direction, class Table>
  void build(JoinPlan<Direction, Table>& plan) const {
    const Summary parts = fill_table(plan.table);
    std::int64_t widest_stride = parts.widest_stride;
    std::int64_t inner = 1;
    std::int64_t rows = 1;
    const std::int64_t count = whole_.size() * whole_.element_size() / element_size_;
    WalkChooser chooser(count, element_size_);
    for (int a = 0; a < rank_; ++a) {
      const std::int64_t extent = axes_[a].extent;
      const bool regrouped = Direction == Kernel::split && a > joined_;
      chooser.offer(extent, a == joined_ ? extent / plan.table.parts : extent,
                    regrouped ? rows * parts.width_alignment * inner * element_size_ : 0);
      inner *= a < joined_ ? extent : 1;
      rows *= a > joined_ ? extent : 1;
      plan.axes[a] = {divisor(extent), static_cast<std::int32_t>(stride(whole_, a))};
      widest_stride = greater(widest_stride, std::abs(stride(whole_, a)));
    }
    plan.whole = operand_of(whole_).address;
    plan.walk = chooser.walk(Direction == Kernel::concat ? plan.whole : 0, widest_stride);
    plan.rank = rank_;
    plan.joined_axis = joined_;
    plan.inner = divisor(inner);

    const std::int64_t period = plan.walk.words_per_step.value() * word_lanes(element_size_);
    const std::int64_t rows_per_period =
        plan.walk.axis > joined_ ? period / (inner * axes_[joined_].extent) : 1;
    plan.period = divisor(period);
    plan.period_per_position = divisor(rows_per_period * inner);
    plan.rows_per_period = static_cast<std::uint32_t>(rows_per_period);
  }

 private:
  struct Axis {
    int source;  ///< The fastest of the tensors' axes that were merged into this one.
    std::int64_t extent;
  };

  struct Summary {
    std::int64_t widest_stride = 0;
    std::int64_t width_alignment = kLineBytes;
  };

  static FastDivisor divisor(std::int64_t value) {
    return FastDivisor(static_cast<std::uint32_t>(value));
  }

  template <class Visit>
  void for_each_part(const Visit& visit) const {
    for (std::size_t i = first_; i < end_; ++i) {
      if (const AnyView part = parts_[i]; !part.empty()) {
        visit(part);
      }
    }
  }

  /// In bytes.
  [[nodiscard]] std::int64_t stride(const AnyView& view, int a) const {
    const bool widened = a == 0 && element_size_ != view.element_size();
    return widened ? element_size_ : operand_of(view).stride(axes_[a].source, view.rank());
  }

  /// A view's extent along a merged axis, before widening.
  [[nodiscard]] std::int64_t extent(const AnyView& view, int a) const {
    return a == joined_ ? view.shape()[source_axis_] * joined_scale_ : axes_[a].extent;
  }

  void merge_axes() {
    int order[kMaxRank];
    int count = 0;
    if (whole_.shape()[source_axis_] == 1) {
      order[count++] = source_axis_;
    }
    for (const int source : memory_order(whole_.layout())) {
      order[count++] = source;
    }
    unsigned breaks = 1;  // Bit i: order[i] does not continue order[i - 1].
    const auto find_breaks = [&](const AnyView& view) {
      for (int i = 1; i < count; ++i) {
        const int faster = order[i - 1];
        const bool continues =
            view.shape()[order[i]] == 1 ||
            view.strides()[order[i]] == view.shape()[faster] * view.strides()[faster];
        breaks |= faster == source_axis_ || !continues ? 1U << i : 0;
      }
    };
    find_breaks(whole_);
    for_each_part(find_breaks);
    for (int i = 0; i < count; ++i) {
      if ((breaks >> i & 1U) != 0) {
        axes_[rank_++] = {order[i], 1};
      }
      if (order[i] == source_axis_) {
        joined_ = rank_ - 1;
        joined_scale_ = axes_[joined_].extent;
      }
      axes_[rank_ - 1].extent *= whole_.shape()[order[i]];
    }
  }

  /// Joins neighbouring elements where every tensor keeps them together and aligned.
  void widen() {
    const std::int64_t size = whole_.element_size();
    std::int64_t width = kChunkBytes;
    const auto restrict_to = [&](const AnyView& view) {
      width = stride(view, 0) == size ? alignment_of(extent(view, 0) * size, width) : size;
      width = alignment_of(operand_of(view).address, width);
      for (int a = 1; a < rank_; ++a) {
        width = alignment_of(stride(view, a), width);
      }
    };
    restrict_to(whole_);
    for_each_part(restrict_to);
    axes_[0].extent /= width / size;
    element_size_ = width;
  }

  template <class Table>
  Summary fill_table(Table& table) const {
    Summary summary;
    table.parts = 0;
    table.record_words = Table::kStrides + rank_;
    std::uint32_t* record = table.words;
    std::int64_t start = 0;
    for_each_part([&](const AnyView& part) {
      // The address is that of position 0, so the kernel need not subtract the start.
      const std::uint64_t address = operand_of(part).address - start * stride(part, joined_);
      record[Table::kStart] = static_cast<std::uint32_t>(start);
      record[Table::kAddressLow] = static_cast<std::uint32_t>(address);
      record[Table::kAddressHigh] = static_cast<std::uint32_t>(address >> 32);
      for (int a = 0; a < rank_; ++a) {
        record[Table::kStrides + a] = static_cast<std::uint32_t>(stride(part, a));
        summary.widest_stride = greater(summary.widest_stride, std::abs(stride(part, a)));
      }
      start += extent(part, joined_) / (joined_ == 0 ? element_size_ / part.element_size() : 1);
      summary.width_alignment = alignment_of(start, summary.width_alignment);
      record += table.record_words;
      ++table.parts;
    });
    record[Table::kStart] = static_cast<std::uint32_t>(start);
    return summary;
  }

  const AnyView& whole_;
  ViewList<Any> parts_;
  std::size_t first_;
  std::size_t end_;
  int source_axis_;

  int rank_ = 0;
  Axis axes_[kMaxRank];
  int joined_ = 0;
  std::int64_t joined_scale_ = 1;  ///< Elements of faster axes merged into the joined one.
  std::int64_t element_size_ = whole_.element_size();
};

}  // namespace csl::detail

#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdlib>

#include "csl/engine/plan/geometry.hpp"
#include "csl/engine/plan/join_plan.hpp"
#include "csl/engine/plan/slab_plan.hpp"
#include "csl/values/view_list.hpp"

namespace csl::detail {

/// Whether a part is better copied by itself, through the elementwise engine: when it is transposed
/// against the whole and wide enough for tiles, or when a walk's 32 bits cannot describe the two.
inline bool stands_alone(const AnyView& whole, const AnyView& window, const AnyView& part) {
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
  const std::int64_t bytes = part.size() * part.element_size();
  if (transposed) {
    return planes * part.element_size() >= kSectorBytes && bytes >= tuning::kLoneTransposedBytes;
  }
  if (bytes < tuning::kLoneMisalignedBytes || part.element_size() >= 4) {
    return false;
  }
  const Geometry<2> copy({operand_of(window), operand_of(part)});
  return copy.is_dense(0) && copy.is_dense(1) &&
         copy.axes[0].extent * part.element_size() >= tuning::kLongRowBytes &&
         lesser(copy.run_alignment(0, 4), copy.run_alignment(1, 4)) < 4;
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
    plan.walk = chooser.walk(Direction == Kernel::concat ? plan.whole : 0, widest_stride,
                             plan.table.parts > kFewParts ? 2 : 1);
    plan.rank = rank_;
    plan.joined_axis = joined_;
    plan.inner = divisor(inner);

    const std::int64_t period = plan.walk.words_per_step.value() * word_lanes(element_size_);
    const std::int64_t rows_per_period =
        plan.walk.axis > joined_ ? period / (inner * axes_[joined_].extent) : 1;
    plan.period = divisor(period);
    plan.period_per_position = divisor(rows_per_period * inner);
    plan.rows_per_period = u32(rows_per_period);
  }

  /// The rows in a slab, or 0 if the parts are better walked or do not suit slabs.
  [[nodiscard]] std::int64_t slab_rows() const {
    const std::int64_t row_bytes = axes_[0].extent * element_size_;
    const bool walks_well = element_size_ >= 4 && !has_many_narrow_parts();
    if (rank_ != 2 || joined_ != 0 || walks_well || element_size_ == kChunkBytes) {
      return 0;
    }
    bool contiguous = true;
    std::int64_t alignment = kSectorBytes;
    const auto examine = [&](const AnyView& view) {
      const std::int64_t width_bytes = view.size() / axes_[1].extent * view.element_size();
      contiguous = contiguous && operand_of(view).address % kChunkBytes == 0 &&
                   (width_bytes == element_size_ || stride(view, 0) == element_size_) &&
                   stride(view, 1) == width_bytes;
      alignment = alignment_of(width_bytes, alignment);
    };
    examine(whole_);
    for_each_part(examine);
    if (!contiguous) {
      return 0;
    }
    // With few parts a thread should have one chunk of a slab. With many, even that is secondary.
    const std::int64_t most =
        has_many_narrow_parts() ? kMaxSharedBytes : tuning::kMaxBlockThreads * kChunkBytes;
    for (const std::int64_t piece : {kSectorBytes, kChunkBytes}) {
      const std::int64_t least = ceil_div(piece, alignment);
      const std::int64_t rows = greater(least, tuning::kSlabBytes / row_bytes / least * least);
      if (rows * row_bytes <= most) {
        return rows;
      }
    }
    return 0;
  }

  template <bool Splits, class Table>
  void build(SlabPlan<Splits, Table>& plan, std::int64_t slab_rows) const {
    constexpr int kSwizzlePeriod = 8 * kLineBytes;
    fill_table(plan.table);
    const std::int64_t slab_bytes = slab_rows * axes_[0].extent * element_size_;
    const std::int64_t wanted = has_many_narrow_parts()
                                    ? tuning::kManyPartsBlockBytes / slab_bytes
                                    : tuning::kSlabsPerBlock + (element_size_ == 1 ? 1 : 0);
    const std::int64_t most =
        clamped<std::int64_t>(wanted, 1, kMaxSharedBytes / round_up(slab_bytes, kSwizzlePeriod));
    plan.threads =
        u32(round_up(ceil_div(slab_bytes / kChunkBytes,
                              ceil_div(slab_bytes / kChunkBytes, tuning::kMaxBlockThreads)),
                     kWarpThreads));
    plan.whole = operand_of(whole_).address;
    plan.rows = u32(axes_[1].extent);
    plan.row_length = SmallDivisor(u32(axes_[0].extent));
    plan.slab_rows = SmallDivisor(u32(slab_rows));
    plan.slab_chunks = u32(slab_bytes / kChunkBytes);
    plan.slab_pitch = u32(round_up(slab_bytes, kSwizzlePeriod));
    plan.slabs_per_block =
        u32(clamped<std::int64_t>(axes_[1].extent / slab_rows / tuning::kWantedBlocks, 1, most));
  }

 private:
  /// The threads of a warp search a longer table in too many places at once.
  static constexpr int kFewParts = 16;

  struct Axis {
    int source;  ///< The fastest of the tensors' axes that were merged into this one.
    std::int64_t extent;
  };

  struct Summary {
    std::int64_t widest_stride = 0;
    std::int64_t width_alignment = kLineBytes;
  };

  [[nodiscard]] bool has_many_narrow_parts() const {
    const auto parts = static_cast<std::int64_t>(end_ - first_);
    return parts > kFewParts / 2 &&
           axes_[0].extent * element_size_ < parts * tuning::kNarrowPartBytes;
  }

  static FastDivisor divisor(std::int64_t value) { return FastDivisor(u32(value)); }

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
    // Any stride serves for an extent of 1; this one lets the kernel take that part as dense.
    const bool dense = a == 0 && (element_size_ != view.element_size() || extent(view, 0) == 1);
    return dense ? element_size_ : operand_of(view).stride(axes_[a].source, view.rank());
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
    table.record_size = PartRecord::kStrides + rank_;
    std::uint32_t* record = table.words;
    std::int64_t start = 0;
    for_each_part([&](const AnyView& part) {
      const std::uint64_t address = operand_of(part).address - start * stride(part, joined_);
      record[PartRecord::kStart] = u32(start);
      record[PartRecord::kAddressLow] = u32(address);
      record[PartRecord::kAddressHigh] = u32(address >> 32);
      for (int a = 0; a < rank_; ++a) {
        record[PartRecord::kStrides + a] = u32(stride(part, a));
        summary.widest_stride = greater(summary.widest_stride, std::abs(stride(part, a)));
      }
      start += extent(part, joined_) / (joined_ == 0 ? element_size_ / part.element_size() : 1);
      summary.width_alignment = alignment_of(start, summary.width_alignment);
      record += table.record_size;
      ++table.parts;
    });
    record[PartRecord::kStart] = u32(start);
    table.even_width = FastDivisor(table.record(0).width());
    table.is_even = true;
    for (std::uint32_t p = 0; p <= table.parts; ++p) {
      table.is_even &= table.record(p * table.record_size).start() == p * table.even_width.value();
    }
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

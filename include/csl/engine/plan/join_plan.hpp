#pragma once

// The plan of concat and split: one *whole* tensor, which is *parts* joined along an axis.

#include <cstdint>
#include <string>

#include "csl/engine/plan/operand.hpp"
#include "csl/engine/plan/walk.hpp"
#include "csl/runtime/dry_run.hpp"
#include "csl/values/dims.hpp"

namespace csl::detail {

/// The parts travel in the kernel's parameters, so that a captured graph owns them.
template <int Words>
struct PartTable {
  static constexpr int kWords = Words;

  /// A part's record is these fields, then a stride per axis.
  enum Field : std::uint8_t { kStart, kAddressLow, kAddressHigh, kStrides };

  std::uint32_t parts;
  std::uint32_t record_words;
  std::uint32_t words[Words];  ///< The records, then the start that one more part would have.

  static constexpr std::uint32_t capacity(int rank) { return (Words - 1) / (kStrides + rank); }

  /// The record of the part that holds `position` on the joined axis.
  [[nodiscard]] CSL_INLINE const std::uint32_t* find(std::uint32_t position) const {
    std::uint32_t first = 0;
    CSL_NO_UNROLL
    for (std::uint32_t candidates = parts; candidates > 1; candidates -= candidates / 2) {
      const std::uint32_t middle = first + candidates / 2 * record_words;
      first = words[middle + kStart] <= position ? middle : first;
    }
    return words + first;
  }
};

template <Kernel Direction, class Table>
struct JoinPlan {
  static constexpr Kernel kKernel = Direction;
  static constexpr bool kHasConstant = false;

  struct Axis {
    FastDivisor extent;
    std::int32_t whole_stride;
  };

  Walk walk;
  std::uintptr_t whole;
  int rank;
  int joined_axis;
  FastDivisor inner;  ///< Elements in one index of the joined axis.

  /// For split; see element_at().
  FastDivisor period;
  FastDivisor period_per_position;
  std::uint32_t rows_per_period;

  Axis axes[kMaxRank];
  Table table;

  /// The element of the whole that comes `index`-th in the order of writing. A split goes through
  /// the rows of one step part by part, so that each output is written in whole sectors.
  [[nodiscard]] CSL_INLINE std::uint32_t element_at(std::uint32_t index) const {
    if (Direction == Kernel::concat || rows_per_period == 1) {
      return index;
    }
    const std::uint32_t in_period = index % period;
    const std::uint32_t* const part = table.find(in_period / period_per_position);
    const std::uint32_t start = part[Table::kStart] * inner.value();
    const std::uint32_t width = part[table.record_words + Table::kStart] * inner.value() - start;
    const std::uint32_t in_part = in_period - start * rows_per_period;
    const std::uint32_t row_length = axes[joined_axis].extent.value() * inner.value();
    return index - in_period + start + in_part + in_part / width * (row_length - width);
  }

  [[nodiscard]] CSL_INLINE Cursor locate(std::uint32_t element) const {
    const std::uint32_t* const part = table.find(element / inner % axes[joined_axis].extent);
    const auto part_stride = [&](int a) { return static_cast<std::int32_t>(part[Table::kStrides + a]); };
    std::uint64_t in_whole = whole;
    std::uint64_t in_part = std::uint64_t{part[Table::kAddressHigh]} << 32 | part[Table::kAddressLow];
    std::uint32_t walked = 0;
    CSL_NO_UNROLL
    for (int a = 0; a < rank; ++a) {
      const auto index = static_cast<std::int32_t>(element % axes[a].extent);
      element = element / axes[a].extent;
      in_whole += std::int64_t{index} * axes[a].whole_stride;
      in_part += std::int64_t{index} * part_stride(a);
      walked = a == walk.axis ? index : walked;
    }
    const std::uint32_t end = walk.axis == joined_axis ? part[table.record_words + Table::kStart]
                                                       : axes[walk.axis].extent.value();
    const auto whole_step = static_cast<std::int32_t>(axes[walk.axis].whole_stride * walk.step.value());
    const auto part_step = static_cast<std::int32_t>(part_stride(walk.axis) * walk.step.value());
    if constexpr (Direction == Kernel::concat) {
      return {pointer_to(in_part), pointer_to(in_whole), part_step, whole_step, end - 1 - walked};
    } else {
      return {pointer_to(in_whole), pointer_to(in_part), whole_step, part_step, end - 1 - walked};
    }
  }

  [[nodiscard]] std::string describe() const {
    return text(table.parts, " parts over ", rank, " axes; ", walk);
  }
};

}  // namespace csl::detail

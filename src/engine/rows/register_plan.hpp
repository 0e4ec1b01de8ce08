#pragma once

// The plan for the commonest rows, which are contiguous and aligned. They need no shared tile: a
// thread group keeps each row in its registers from the load to the store (register_kernel.cuh).
// The threads take the packs of the row in turn, and a long row is split over the blocks of a
// cluster.

#include <cstdint>
#include <optional>
#include <string>

#include "csl/engine/core/tuning.hpp"
#include "engine/rows/row_work.hpp"

namespace csl::detail {

/// The most packs that one thread keeps in registers.
inline constexpr int kRegisterPacks = 4;

struct RegisterRowPlan {
  static constexpr Kernel kKernel = Kernel::register_rows;

  /// Where the rows of one operand lie. Row number `near + near_rows * far` starts at `address +
  /// near * near_stride + far * far_stride`. Strides are in bytes.
  struct Rows {
    std::uintptr_t address;
    std::int64_t near_stride;
    std::int64_t far_stride;
    std::int64_t plane_stride;
  };

  ThreadGroupShape group;
  FastDivisor splits;     ///< The blocks that share a row.
  FastDivisor near_rows;  ///< The extent of the faster kept axis.
  std::uint32_t rows;     ///< In the whole call.
  std::uint32_t packs;    ///< In a row.

  /// Whether a row is one or more planes of `plane_length` elements, each with a single weight and
  /// a single bias, as in group_norm. Otherwise the weights and biases are read in packs.
  bool has_planes;
  FastDivisor plane_length;

  std::uint32_t blocks;
  std::uint32_t shared_bytes;
  Rows operands[kRowOperands];

  [[nodiscard, gnu::cold]] std::string describe() const;
};

/// Empty if the rows cannot be kept in registers, or are better left to the kernels that use tiles.
std::optional<RegisterRowPlan> plan_register_rows(const RowWork& work, const DeviceLimits& limits);

}  // namespace csl::detail

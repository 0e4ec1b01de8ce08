#pragma once

// The commonest rows, which are contiguous and aligned, need no image: a team holds each in its
// registers, from the load to the store.

#include <cstdint>
#include <optional>
#include <string>

#include "csl/engine/core/tuning.hpp"
#include "engine/rows/row_work.hpp"

namespace csl::detail {

/// The most for a thread.
inline constexpr int kRegisterPacks = 4;

struct RegisterRowPlan {
  static constexpr Kernel kKernel = Kernel::register_rows;

  /// Row number = near + near_rows * far.
  struct Rows {
    std::uintptr_t address;
    std::int64_t near_stride;
    std::int64_t far_stride;
    std::int64_t plane_stride;
  };

  ThreadGroupShape team;
  FastDivisor parts;
  FastDivisor near_rows;
  std::uint32_t rows;
  std::uint32_t packs;  ///< In a row.

  /// A row may be several planes, as in group_norm, each with one weight and one bias.
  bool has_planes;
  FastDivisor plane_length;

  std::uint32_t blocks;
  std::uint32_t shared_bytes;
  Rows operands[kRowOperands];

  [[nodiscard, gnu::cold]] std::string describe() const;
};

/// Empty if the rows do not suit.
std::optional<RegisterRowPlan> plan_register_rows(const RowWork& work, const DeviceLimits& limits);

}  // namespace csl::detail

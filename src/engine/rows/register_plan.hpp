#pragma once

// The commonest rows, which are contiguous and aligned, need no image: a team holds each in its
// registers, from the load to the store.

#include <cstdint>
#include <optional>
#include <string>

#include "engine/rows/row_work.hpp"
#include "engine/tile/tuning.hpp"

namespace csl::detail {

/// The most for a thread.
inline constexpr int kHeldPacks = 4;

struct HeldRowPlan {
  static constexpr Kernel kKernel = Kernel::held_rows;

  /// Row number = near + near_rows * far.
  struct Rows {
    std::uintptr_t address;
    std::int64_t near_stride;
    std::int64_t far_stride;
    std::int64_t plane_stride;
  };

  TeamShape team;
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
std::optional<HeldRowPlan> plan_held_rows(const RowWork& work, const DeviceLimits& limits);

}  // namespace csl::detail

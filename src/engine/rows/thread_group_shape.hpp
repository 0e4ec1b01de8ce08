#pragma once

#include <algorithm>
#include <cstdint>

#include "csl/device/integer.hpp"
#include "csl/engine/core/tuning.hpp"

namespace csl::detail {

inline constexpr int kMaxRowThreads = 512;

template <class T>
inline constexpr int kRowRegisters = sizeof(T) == 8 ? 128 : 64;

/// The threads that share each of a block's rows: `groups` of `lanes()` in each of `cluster`
/// blocks. Thread number = lane + lanes * (row + rows * group).
struct ThreadGroupShape {
  std::uint32_t lane_bits;  ///< There are 2^this lanes, up to a warp.
  FastDivisor rows;
  std::uint32_t groups;
  std::uint32_t cluster;
  std::uint32_t threads;

  /// How many neighbouring lanes share the work of merging the states of groups, and of blocks.
  std::uint32_t lanes_for_groups;
  std::uint32_t lanes_for_blocks;

  std::uint32_t states_begin;  ///< In shared memory: a barrier, the blocks' states, the groups'.

  ThreadGroupShape() = default;

  ThreadGroupShape(std::int64_t lanes, std::int64_t row_count, std::int64_t group_count,
                   std::int64_t blocks)
      : lane_bits(__builtin_ctzll(lanes)),
        rows(u32(row_count)),
        groups(u32(group_count)),
        cluster(u32(blocks)),
        threads(u32(round_up(lanes * row_count * group_count, kWarpThreads))),
        lanes_for_groups(lanes_for(group_count, lanes)),
        lanes_for_blocks(lanes_for(blocks, lanes)),
        states_begin(0) {}

  [[nodiscard]] CSL_INLINE std::uint32_t lanes() const { return 1U << lane_bits; }
  [[nodiscard]] CSL_INLINE std::uint32_t members() const { return groups << lane_bits; }

  /// The shared memory that a block needs, up to the end of the states that its teams exchange.
  [[nodiscard]] std::uint32_t shared_bytes(std::int64_t state_bytes) const {
    const std::int64_t states =
        ((groups > 1 ? groups : 0) + (cluster > 1 ? cluster : 0)) * rows.value();
    return u32(round_up(states_begin + kChunkBytes + states * state_bytes, kChunkBytes));
  }

 private:
  static std::uint32_t lanes_for(std::int64_t states, std::int64_t lanes) {
    return u32(states <= tuning::kSerialStates ? 1 : std::min(lanes, power_of_two_from(states)));
  }
};

}  // namespace csl::detail

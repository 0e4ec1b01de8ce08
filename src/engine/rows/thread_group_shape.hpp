#pragma once

#include <algorithm>
#include <cstdint>

#include "csl/device/integer.hpp"
#include "csl/engine/core/tuning.hpp"

namespace csl::detail {

/// The most threads in a block of a row kernel.
inline constexpr int kMaxRowThreads = tuning::kMaxBlockThreads;

/// The registers that a thread of a row kernel may use, for elements of type `T`.
template <class T>
inline constexpr int kRowRegisters = sizeof(T) == 8 ? 128 : 64;

/// How a block's threads form thread groups, one for each of its `rows`. A group has `subwarps`
/// subwarps in each of `cluster` blocks. A subwarp is the part of a group inside one warp, and
/// neighbouring subwarps belong to different rows if there are several:
///
///     thread = rank in subwarp + subwarp_threads() * (row + rows * subwarp)
struct ThreadGroupShape {
  std::uint32_t subwarp_bits;  ///< A subwarp has 2^subwarp_bits threads, at most a warp.
  FastDivisor rows;
  std::uint32_t subwarps;
  std::uint32_t cluster;
  /// The block's threads, rounded up to whole warps. The extra ones have a `subwarp` of at least
  /// `subwarps`.
  std::uint32_t threads;

  /// How many neighbouring threads share the work of combining the subwarps' states, and the
  /// blocks' states.
  std::uint32_t threads_for_subwarps;
  std::uint32_t threads_for_blocks;

  /// The offset in shared memory of an mbarrier, which is followed by the blocks' states and then
  /// the subwarps' states.
  std::uint32_t states_begin;

  ThreadGroupShape() = default;

  ThreadGroupShape(std::int64_t subwarp_size, std::int64_t row_count, std::int64_t subwarp_count,
                   std::int64_t blocks)
      : subwarp_bits(__builtin_ctzll(subwarp_size)),
        rows(u32(row_count)),
        subwarps(u32(subwarp_count)),
        cluster(u32(blocks)),
        threads(u32(round_up(subwarp_size * row_count * subwarp_count, kWarpThreads))),
        threads_for_subwarps(threads_for(subwarp_count, subwarp_size)),
        threads_for_blocks(threads_for(blocks, subwarp_size)),
        states_begin(0) {}

  [[nodiscard]] CSL_INLINE std::uint32_t subwarp_threads() const { return 1U << subwarp_bits; }
  /// A group's threads in one block.
  [[nodiscard]] CSL_INLINE std::uint32_t group_threads() const { return subwarps << subwarp_bits; }

  /// The shared memory that a block needs, up to the end of the states that its groups exchange.
  [[nodiscard]] std::uint32_t shared_bytes(std::int64_t state_bytes) const {
    const std::int64_t states =
        ((subwarps > 1 ? subwarps : 0) + (cluster > 1 ? cluster : 0)) * rows.value();
    return u32(round_up(states_begin + kChunkBytes + states * state_bytes, kChunkBytes));
  }

 private:
  static std::uint32_t threads_for(std::int64_t states, std::int64_t subwarp_size) {
    return u32(states <= tuning::kSerialStates ? 1
                                               : std::min(subwarp_size, power_of_two_from(states)));
  }
};

}  // namespace csl::detail

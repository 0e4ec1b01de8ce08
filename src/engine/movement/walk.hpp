#pragma once

// The scheme behind concat, split and pad, where finding an element's source takes a search or a
// case analysis. A thread finds one word of the output, then *walks* along an axis by constant
// steps, so the finding is paid once for many words. Words are small, which keeps a warp's accesses
// to narrow parts close together.

#include <cstdint>
#include <string>

#include "csl/device/integer.hpp"
#include "csl/engine/core/tuning.hpp"
#include "csl/values/error.hpp"

namespace csl::detail {

/// Elements below 4 bytes are stored a word at a time.
constexpr int word_lanes(std::int64_t element_size) {
  return element_size < 4 ? static_cast<int>(4 / element_size) : 1;
}

/// The most elements that one walk kernel can count.
inline constexpr std::int64_t kMaxWalkElements = std::int64_t{1} << 29;

/// One element's way from source to target, and how that changes along the walk's axis.
struct Cursor {
  std::uint64_t source;  ///< An address, or 0 for the plan's constant.
  std::uint64_t target;
  std::int32_t source_step;
  std::int32_t target_step;
  std::uint32_t run;  ///< The steps hold for this many more indices of the axis.
};

struct Walk {
  std::int32_t count;
  std::int32_t peel;  ///< Elements between the start of the output's first line and the output.
  std::uint32_t threads;
  std::uint32_t steps;
  int axis;
  FastDivisor step;  ///< In indices of the axis.
  FastDivisor words_per_step;

  friend std::string to_string(const Walk& walk) {
    return text("a thread takes ", walk.steps, " words, ", walk.words_per_step.value(), " apart");
  }
};

/// Is offered each axis, fastest first, and keeps the one that allows the longest walks.
class WalkChooser {
 public:
  WalkChooser(std::int64_t count, std::int64_t element_size)
      : count_(count), element_size_(element_size), lanes_(word_lanes(element_size)) {}

  /// Steps along this axis stay constant for about `run` indices, and no stride along it is larger
  /// than `widest_stride`. An index writes pieces that are multiples of `piece_bytes`; 0 stands for
  /// one piece.
  void offer(std::int64_t extent, std::int64_t run, std::int64_t widest_stride,
             std::int64_t piece_bytes = 0) {
    const std::int64_t index_bytes = faster_ * element_size_;
    const std::int64_t boundary =
        4 * index_bytes < tuning::kLongRowBytes ? kLineBytes : kSectorBytes;
    const std::int64_t step =
        round_up(ceil_div(kWarpThreads * lanes_, faster_),
                 boundary / alignment_of(piece_bytes != 0 ? piece_bytes : index_bytes, boundary));
    const bool steps_fit = widest_stride < (std::int64_t{1} << 31) / step;
    const std::int64_t steps = steps_fit ? run / step : 0;
    // Only on the slowest axis does no walk start just before the end of a run.
    const std::int64_t score = steps * (faster_ * run == count_ ? 8 : 1);
    if (axes_ == 0 || score > score_) {
      score_ = score;
      axis_ = axes_;
      step_ = step;
      period_ = step * faster_;
      longest_ = greater<std::int64_t>(steps, 1);
    }
    faster_ *= extent;
    ++axes_;
  }

  [[nodiscard]] int axis() const { return axis_; }
  [[nodiscard]] std::int64_t period() const { return period_; }

  /// The output begins `peel` elements into the first step, and the last step may have to reach
  /// `overhang` elements past it. `effort` lengthens walks whose words are harder to find.
  [[nodiscard]] Walk walk(const DeviceLimits& limits, std::int64_t peel, std::int64_t overhang = 0,
                          std::int64_t effort = 1) const {
    const std::int64_t most = lesser(longest_, effort * tuning::kWalkBytes / element_size_);
    const std::int64_t steps = clamped<std::int64_t>(
        count_ / lanes_ / (limits.sm_count * tuning::kWalkThreadsPerSm), 1, most);
    const std::int64_t words_per_step = period_ / lanes_;
    return {static_cast<std::int32_t>(count_),
            static_cast<std::int32_t>(peel),
            u32(ceil_div(count_ + peel + overhang, period_ * steps) * words_per_step),
            u32(steps),
            axis_,
            FastDivisor(u32(step_)),
            FastDivisor(u32(words_per_step))};
  }

 private:
  std::int64_t count_;
  std::int64_t element_size_;
  std::int64_t lanes_;
  std::int64_t faster_ = 1;
  int axes_ = 0;

  std::int64_t score_ = 0;
  int axis_ = 0;
  std::int64_t step_ = 1;
  std::int64_t period_ = 1;  ///< The elements in a step, which neighbouring threads share.
  std::int64_t longest_ = 1;
};

}  // namespace csl::detail

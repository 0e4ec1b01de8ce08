#pragma once

// The scheme behind concat, split and pad, where finding an element's source takes a search or a
// case analysis. A thread finds one word of the output, then walks along an axis by constant steps,
// so the finding is paid once for many words. Words are small, which keeps a warp's accesses to
// narrow parts close together.

#include <cstdint>
#include <string>

#include "csl/device/integer.hpp"
#include "csl/engine/plan/tuning.hpp"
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
  const char* source;  ///< Null for the plan's constant.
  char* target;
  std::int32_t source_step;
  std::int32_t target_step;
  std::uint32_t run;  ///< The steps hold for this many more indices of the axis.
};

struct Walk {
  std::int32_t count;
  std::int32_t lead;  ///< Elements between the start of the output's first line and the output.
  std::uint32_t threads;
  std::uint32_t steps;
  int axis;
  FastDivisor step;  ///< In indices of the axis.
  FastDivisor words_per_step;

  friend std::string to_string(const Walk& walk) {
    return text("a thread takes ", walk.steps, " steps of ", walk.words_per_step.value(), " words");
  }
};

/// Is offered each axis, fastest first, and keeps the one that allows the longest walks.
class WalkChooser {
 public:
  WalkChooser(std::int64_t count, std::int64_t element_size)
      : count_(count), element_size_(element_size), lanes_(word_lanes(element_size)) {}

  /// Steps along this axis stay constant for about `run` indices. Words stay aligned if a step times
  /// `unit_bytes` is a multiple of a sector; 0 stands for the size of one index.
  void offer(std::int64_t extent, std::int64_t run, std::int64_t unit_bytes = 0) {
    const std::int64_t index_bytes = faster_ * element_size_;
    unit_bytes = unit_bytes == 0 ? index_bytes : unit_bytes;
    const std::int64_t boundary = index_bytes < tuning::kLongRowBytes / 4 ? kLineBytes : kSectorBytes;
    const std::int64_t step = round_up(ceil_div<std::int64_t>(kWarpThreads * lanes_, faster_),
                                       boundary / alignment_of(unit_bytes, boundary));
    const bool slowest = faster_ * extent == count_;
    // Only on the slowest axis does no walk start just before the end of a run.
    const std::int64_t score = run / step * (slowest && run == extent ? 8 : 1);
    if (axes_ == 0 || score > score_) {
      score_ = score;
      axis_ = axes_;
      step_ = step;
      period_ = step * faster_;
      longest_ = greater<std::int64_t>(run / step, 1);
    }
    faster_ *= extent;
    ++axes_;
  }

  /// `output` is the address to align words to, and no stride is larger than `widest_stride`.
  [[nodiscard]] Walk walk(std::uintptr_t output, std::int64_t widest_stride) const {
    const std::int64_t word_bytes = lanes_ * element_size_;
    const std::int64_t most = lesser(longest_, greater<std::int64_t>(tuning::kWalkBytes / word_bytes, tuning::kMinWalkSteps));
    const bool steps_fit = widest_stride < (std::int64_t{1} << 31) / step_;
    const std::int64_t steps = clamped<std::int64_t>(count_ / lanes_ / tuning::kWantedWalkThreads,
                                                     1, steps_fit ? most : 1);
    const auto lead = static_cast<std::int64_t>(output % kLineBytes) / element_size_;
    const std::int64_t words_per_step = period_ / lanes_;
    return {static_cast<std::int32_t>(count_),
            static_cast<std::int32_t>(lead),
            static_cast<std::uint32_t>(ceil_div(count_ + lead, period_ * steps) * words_per_step),
            static_cast<std::uint32_t>(steps),
            axis_,
            FastDivisor(static_cast<std::uint32_t>(step_)),
            FastDivisor(static_cast<std::uint32_t>(words_per_step))};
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
  std::int64_t period_ = 1;
  std::int64_t longest_ = 1;
};

}  // namespace csl::detail

#pragma once

// The walk is the default scheme of concat, split and pad. In those ops, finding an element's
// source takes a search or a case analysis, which costs more than the copy. So a thread locates one
// *word* of the output, and then *walks* along an axis by constant address steps, which pays for
// locating once for many words. It locates again only where the steps change, such as at the end of
// a part.
//
// The planner first vectorises the elements, to as much as 16 bytes. A word is one such element, or
// 4 bytes of them if they are smaller than that. A thread takes no more than a word from one place,
// so that a warp's accesses to narrow parts stay close together.
//
// Elements are numbered in the memory order of the output, or for split of the input. One *step* of
// a walk advances by a few indices of the axis. Neighbouring threads take the neighbouring words of
// a step, and each takes the same word of several consecutive steps. With 4 words in a step and 2
// steps in a walk:
//
//     step      0        1        2        3
//     thread    0 1 2 3  0 1 2 3  4 5 6 7  4 5 6 7

#include <cstdint>
#include <string>

#include "csl/device/integer.hpp"
#include "csl/engine/core/tuning.hpp"
#include "csl/values/error.hpp"

namespace csl::detail {

/// The number of elements in a word. Elements of less than 4 bytes are stored 4 bytes at a time.
constexpr int word_lanes(std::int64_t element_size) {
  return element_size < 4 ? static_cast<int>(4 / element_size) : 1;
}

/// The most elements that one walk kernel can count.
inline constexpr std::int64_t kMaxWalkElements = std::int64_t{1} << 29;

/// Where one element is read and written, and how those addresses change along the walk's axis.
struct Cursor {
  std::uint64_t source;  ///< An address, or 0 if the plan's constant is to be written.
  std::uint64_t target;
  std::int32_t source_step;  ///< The bytes that one step of the walk adds to `source`.
  std::int32_t target_step;
  std::uint32_t indices_left;  ///< The steps stay valid for this many more indices of the axis.
};

/// How the elements of one launch are shared among threads.
struct Walk {
  std::int32_t count;  ///< The number of elements.
  /// The elements between the start of the output's first cache line and the output. Steps are
  /// counted from the start of that line. It is 0 for split.
  std::int32_t misalignment;
  std::uint32_t threads;       ///< In the whole grid.
  std::uint32_t steps;         ///< The number of steps, and so of words, that each thread takes.
  int axis;                    ///< The axis that threads walk along.
  FastDivisor step;            ///< The length of a step, in indices of the axis.
  FastDivisor words_per_step;  ///< Also the number of threads that share a step.

  friend std::string to_string(const Walk& walk) {
    return text("a thread takes ", walk.steps, " words, ", walk.words_per_step.value(), " apart");
  }
};

/// Chooses the axis to walk along. The planner offers it every axis, fastest first, and it keeps
/// the one that allows the longest walks.
class WalkChooser {
 public:
  WalkChooser(std::int64_t count, std::int64_t element_size)
      : count_(count), element_size_(element_size), lanes_(word_lanes(element_size)) {}

  /// Considers the next axis. Address steps along it stay constant for about `run` indices, and no
  /// tensor's stride along it is larger than `widest_stride` bytes. If one index of the axis writes
  /// to several outputs, each gets a multiple of `piece_bytes`. That is 0 if an index writes one
  /// piece.
  void offer(std::int64_t extent, std::int64_t run, std::int64_t widest_stride,
             std::int64_t piece_bytes = 0) {
    // A step has a word for each thread of a warp, at least, and writes a multiple of a cache line.
    // If one index is already long, a multiple of a sector is enough.
    const std::int64_t index_bytes = axis_elements_ * element_size_;
    const std::int64_t write_unit =
        index_bytes < tuning::kLongIndexBytes ? kLineBytes : kSectorBytes;
    const std::int64_t step = round_up(
        ceil_div(kWarpThreads * lanes_, axis_elements_),
        write_unit / alignment_of(piece_bytes != 0 ? piece_bytes : index_bytes, write_unit));
    const bool steps_fit = widest_stride < (std::int64_t{1} << 31) / step;
    const std::int64_t steps = steps_fit ? run / step : 0;
    // A run that spans the whole slowest axis is preferred. In any other, some walks start just
    // before the run's end, and soon have to locate again.
    const std::int64_t score =
        steps * (axis_elements_ * run == count_ ? tuning::kUnbrokenWalkWeight : 1);
    if (axes_ == 0 || score > score_) {
      score_ = score;
      axis_ = axes_;
      step_ = step;
      period_ = step * axis_elements_;
      most_steps_ = greater<std::int64_t>(steps, 1);
    }
    axis_elements_ *= extent;
    ++axes_;
  }

  [[nodiscard]] int axis() const { return axis_; }
  [[nodiscard]] std::int64_t period() const { return period_; }

  /// Plans the walk along the chosen axis. The output begins `misalignment` elements into the first
  /// step, and the last step may have to reach `overhang` elements past the output's end.
  /// `length_factor` lengthens walks whose words take more work to locate. Walks are shortened if
  /// there would be too few threads to occupy the SMs.
  [[nodiscard]] Walk walk(const DeviceLimits& limits, std::int64_t misalignment,
                          std::int64_t overhang = 0, std::int64_t length_factor = 1) const {
    const std::int64_t most =
        lesser(most_steps_, length_factor * tuning::kWalkBytes / element_size_);
    const std::int64_t steps = clamped<std::int64_t>(
        count_ / lanes_ / (limits.sm_count * tuning::kWalkThreadsPerSm), 1, most);
    const std::int64_t words_per_step = period_ / lanes_;
    return {static_cast<std::int32_t>(count_),
            static_cast<std::int32_t>(misalignment),
            u32(ceil_div(count_ + misalignment + overhang, period_ * steps) * words_per_step),
            u32(steps),
            axis_,
            FastDivisor(u32(step_)),
            FastDivisor(u32(words_per_step))};
  }

 private:
  std::int64_t count_;
  std::int64_t element_size_;
  std::int64_t lanes_;
  std::int64_t axis_elements_ = 1;  ///< The elements in one index of the next axis to be offered.
  int axes_ = 0;                    ///< How many axes have been offered.

  // The best axis so far.
  std::int64_t score_ = 0;
  int axis_ = 0;
  std::int64_t step_ = 1;        ///< The indices of the axis in a step.
  std::int64_t period_ = 1;      ///< The elements in a step, which neighbouring threads share.
  std::int64_t most_steps_ = 1;  ///< The steps that fit in one run.
};

}  // namespace csl::detail

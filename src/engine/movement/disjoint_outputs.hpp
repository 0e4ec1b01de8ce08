#pragma once

// Checks that the outputs of a split do not overlap each other. There may be thousands, so testing
// every pair is the last resort. Sorting by address leaves only groups whose byte ranges intersect.
// The views in such a group are usually interleaved slices of one tensor, and their ranges come
// apart when addresses are taken modulo that tensor's outer stride. That is repeated with ever
// smaller strides, and only a group that still does not come apart is tested pair by pair.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <vector>

#include "csl/engine/core/geometry.hpp"
#include "csl/engine/core/validate.hpp"
#include "csl/values/view_list.hpp"

namespace csl::detail {

class DisjointOutputs {
 public:
  DisjointOutputs(const char* op, ViewList<AnySpan> outputs) : op_(op), outputs_(outputs) {}

  /// Throws if two outputs overlap, or if one is not writable. It allocates host memory only for
  /// more than kMaxOnStack outputs.
  void require() const {
    std::array<Footprint, kMaxOnStack> on_stack;
    std::vector<Footprint> on_heap(outputs_.size() > kMaxOnStack ? outputs_.size() : 0);
    Footprint* const first = on_heap.empty() ? on_stack.data() : on_heap.data();
    Footprint* end = first;
    for (std::size_t i = 0; i < outputs_.size(); ++i) {
      if (const AnySpan output = outputs_[i]; !output.empty()) {
        require_writable(op_, name(i), operand_of(output));
        *end++ = {operand_of(output).bytes(), i};
      }
    }
    separate(first, end, INT64_MAX);
  }

 private:
  static constexpr std::size_t kMaxOnStack = 256;

  /// A range that holds all the addresses of one output or, after fold(), all their remainders.
  struct Footprint {
    ByteRange bytes;
    std::size_t index;  ///< The output's place in the list.
  };

  static Argument name(std::size_t index) { return {"output", static_cast<std::int64_t>(index)}; }

  /// Sorts the footprints, and examines each group of intersecting ones further. The footprints
  /// span only the axes whose strides in bytes are below `period`, as the others have been folded
  /// away.
  void separate(Footprint* first, Footprint* end, std::int64_t period) const {
    std::sort(first, end,
              [](const Footprint& a, const Footprint& b) { return a.bytes.begin < b.bytes.begin; });
    while (first != end) {
      Footprint* next = first + 1;
      for (std::uintptr_t reach = first->bytes.end; next != end && next->bytes.begin < reach;
           ++next) {
        reach = greater(reach, next->bytes.end);
      }
      if (next - first > 1) {
        const std::int64_t next_period = fold(first, next, period);
        next_period > 0 ? separate(first, next, next_period) : test_pairs(first, next);
      }
      first = next;
    }
  }

  /// Calls `visit(stride, extent)` for the axes of an output that its footprint covers.
  template <class Visit>
  void for_each_axis(const Footprint& footprint, std::int64_t period, const Visit& visit) const {
    const AnySpan output = outputs_[footprint.index];
    for (const int axis : memory_order(output.layout())) {
      if (const std::int64_t stride = std::abs(output.strides()[axis]) * output.element_size();
          stride < period) {
        visit(stride, output.shape()[axis]);
      }
    }
  }

  /// Takes a sorted group's footprints modulo the greatest common divisor of their outermost
  /// strides, and returns that divisor. Axes whose strides are multiples of it drop out. Returns 0
  /// if no axis is left or a footprint would wrap around, and the byte ranges are then no longer
  /// valid.
  std::int64_t fold(Footprint* first, Footprint* end, std::int64_t period) const {
    std::int64_t next_period = 0;
    for (const Footprint* at = first; at != end; ++at) {
      std::int64_t outermost = 0;
      for_each_axis(*at, period,
                    [&](std::int64_t stride, std::int64_t /*extent*/) { outermost = stride; });
      next_period = std::gcd(next_period, outermost);
    }
    const std::uintptr_t origin = first->bytes.begin;
    bool fits = next_period > 0;
    for (Footprint* at = first; fits && at != end; ++at) {
      std::uintptr_t size = at->bytes.end - at->bytes.begin;
      for_each_axis(*at, period, [&](std::int64_t stride, std::int64_t extent) {
        size -= stride % next_period == 0 ? stride * (extent - 1) : 0;
      });
      const std::uintptr_t begin = (at->bytes.begin - origin) % next_period;
      at->bytes = {begin, begin + size};
      fits = at->bytes.end <= static_cast<std::uintptr_t>(next_period);
    }
    return fits ? next_period : 0;
  }

  void test_pairs(const Footprint* first, const Footprint* end) const {
    for (const Footprint* a = first; a != end; ++a) {
      for (const Footprint* b = first; b != a; ++b) {
        const std::size_t later = greater(a->index, b->index);
        const std::size_t earlier = lesser(a->index, b->index);
        require_disjoint(op_, name(later), operand_of(outputs_[later]), name(earlier),
                         operand_of(outputs_[earlier]));
      }
    }
  }

  const char* op_;
  ViewList<AnySpan> outputs_;
};

}  // namespace csl::detail

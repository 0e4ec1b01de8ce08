#pragma once

// Checks that the outputs of a split are clear of each other. There may be thousands, so testing
// every pair is the last resort: sorting by address leaves only groups whose byte ranges meet.
// Views in such a group are usually slices of one tensor, and those separate when their addresses
// are taken modulo that tensor's outer stride.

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

  /// Also checks that each is writable. Only a long list takes host memory.
  void require() const {
    std::array<Footprint, kFew> few;
    std::vector<Footprint> many(outputs_.size() > kFew ? outputs_.size() : 0);
    Footprint* const first = many.empty() ? few.data() : many.data();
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
  static constexpr std::size_t kFew = 256;

  /// A range that holds all the addresses of an output, or all their remainders.
  struct Footprint {
    ByteRange bytes;
    std::size_t index;
  };

  static Argument name(std::size_t index) { return {"output", static_cast<std::int64_t>(index)}; }

  /// The footprints cover the axes whose strides are below `period`.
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
        const std::int64_t shorter = fold(first, next, period);
        shorter > 0 ? separate(first, next, shorter) : test_pairs(first, next);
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

  /// Takes a sorted group's footprints modulo a common divisor of their outermost strides, and
  /// returns that. Returns 0, and spoils the footprints, if one would wrap around.
  std::int64_t fold(Footprint* first, Footprint* end, std::int64_t period) const {
    std::int64_t shorter = 0;
    for (const Footprint* at = first; at != end; ++at) {
      std::int64_t outermost = 0;
      for_each_axis(*at, period,
                    [&](std::int64_t stride, std::int64_t /*extent*/) { outermost = stride; });
      shorter = std::gcd(shorter, outermost);
    }
    const std::uintptr_t origin = first->bytes.begin;
    bool fits = shorter > 0;
    for (Footprint* at = first; fits && at != end; ++at) {
      std::uintptr_t size = at->bytes.end - at->bytes.begin;
      for_each_axis(*at, period, [&](std::int64_t stride, std::int64_t extent) {
        size -= stride % shorter == 0 ? stride * (extent - 1) : 0;
      });
      const std::uintptr_t begin = (at->bytes.begin - origin) % shorter;
      at->bytes = {begin, begin + size};
      fits = at->bytes.end <= static_cast<std::uintptr_t>(shorter);
    }
    return fits ? shorter : 0;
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

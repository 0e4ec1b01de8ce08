#pragma once

// Plans for the kernels that go straight from global memory to global memory.

#include <cstddef>
#include <cstdint>
#include <string>

#include "csl/engine/plan/geometry.hpp"
#include "csl/engine/plan/index_map.hpp"
#include "csl/runtime/dry_run.hpp"

namespace csl::detail {

/// An operand with any layout.
struct MappedOperand {
  Region region;
  TensorMap map;

  /// Maps the index that counts over the axes from `first_axis` on.
  template <std::size_t N>
  void assign(const Geometry<N>& geometry, std::size_t o, int first_axis = 0) {
    region = region_of(geometry.bytes(o));
    MapBuilder builder(map, region.offset_of(geometry.address[o]));
    for (int a = first_axis; a < geometry.rank; ++a) {
      builder.add_axis(geometry.axes[a].extent, geometry.axes[a].stride[o]);
    }
  }

  friend std::string to_string(const MappedOperand& operand) {
    const TensorMap& map = operand.map;
    return text("stride ", static_cast<std::int32_t>(map.stride), " B",
                map.levels > 0 ? text(" in runs of ", map.run()) : "");
  }
};

template <std::size_t N>
std::string describe_inputs(const MappedOperand (&operands)[N]) {
  std::string inputs;
  for (std::size_t o = 1; o < N; ++o) {
    inputs += text("; input ", o - 1, " at ", operands[o]);
  }
  return inputs;
}

/// Every operand is contiguous, at any alignment.
template <std::size_t N>
struct FlatPlan {
  static constexpr Kernel kKernel = Kernel::flat;

  Region operands[N];
  std::int32_t count;
  std::int32_t lead;  ///< Elements between the start of the output's first line and the output.

  explicit FlatPlan(const Geometry<N>& geometry)
      : count(static_cast<std::int32_t>(geometry.count())),
        lead(static_cast<std::int32_t>(geometry.address[0] % kLineBytes / geometry.element_size[0])) {
    for (std::size_t o = 0; o < N; ++o) {
      operands[o] = region_of(geometry.bytes(o));
    }
  }

  [[nodiscard]] std::string describe() const { return text(count, " contiguous elements"); }
};

/// The output is rows of contiguous elements, written in aligned packs. Inputs have any layout.
template <std::size_t N>
struct StridedPlan {
  static constexpr Kernel kKernel = Kernel::strided;

  std::int32_t row_length;
  std::uint32_t packs;
  FastDivisor packs_per_row;
  std::uint32_t lead_mask;    ///< A row's first pack starts at its offset with these bits cleared.
  MappedOperand operands[N];  ///< The output's map counts rows; the inputs', elements.

  StridedPlan(const Geometry<N>& geometry, int lanes) {
    const auto [row_axes, length] = geometry.leading_run(0);
    const std::int64_t pack_bytes = lanes * geometry.element_size[0];
    const std::int64_t row_bytes = length * geometry.element_size[0];
    const std::int64_t boundary = row_bytes >= tuning::kLongRowBytes ? kLineBytes : pack_bytes;
    std::int64_t row_alignment = boundary;
    for (int a = row_axes; a < geometry.rank; ++a) {
      row_alignment = alignment_of(geometry.axes[a].stride[0], row_alignment);
    }
    const std::int64_t longest_lead =
        boundary - row_alignment + static_cast<std::int64_t>(geometry.address[0] % row_alignment);
    const std::int64_t per_row = round_up(longest_lead + row_bytes, boundary) / pack_bytes;

    row_length = static_cast<std::int32_t>(length);
    packs = static_cast<std::uint32_t>(geometry.count() / length * per_row);
    packs_per_row = FastDivisor(static_cast<std::uint32_t>(per_row));
    lead_mask = static_cast<std::uint32_t>(boundary - 1);
    for (std::size_t o = 0; o < N; ++o) {
      operands[o].assign(geometry, o, o == 0 ? row_axes : 0);
    }
  }

  [[nodiscard]] std::string describe() const {
    return text("output in runs of ", row_length, describe_inputs(operands));
  }
};

/// One element at a time, for an output with no run long enough for packs.
template <std::size_t N>
struct ScalarPlan {
  static constexpr Kernel kKernel = Kernel::scalar;

  std::uint32_t count;
  MappedOperand operands[N];

  explicit ScalarPlan(const Geometry<N>& geometry)
      : count(static_cast<std::uint32_t>(geometry.count())) {
    for (std::size_t o = 0; o < N; ++o) {
      operands[o].assign(geometry, o);
    }
  }

  [[nodiscard]] std::string describe() const {
    return text("no room for packs in the output, at ", operands[0], describe_inputs(operands));
  }
};

}  // namespace csl::detail

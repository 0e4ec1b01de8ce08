#pragma once

#include <array>
#include <cstdint>

#include "engine/tile/tuning.hpp"
#include "engine/windows/window_call.hpp"

namespace csl::detail {

/// Chooses a window op's box of outputs, and how its columns meet memory.
class WindowBoxes {
 public:
  WindowBoxes(const WindowWork& work, const DeviceLimits& limits, bool may_pack, bool may_widen);

  /// A box whose images hold about `most_bytes` at most. If there is none, access() turns direct.
  [[nodiscard]] PerBoxAxis choose(std::int64_t most_bytes);

  [[nodiscard]] ColumnAccess access() const { return access_; }
  [[nodiscard]] std::int64_t lanes() const { return lanes_of(access_, size_); }
  [[nodiscard]] const WindowWork::Axis& axis(int box_axis) const { return axes_[box_axis]; }

  /// All of the input or the output, along the box's axes.
  [[nodiscard]] Box unbounded(WindowOperand o) const;

  /// The extents of the inputs that a box stages.
  [[nodiscard]] PerBoxAxis sources(const PerBoxAxis& box) const;

  [[nodiscard]] std::int64_t wanted_threads(const PerBoxAxis& box) const;

 private:
  [[nodiscard]] bool has_packs(WindowOperand o, int along) const;
  [[nodiscard]] bool skips_most_inputs() const;
  [[nodiscard]] PerBoxAxis smallest_box() const;
  [[nodiscard]] std::int64_t bytes_in(const PerBoxAxis& extent) const;
  [[nodiscard]] std::int64_t bytes(const PerBoxAxis& box) const;
  [[nodiscard]] double cost(const PerBoxAxis& box) const;
  [[nodiscard]] std::int64_t even_extent(int axis, std::int64_t wanted) const;
  [[nodiscard]] PerBoxAxis grow_box(PerBoxAxis box, std::int64_t most_bytes) const;

  const WindowWork& work_;
  const DeviceLimits& limits_;
  std::int64_t size_;
  std::array<WindowWork::Axis, kBoxAxes> axes_;
  AxisOrder input_order_;
  AxisOrder output_order_;
  std::int64_t total_;
  bool is_output_aligned_;
  ColumnAccess access_ = ColumnAccess::spread;
};

}  // namespace csl::detail

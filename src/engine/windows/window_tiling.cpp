#include "engine/windows/window_tiling.hpp"

#include <algorithm>
#include <limits>

namespace csl::detail {
namespace {

using std::int64_t;
using Axis = WindowWork::Axis;

/// Chooses the tile's axes. Lanes lie along the input's fastest axis other than x and y, and the
/// next fastest is the outer axis. The two change places if the first would fill at most half the
/// lanes of a spread column and the second is longer.
std::array<Axis, kTileAxes> choose_axes(const WindowWork& work) {
  Axis lanes = work.others.axes[0];
  Axis outer = work.others.rank > 1 ? work.others.axes[1] : Axis{1, {}};
  if (2 * lanes.extent <= lanes_of(ColumnAccess::spread, work.others.element_size[kWindowInput]) &&
      lanes.extent < outer.extent) {
    std::swap(lanes, outer);
  }
  return {lanes, work.along_x, work.along_y, outer};
}

/// The number of inputs to stage along an axis for this many outputs. If that is nearly the whole
/// axis, all of it is staged, which lets the copy merge it with the next axis into longer runs.
int64_t staged(const WindowAxis& axis, int64_t outputs) {
  const int64_t sources = axis.most_sources(outputs);
  return sources >= axis.extent - tuning::kSpareStagedInputs.of(axis.extent) ? axis.extent
                                                                             : sources;
}

}  // namespace

WindowTiling::WindowTiling(const WindowWork& work, const DeviceLimits& limits, bool may_pack,
                           bool may_use_wide)
    : work_(work),
      limits_(limits),
      size_(work.others.element_size[kWindowInput]),
      axes_(choose_axes(work)),
      input_order_(unbounded(kWindowInput).order()),
      output_order_(unbounded(kWindowOutput).order()),
      total_(size_ * work.others.count() *
             (int64_t{work.x.extent} * work.y.extent + axes_[kX].extent * axes_[kY].extent)),
      is_output_aligned_(has_packs(kWindowOutput, kLaneAxis) || has_packs(kWindowOutput, kX)) {
  const int64_t outputs = work.others.count() * axes_[kX].extent * axes_[kY].extent;
  if (may_pack && has_packs(kWindowInput, kLaneAxis) && has_packs(kWindowOutput, kLaneAxis)) {
    access_ = ColumnAccess::packed;
  } else if (may_use_wide && has_packs(kWindowOutput, kX)) {
    access_ = ColumnAccess::wide;
  } else if (2 * outputs <= tuning::few_elements(limits)) {
    access_ = ColumnAccess::direct;
  }
}

int64_t WindowTiling::wanted_threads(const PerTileAxis& tile) const {
  const int64_t each = access_ == ColumnAccess::direct
                           ? 1
                           : tuning::thread_bytes(limits_, total_, tuning::kWindowThreadBytes);
  return std::clamp<int64_t>(bytes(tile) / each, kWarpThreads, kMaxWindowThreads);
}

GlobalTile WindowTiling::unbounded(WindowOperand o) const {
  GlobalTile tile{{}, {}, {}, size_, kChunkBytes};
  for (int axis = 0; axis < kTileAxes; ++axis) {
    tile.extent[axis] = axes_[axis].extent;
    tile.stride[axis] = axes_[axis].stride[o];
  }
  if (o == kWindowInput) {
    tile.extent[kX] = work_.x.extent;
    tile.extent[kY] = work_.y.extent;
  }
  return tile;
}

/// Whether an operand is contiguous along an axis, and divides into whole, aligned chunks along it.
bool WindowTiling::has_packs(WindowOperand o, int along) const {
  int64_t alignment =
      work_.others.stride_alignment(o, 2, alignment_of(work_.others.address[o], kChunkBytes));
  for (int axis = 0; axis < kTileAxes; ++axis) {
    alignment =
        alignment_of(axis == along ? axes_[axis].extent * size_ : axes_[axis].stride[o], alignment);
  }
  return axes_[along].stride[o] == size_ && alignment == kChunkBytes;
}

/// Whether the windows lie so far apart that they cover little of the input.
bool WindowTiling::skips_most_inputs() const {
  const auto gaps = [](const WindowAxis& axis) {
    return std::max(axis.step.whole / (axis.reach() + 1), 1);
  };
  return int64_t{gaps(work_.x)} * gaps(work_.y) >= tuning::kSparseWindows;
}

PerTileAxis WindowTiling::smallest_tile() const {
  PerTileAxis tile{1, 1, 1, 1};
  tile[axis_of_lanes(access_)] = std::min(lanes(), axes_[axis_of_lanes(access_)].extent);
  return tile;
}

PerTileAxis WindowTiling::sources(const PerTileAxis& tile) const {
  return {tile[kLaneAxis], staged(work_.x, tile[kX]), staged(work_.y, tile[kY]), tile[kOuterAxis]};
}

/// The bytes of a tile with these extents. The area in x and y is capped to prevent overflow, since
/// a window may be as large as a tensor.
int64_t WindowTiling::bytes_in(const PerTileAxis& extent) const {
  return std::min(extent[kX] * extent[kY], kMaxCoordinate) * extent[kLaneAxis] *
         extent[kOuterAxis] * size_;
}

/// The size of a tile of outputs, as it counts against a budget. Spread columns stage both the
/// inputs and the outputs. Packed and wide ones stage only the inputs, but count the outputs if
/// those are larger.
int64_t WindowTiling::bytes(const PerTileAxis& tile) const {
  const int64_t output = bytes_in(tile);
  if (access_ == ColumnAccess::direct) {
    return output;
  }
  const int64_t input = bytes_in(sources(tile));
  return access_ == ColumnAccess::spread ? input + output : std::max(input, output);
}

/// Estimates the memory traffic for each byte of output. It counts the halo of inputs that
/// neighbouring tiles also read, a fixed cost for each run, and the cost of setting up a column,
/// which weighs more in a tile of few rows.
double WindowTiling::cost(const PerTileAxis& tile) const {
  const auto traffic = [&](WindowOperand o, const PerTileAxis& extent, const AxisOrder& order) {
    int64_t run = size_;
    for (const int axis : order) {
      run *= axes_[axis].stride[o] == run ? extent[axis] : 1;
    }
    const int64_t per_run = o == kWindowOutput && !is_output_aligned_
                                ? tuning::kUnalignedWindowRunCost
                                : tuning::kWindowRunCost;
    return static_cast<double>(bytes_in(extent)) *
           (1 + static_cast<double>(per_run) / static_cast<double>(run));
  };
  const double output = traffic(kWindowOutput, tile, output_order_);
  if (access_ == ColumnAccess::direct) {
    return output / static_cast<double>(bytes_in(tile));
  }
  return (traffic(kWindowInput, sources(tile), input_order_) + output) /
         static_cast<double>(bytes_in(tile)) *
         (1 + tuning::kColumnPercent / 100.0 / static_cast<double>(tile[kY]));
}

/// An extent near `wanted` that splits the axis into tiles of about equal size. It is rounded up to
/// whole packs along the axis of the lanes, and to whole sectors where the output is contiguous and
/// `wanted` is at least a sector.
int64_t WindowTiling::even_extent(int axis, int64_t wanted) const {
  const int64_t extent = axes_[axis].extent;
  int64_t unit = axis == axis_of_lanes(access_) ? lanes() : 1;
  if (axes_[axis].stride[kWindowOutput] == size_ && wanted * size_ >= kSectorBytes) {
    unit = std::max(unit, kSectorBytes / size_);
  }
  return std::min(extent, round_up(ceil_div(extent, ceil_div(extent, wanted)), unit));
}

/// Repeatedly doubles the axis that gives the lowest cost. An axis that cannot double within the
/// budget grows by as much as is left. The result may exceed `most_bytes` a little.
PerTileAxis WindowTiling::grow_tile(PerTileAxis tile, int64_t most_bytes) const {
  const int64_t limit = tuning::kWindowTileOvershoot.of(most_bytes);
  while (true) {
    const int64_t used = bytes(tile);
    PerTileAxis best = tile;
    double least = std::numeric_limits<double>::infinity();
    for (const int axis : {kX, kY, kLaneAxis, kOuterAxis}) {
      if (tile[axis] == axes_[axis].extent) {
        continue;
      }
      PerTileAxis grown = tile;
      grown[axis] = even_extent(axis, 2 * tile[axis]);
      if (bytes(grown) > limit) {
        grown[axis] = even_extent(axis, std::max(tile[axis], tile[axis] * most_bytes / used));
      }
      if (grown[axis] > tile[axis] && bytes(grown) <= limit) {
        if (const double price = cost(grown); price < least) {
          least = price;
          best = grown;
        }
      }
    }
    if (best == tile) {
      return tile;
    }
    tile = best;
  }
}

PerTileAxis WindowTiling::choose(int64_t most_bytes) {
  if (skips_most_inputs() || bytes(smallest_tile()) > most_bytes) {
    access_ = ColumnAccess::direct;
  }
  if (access_ == ColumnAccess::direct) {
    return grow_tile(smallest_tile(), kMaxWindowThreads * size_);
  }
  const int64_t usual = std::max(tuning::tile_bytes(limits_, total_, tuning::kWindowTileBytes),
                                 2 * bytes(smallest_tile()));
  const PerTileAxis tile = grow_tile(smallest_tile(), std::min(most_bytes, usual));
  // A larger tile leaves space for fewer blocks on an SM, so it must be cheaper by a margin.
  const PerTileAxis larger =
      grow_tile(tile, std::min(most_bytes, tuning::kLargerWindowTile.of(usual)));
  return cost(larger) * (1 + tuning::kLargerTilePercent / 100.0) < cost(tile) ? larger : tile;
}

}  // namespace csl::detail

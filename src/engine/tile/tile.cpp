#include "engine/tile/tile.hpp"

#include <algorithm>
#include <cstdlib>
#include <limits>

#include "csl/engine/core/tuning.hpp"

namespace csl::detail {
namespace {

bool continues(const GlobalTile& tile, const PerTileAxis& stride, int inner, int outer) {
  return tile.is_whole[inner] && stride[outer] == tile.extent[inner] * stride[inner];
}

/// Whether every run of every tile starts at a chunk's first byte.
bool runs_are_aligned(const GlobalTile& tile, Padding padding) {
  std::int64_t alignment = tile.alignment;
  int inner = -1;
  for (const int axis : tile.order()) {
    if (inner >= 0 && (axis == padding.axis || !continues(tile, tile.stride, inner, axis))) {
      alignment = alignment_of(tile.stride[axis], alignment);
    }
    inner = axis;
  }
  return alignment >= kChunkBytes;
}

/// Fills in a copy's levels, and returns their extents.
PerTileAxis merge_axes(TileCopy& copy, const GlobalTile& tile, const SharedTile& image) {
  PerTileAxis extent{1, 1, 1, 1};
  copy.level[0].merged = 1;
  int inner = -1;
  for (const int axis : tile.order()) {
    if (inner < 0 || !continues(tile, tile.stride, inner, axis) ||
        !continues(tile, image.stride, inner, axis)) {
      copy.level[copy.levels++] = {tile.stride[axis], u32(image.stride[axis]), 0, 0, {}};
    }
    const int last = copy.levels - 1;
    copy.level[last].axis = axis;
    copy.level[last].merged = u32(extent[last]);
    extent[last] *= tile.extent[axis];
    inner = axis;
  }
  copy.levels = std::max(copy.levels, 1);
  return extent;
}

/// Where a tile can start, for the chunks that cover it to lie inside its tensor.
ByteRange coverable_starts(const GlobalTile& tile, const ByteRange& tensor) {
  ByteRange starts{round_up(tensor.begin, kChunkBytes),
                   tensor.end - tensor.end % kChunkBytes - tile.element_size + 1};
  for (int axis = 0; axis < kTileAxes; ++axis) {
    const std::int64_t reach = (tile.extent[axis] - 1) * tile.stride[axis];
    (reach < 0 ? starts.begin : starts.end) -= reach;
  }
  return starts;
}

CopyWalk plan_walk(const TileCopy& copy, std::int64_t items, std::int64_t threads) {
  const TileCopy::Level& level = copy.level[1];
  const std::int64_t in_all_sheets = items * (copy.runs / level.extent);
  const std::int64_t runs =
      std::clamp<std::int64_t>(threads / in_all_sheets, 1, level.extent.value());
  return {u32(in_all_sheets * runs), FastDivisor(u32(items)), FastDivisor(u32(runs)),
          u32(runs * level.shared_stride), runs * level.tensor_stride};
}

}  // namespace

AxisOrder GlobalTile::order() const {
  AxisOrder sorted;
  for (int axis = 0; axis < kTileAxes; ++axis) {
    if (extent[axis] > 1) {
      sorted.add(axis, stride[axis] == 0 ? std::numeric_limits<std::int64_t>::max()
                                         : std::abs(stride[axis]));
    }
  }
  return sorted;
}

std::int64_t GlobalTile::run_bytes() const {
  std::int64_t bytes = element_size;
  for (const int axis : order()) {
    bytes *= stride[axis] == bytes ? extent[axis] : 1;
  }
  return bytes;
}

SharedTile::SharedTile(const GlobalTile& tile, Padding padding) : bytes(tile.element_size) {
  const bool has_runs = tile.run_bytes() >= kChunkBytes;
  const std::int64_t slack = runs_are_aligned(tile, padding) ? 0 : kChunkBytes - tile.element_size;
  int inner = -1;
  for (const int axis : tile.order()) {
    if (has_runs && inner >= 0 &&
        (axis == padding.axis || !continues(tile, tile.stride, inner, axis))) {
      bytes += slack;
      bytes += (tile.stride[axis] - bytes) & (kChunkBytes - 1);
    }
    const bool pads = inner >= 0 && axis == padding.axis && bytes % (2 * padding.bytes) == 0;
    stride[axis] = bytes + (pads ? padding.bytes : 0);
    bytes = stride[axis] * tile.extent[axis];
    inner = axis;
  }
  // It starts as far into a chunk as the tile does, and a shifted read may take a chunk more.
  bytes = round_up(bytes + kChunkBytes - tile.alignment, kChunkBytes) + kChunkBytes;
}

void TileCopy::assign(const GlobalTile& tile, const ByteRange& bytes, const GlobalTile& model,
                      const SharedTile& image, std::int64_t threads) {
  *this = {};
  const PerTileAxis counts = merge_axes(*this, tile, image);
  const std::int64_t size = tile.element_size;
  has_chunks = level[0].tensor_stride == size && counts[0] * size >= kChunkBytes;
  strides_align = has_chunks;
  strides_agree = has_chunks && level[0].shared_stride == size;
  runs = 1;
  level[1].extent = FastDivisor(1);
  for (int l = 1; l < levels; ++l) {
    level[l].extent = FastDivisor(u32(counts[l]));
    runs *= counts[l];
    strides_align = strides_align && level[l].tensor_stride % kChunkBytes == 0;
    strides_agree =
        strides_agree && (level[l].tensor_stride - level[l].shared_stride) % kChunkBytes == 0;
  }
  // The image has room around the model's runs only.
  if (tile.stride == model.stride) {
    const ByteRange starts = coverable_starts(tile, bytes);
    first_coverable = starts.begin;
    coverable_span = starts.end > starts.begin ? starts.end - starts.begin : 0;
  }

  run_bytes = u32(counts[0] * size);
  uses_tma = has_chunks && run_bytes >= tuning::kTmaRunBytes;
  // Misaligned runs take an even number, so that a sector's chunks are in one warp.
  const bool is_aligned = strides_align && tile.alignment >= kChunkBytes;
  chunks = plan_walk(*this,
                     is_aligned ? ceil_div(run_bytes, kChunkBytes)
                                : 2 * ceil_div(run_bytes + kChunkBytes - size, kSectorBytes),
                     threads);
  elements = plan_walk(*this, has_chunks ? kSectorBytes / size : counts[0], threads);
}

std::string TileCopy::describe() const {
  return has_chunks ? text("in runs of ", run_bytes, " B") : "element by element";
}

}  // namespace csl::detail

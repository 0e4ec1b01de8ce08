#include "engine/tile/tile.hpp"

#include <algorithm>
#include <cstdlib>
#include <limits>

#include "csl/engine/tile/tiling.hpp"

namespace csl::detail {
namespace {

/// Whether, with these strides, axis `outer` carries on where axis `inner` ends, in every tile.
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

/// Fills in a copy's levels, merging axes that continue one another on both sides. Returns the
/// levels' extents.
PerTileAxis plan_levels(TileCopy& copy, const GlobalTile& tile, const SharedTile& shared) {
  PerTileAxis extent{1, 1, 1, 1};
  copy.level[0].merged = 1;
  const auto on_both_sides = [&](int inner, int outer) {
    return continues(tile, tile.stride, inner, outer) &&
           continues(tile, shared.stride, inner, outer);
  };
  for (const MergedAxis& axis : MergedAxes(tile.order(), tile.extent, on_both_sides)) {
    extent[copy.levels] = axis.extent;
    copy.level[copy.levels++] = {tile.stride[axis.fastest],
                                 u32(shared.stride[axis.fastest]),
                                 axis.slowest,
                                 u32(axis.inner),
                                 {}};
  }
  copy.levels = std::max(copy.levels, 1);
  return extent;
}

/// The addresses at which a tile can start, if the chunks that cover it are to lie inside `tensor`.
ByteRange coverable_starts(const GlobalTile& tile, const ByteRange& tensor) {
  ByteRange starts{round_up(tensor.begin, kChunkBytes),
                   tensor.end - tensor.end % kChunkBytes - tile.element_size + 1};
  for (int axis = 0; axis < kTileAxes; ++axis) {
    const std::int64_t reach = (tile.extent[axis] - 1) * tile.stride[axis];
    (reach < 0 ? starts.begin : starts.end) -= reach;
  }
  return starts;
}

/// Plans the walk over runs of `items` items each. It starts as many runs along level 1 together as
/// the threads suffice for. A *sheet* is the runs that share their indices on the levels above 1.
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
  // Misaligned runs need a gap between them, so that the chunks that cover one do not reach into
  // the next.
  const std::int64_t slack = runs_are_aligned(tile, padding) ? 0 : kChunkBytes - tile.element_size;
  int inner = -1;
  for (const int axis : tile.order()) {
    if (has_runs && inner >= 0 &&
        (axis == padding.axis || !continues(tile, tile.stride, inner, axis))) {
      bytes = congruent_stride(tile.stride[axis], bytes + slack);
    }
    const bool pads = inner >= 0 && axis == padding.axis && bytes % (2 * padding.bytes) == 0;
    stride[axis] = bytes + (pads ? padding.bytes : 0);
    bytes = stride[axis] * tile.extent[axis];
    inner = axis;
  }
  // The shared tile starts as far into a chunk as the tile does in its tensor.
  bytes = round_up(bytes + kChunkBytes - tile.alignment, kChunkBytes);
}

void TileCopy::assign(const GlobalTile& tile, const ByteRange& bytes, const GlobalTile& model,
                      const SharedTile& shared, std::int64_t threads) {
  *this = {};
  const PerTileAxis counts = plan_levels(*this, tile, shared);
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
  // The shared tile has space for covering chunks only around the runs of the model.
  if (tile.stride == model.stride) {
    const ByteRange starts = coverable_starts(tile, bytes);
    first_coverable = starts.begin;
    coverable_span = starts.end > starts.begin ? starts.end - starts.begin : 0;
  }

  run_bytes = u32(counts[0] * size);
  uses_tma = has_chunks && run_bytes >= tuning::kTmaRunBytes;
  // A misaligned run is given an even number of chunks, so that the two chunks of a sector are
  // moved by one warp.
  const bool is_aligned = strides_align && tile.alignment >= kChunkBytes;
  chunks = plan_walk(*this,
                     is_aligned ? ceil_div(run_bytes, kChunkBytes)
                                : 2 * ceil_div(run_bytes + kChunkBytes - size, kSectorBytes),
                     threads);
  // A run with chunks has less than a chunk of single elements at each of its two ends.
  elements = plan_walk(*this, has_chunks ? kSectorBytes / size : counts[0], threads);
}

std::string TileCopy::describe() const {
  return has_chunks ? text("in runs of ", run_bytes, " B") : "element by element";
}

}  // namespace csl::detail

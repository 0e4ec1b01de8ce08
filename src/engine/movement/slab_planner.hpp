#pragma once

// Decides whether a concat or split goes through slabs, and sizes the slabs and the blocks.
// slab_plan.hpp explains the scheme.

#include <cstdint>

#include "engine/movement/join_geometry.hpp"
#include "engine/movement/slab_plan.hpp"

namespace csl::detail {

/// Slabs lie a multiple of this apart in shared memory, so that all are swizzled alike.
inline constexpr int kSwizzlePeriod = 8 * kLineBytes;

template <class Any>
bool has_many_narrow_parts(const JoinGeometry<Any>& geometry) {
  return geometry.parts() > tuning::kFewParts &&
         geometry.extent(0) * geometry.element_size() < geometry.parts() * tuning::kNarrowPartBytes;
}

/// Whether and how a call goes through slabs.
struct Slabs {
  std::int64_t rows = 0;  ///< In one slab, or 0 if a walk is better or the layouts do not suit.
  /// Whether a source is strided or misaligned, which needs a kernel with
  /// SlabPlan::kTakesAnySource.
  bool loads_by_element = false;
};

template <class Any>
Slabs choose_slabs(const JoinGeometry<Any>& geometry, const DeviceLimits& limits) {
  const std::int64_t size = geometry.element_size();
  const bool walks_well = size == kChunkBytes || (size >= 4 && !has_many_narrow_parts(geometry));
  if (geometry.rank() != 2 || geometry.joined_axis() != 0 || walks_well) {
    return {};
  }
  // A strided or misaligned source is read element by element, which beats a walk only if there are
  // many narrow parts.
  const bool any_source = has_many_narrow_parts(geometry);
  bool suits = true;
  bool loads_by_element = false;
  std::int64_t alignment = kSectorBytes;
  const auto examine = [&](const AnyView& view, bool is_source) {
    const std::int64_t width_bytes = geometry.width(view) * size;
    const bool in_chunks = operand_of(view).address % kChunkBytes == 0 &&
                           geometry.stride(view, 0) == size &&
                           geometry.stride(view, 1) == width_bytes;
    suits = suits && (in_chunks || (is_source && any_source));
    loads_by_element = loads_by_element || !in_chunks;
    alignment = alignment_of(width_bytes, alignment);
  };
  constexpr bool kIsSplit = std::is_same_v<Any, AnySpan>;
  examine(geometry.whole(), kIsSplit);
  geometry.for_each_part([&](const AnyView& part) { examine(part, !kIsSplit); });

  // The largest slab, in bytes. With few parts, slabs pay only if a thread has a single chunk of
  // each slab.
  const std::int64_t most = lesser<std::int64_t>(
      tuning::most_tile_bytes(limits) / kSwizzlePeriod * kSwizzlePeriod,
      has_many_narrow_parts(geometry) ? kDefaultSharedBytes
                                      : tuning::kMaxBlockThreads * kChunkBytes);
  const std::int64_t row_bytes = geometry.extent(0) * size;
  // Make each part's share of a slab whole sectors or, if that slab is too large, whole chunks.
  for (const std::int64_t share_unit : {kSectorBytes, kChunkBytes}) {
    const std::int64_t least = ceil_div(share_unit, alignment);
    const std::int64_t rows = greater(least, tuning::kSlabBytes / row_bytes / least * least);
    if (suits && rows * row_bytes <= most) {
      return {rows, loads_by_element};
    }
  }
  return {};
}

/// Fills in `plan` for slabs of `rows` rows, as chosen by choose_slabs().
template <class Any, bool IsSplit, class Table>
void plan_slabs(const JoinGeometry<Any>& geometry, std::int64_t rows, const DeviceLimits& limits,
                SlabPlan<IsSplit, Table>& plan) {
  const std::int64_t bytes = rows * geometry.extent(0) * geometry.element_size();
  const std::int64_t chunks = bytes / kChunkBytes;
  const std::int64_t pitch = round_up(bytes, kSwizzlePeriod);
  // The number of slabs for a block. It is lowered to fit shared memory, and at the end to leave
  // enough blocks for the SMs.
  const std::int64_t wanted = has_many_narrow_parts(geometry)
                                  ? tuning::kManyPartsBlockBytes / bytes
                                  : tuning::kSlabsPerBlock + (geometry.element_size() == 1 ? 1 : 0);
  const std::int64_t most =
      clamped<std::int64_t>(wanted, 1, tuning::most_tile_bytes(limits) / pitch);
  const std::int64_t passes = ceil_div(chunks, tuning::kMaxBlockThreads);

  geometry.fill(plan.table);
  plan.whole = operand_of(geometry.whole()).address;
  for (const int a : {0, 1}) {
    plan.whole_strides[a] = static_cast<std::int32_t>(geometry.stride(geometry.whole(), a));
  }
  plan.threads = u32(round_up(ceil_div(chunks, passes), kWarpThreads));
  plan.rows = u32(geometry.extent(1));
  plan.row_length = SmallDivisor(u32(geometry.extent(0)));
  plan.slab_rows = SmallDivisor(u32(rows));
  plan.slab_chunks = u32(chunks);
  plan.slab_pitch = u32(pitch);
  plan.slabs_per_block = u32(
      clamped<std::int64_t>(geometry.extent(1) / rows / tuning::wanted_blocks(limits), 1, most));
}

}  // namespace csl::detail

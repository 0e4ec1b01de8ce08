#pragma once

// A thread's column of a window op; see WindowPlan. Each kind has:
//
//     kLanes
//     across(x) + along(y)    the offset of an input
//     read(offset)            its lanes, as a pack
//     write(pack)             the next output

#include <cstdint>

#include "csl/device/intrinsics.cuh"
#include "csl/engine/core/block.cuh"
#include "engine/windows/window_plan.hpp"

namespace csl::detail {

/// Where a column starts.
struct ColumnContext {
  const WindowPlan& plan;
  const TilePlace<kWindowOperands>& tile;
  TileCounts index;  ///< In the tile.
  std::uint32_t rows;

  [[nodiscard]] CSL_INLINE std::uint32_t x() const { return tile.address[kOutputX] + index[kX]; }
  [[nodiscard]] CSL_INLINE std::uint32_t y() const { return tile.address[kOutputY] + index[kY]; }

  /// How far a spread column's `lane` is from its first. One past the tile repeats the first.
  [[nodiscard]] CSL_INLINE std::uint32_t lane_step(int lane) const {
    const std::uint32_t step = lane * plan.spread[kLaneAxis].value();
    return index[kLaneAxis] + step < tile.counts[kLaneAxis] ? step : 0;
  }

  /// The offset for these strides. An input's leaves out x and y.
  template <bool kIsInput, class Stride>
  [[nodiscard]] CSL_INLINE Stride offset(const Stride (&strides)[kTileAxes]) const {
    const Stride across =
        index[kLaneAxis] * strides[kLaneAxis] + index[kOuterAxis] * strides[kOuterAxis];
    return kIsInput ? across : across + index[kX] * strides[kX] + index[kY] * strides[kY];
  }

  [[nodiscard]] CSL_INLINE std::uintptr_t address(WindowOperand o) const {
    return tile.address[o] +
           (o == kWindowInput ? offset<true>(plan.stride[o]) : offset<false>(plan.stride[o]));
  }
};

/// The images of a tile. The input's address is that of x = y = 0, which may lie outside it.
struct WindowTiles {
  std::uint32_t input;
  std::uint32_t output;
};

class StagedInput {
 public:
  CSL_INLINE StagedInput(Block block, const ColumnContext& site, WindowTiles images)
      : block_(block),
        origin_(images.input + site.offset<true>(site.plan.input_shared_stride)),
        x_stride_(site.plan.input_shared_stride[kX]),
        y_stride_(site.plan.input_shared_stride[kY]) {}

  [[nodiscard]] CSL_INLINE std::uint32_t across(int x) const { return origin_ + x * x_stride_; }
  [[nodiscard]] CSL_INLINE std::uint32_t along(int y) const { return y * y_stride_; }

 protected:
  Block block_;

 private:
  std::uint32_t origin_;
  std::uint32_t x_stride_;
  std::uint32_t y_stride_;
};

class DirectOutput {
 public:
  CSL_INLINE explicit DirectOutput(const ColumnContext& site)
      : next_(site.address(kWindowOutput)), step_(site.plan.stride[kWindowOutput][kY]) {}

  template <int Bytes>
  CSL_INLINE void write(const Bits<Bytes>& pack) {
    store_past_l1(in_global_memory(pointer_to(next_)), pack);
    next_ += step_;
  }

 private:
  std::uintptr_t next_;
  std::int64_t step_;
};

template <ColumnAccess kAccess, int Size>
class Column;

template <int Size>
class Column<ColumnAccess::packed, Size> : public StagedInput, public DirectOutput {
 public:
  static constexpr int kLanes = kChunkBytes / Size;

  CSL_INLINE Column(Block block, const ColumnContext& site, WindowTiles images)
      : StagedInput(block, site, images), DirectOutput(site) {}

  [[nodiscard]] CSL_INLINE Bits<kChunkBytes> read(std::uint32_t offset) const {
    return load_bits<kChunkBytes>(block_.shared(offset));
  }
};

template <int Size>
class Column<ColumnAccess::spread, Size> : public StagedInput {
 public:
  static constexpr int kLanes = lanes_of(ColumnAccess::spread, Size);

  CSL_INLINE Column(Block block, const ColumnContext& site, WindowTiles images)
      : StagedInput(block, site, images), step_(site.plan.output_shared_stride[kY]) {
    const WindowPlan& plan = site.plan;
    const std::uint32_t first = images.output + site.offset<false>(plan.output_shared_stride);
    CSL_UNROLL
    for (int lane = 0; lane < kLanes; ++lane) {
      lanes_[lane] = site.lane_step(lane) * plan.input_shared_stride[kLaneAxis];
      next_[lane] = first + site.lane_step(lane) * plan.output_shared_stride[kLaneAxis];
    }
  }

  [[nodiscard]] CSL_INLINE Bits<Size * kLanes> read(std::uint32_t offset) const {
    return pack_lanes<Size, kLanes>(
        [&](int lane) { return load_bits<Size>(block_.shared(offset + lanes_[lane])); });
  }

  CSL_INLINE void write(const Bits<Size * kLanes>& pack) {
    CSL_UNROLL
    for (int lane = 0; lane < kLanes; ++lane) {
      store_bits(block_.shared(next_[lane]), lane_of<Size>(pack, lane));
      next_[lane] += step_;
    }
  }

 private:
  Indices<kLanes> lanes_;
  Indices<kLanes> next_;
  std::uint32_t step_;
};

/// For ops that can give each lane an x of its own.
template <int Size>
class Column<ColumnAccess::wide, Size> : public StagedInput, public DirectOutput {
 public:
  static constexpr int kLanes = kChunkBytes / Size;

  CSL_INLINE Column(Block block, const ColumnContext& site, WindowTiles images)
      : StagedInput(block, site, images), DirectOutput(site) {}

  template <class OffsetOf>
  [[nodiscard]] CSL_INLINE Bits<kChunkBytes> read_each(const OffsetOf& offset_of) const {
    return pack_lanes<Size, kLanes>(
        [&](int lane) { return load_bits<Size>(block_.shared(offset_of(lane))); });
  }
};

template <int Size>
class Column<ColumnAccess::direct, Size> : public DirectOutput {
 public:
  static constexpr int kLanes = 1;

  CSL_INLINE Column(Block /*block*/, const ColumnContext& site, WindowTiles /*images*/)
      : DirectOutput(site), plan_(site.plan), origin_(site.address(kWindowInput)) {}

  [[nodiscard]] CSL_INLINE std::uintptr_t across(int x) const {
    return origin_ + x * plan_.stride[kWindowInput][kX];
  }
  [[nodiscard]] CSL_INLINE std::uintptr_t along(int y) const {
    return y * plan_.stride[kWindowInput][kY];
  }

  [[nodiscard]] static CSL_INLINE Bits<Size> read(std::uintptr_t address) {
    return load_bits<Size>(in_global_memory(pointer_to(address)));
  }

 private:
  const WindowPlan& plan_;
  std::uintptr_t origin_;
};

}  // namespace csl::detail

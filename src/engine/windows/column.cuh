#pragma once

// A thread's column of a window op; see window_plan.hpp. There is a Column for each ColumnAccess,
// and the ops take it as the template parameter `ColumnT`. Each has:
//
//     kLanes                              the number of lanes
//     address_at_x(x) + offset_of_y(y)    the address of the first lane's input at (x, y)
//     read(address)                       returns all lanes of that input, as a pack
//     write(pack)                         writes the next output, and moves on along y
//
// A wide column has read_each() in place of read(), since its lanes differ in x.

#include <cstdint>

#include "csl/device/intrinsics.cuh"
#include "csl/engine/core/block.cuh"
#include "engine/windows/window_plan.hpp"

namespace csl::detail {

/// Where a column lies in the call.
struct ColumnContext {
  const WindowPlan& plan;
  const TilePlace<kWindowOperands>& tile;
  TileCounts index;    ///< Of the column's first output, within the tile.
  std::uint32_t rows;  ///< The number of its outputs along y.

  /// The coordinates of the column's first output, within the whole output.
  [[nodiscard]] CSL_INLINE std::uint32_t x() const { return tile.address[kOutputX] + index[kX]; }
  [[nodiscard]] CSL_INLINE std::uint32_t y() const { return tile.address[kOutputY] + index[kY]; }

  /// The distance along kLaneAxis from a spread column's first lane to `lane`. A lane that would
  /// lie outside the tile gets 0, and so repeats the work of the first.
  [[nodiscard]] CSL_INLINE std::uint32_t lane_step(int lane) const {
    const std::uint32_t step = lane * plan.columns_along[kLaneAxis].value();
    return index[kLaneAxis] + step < tile.counts[kLaneAxis] ? step : 0;
  }

  /// The column's offset from the start of the tile, with these strides. For the input it leaves
  /// out x and y, which address_at_x() and offset_of_y() add.
  template <bool kIsInput, class Stride>
  [[nodiscard]] CSL_INLINE Stride offset(const Stride (&strides)[kTileAxes]) const {
    const Stride of_plane =
        index[kLaneAxis] * strides[kLaneAxis] + index[kOuterAxis] * strides[kOuterAxis];
    return kIsInput ? of_plane : of_plane + index[kX] * strides[kX] + index[kY] * strides[kY];
  }

  /// The address in an operand of the column's first element; for the input, that of x = y = 0.
  [[nodiscard]] CSL_INLINE std::uintptr_t address(WindowOperand o) const {
    return tile.address[o] +
           (o == kWindowInput ? offset<true>(plan.stride[o]) : offset<false>(plan.stride[o]));
  }
};

/// The addresses of a block's shared tiles. `input` is where x = y = 0 would be, which may lie
/// outside the shared tile, so that columns can use the input's own coordinates.
struct WindowTiles {
  std::uint32_t input;
  std::uint32_t output;
};

/// Addresses a column's inputs in the shared tile.
class StagedInput {
 public:
  CSL_INLINE StagedInput(Block block, const ColumnContext& context, WindowTiles shared_tiles)
      : block_(block),
        origin_(shared_tiles.input + context.offset<true>(context.plan.input_shared_stride)),
        x_stride_(context.plan.input_shared_stride[kX]),
        y_stride_(context.plan.input_shared_stride[kY]) {}

  [[nodiscard]] CSL_INLINE std::uint32_t address_at_x(int x) const {
    return origin_ + x * x_stride_;
  }
  [[nodiscard]] CSL_INLINE std::uint32_t offset_of_y(int y) const { return y * y_stride_; }

 protected:
  Block block_;

 private:
  std::uint32_t origin_;
  std::uint32_t x_stride_;
  std::uint32_t y_stride_;
};

/// Stores a column's outputs straight to global memory.
class DirectOutput {
 public:
  CSL_INLINE explicit DirectOutput(const ColumnContext& context)
      : next_(context.address(kWindowOutput)), step_(context.plan.stride[kWindowOutput][kY]) {}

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

  CSL_INLINE Column(Block block, const ColumnContext& context, WindowTiles shared_tiles)
      : StagedInput(block, context, shared_tiles), DirectOutput(context) {}

  [[nodiscard]] CSL_INLINE Bits<kChunkBytes> read(std::uint32_t offset) const {
    return load_bits<kChunkBytes>(block_.shared(offset));
  }
};

template <int Size>
class Column<ColumnAccess::spread, Size> : public StagedInput {
 public:
  static constexpr int kLanes = lanes_of(ColumnAccess::spread, Size);

  CSL_INLINE Column(Block block, const ColumnContext& context, WindowTiles shared_tiles)
      : StagedInput(block, context, shared_tiles), step_(context.plan.output_shared_stride[kY]) {
    const WindowPlan& plan = context.plan;
    const std::uint32_t first =
        shared_tiles.output + context.offset<false>(plan.output_shared_stride);
    CSL_UNROLL
    for (int lane = 0; lane < kLanes; ++lane) {
      lanes_[lane] = context.lane_step(lane) * plan.input_shared_stride[kLaneAxis];
      next_[lane] = first + context.lane_step(lane) * plan.output_shared_stride[kLaneAxis];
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
  Indices<kLanes> lanes_;  ///< The offset in bytes of each lane's input from the first lane's.
  Indices<kLanes> next_;   ///< The shared address of each lane's next output.
  std::uint32_t step_;
};

/// The lanes are neighbouring outputs along x, so the op must find an input x for each of them.
template <int Size>
class Column<ColumnAccess::wide, Size> : public StagedInput, public DirectOutput {
 public:
  static constexpr int kLanes = kChunkBytes / Size;

  CSL_INLINE Column(Block block, const ColumnContext& context, WindowTiles shared_tiles)
      : StagedInput(block, context, shared_tiles), DirectOutput(context) {}

  /// Reads each lane from the shared address `offset_of(lane)`.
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

  CSL_INLINE Column(Block /*block*/, const ColumnContext& context, WindowTiles /*shared_tiles*/)
      : DirectOutput(context), plan_(context.plan), origin_(context.address(kWindowInput)) {}

  [[nodiscard]] CSL_INLINE std::uintptr_t address_at_x(int x) const {
    return origin_ + x * plan_.stride[kWindowInput][kX];
  }
  [[nodiscard]] CSL_INLINE std::uintptr_t offset_of_y(int y) const {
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

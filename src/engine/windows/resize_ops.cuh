#pragma once

// The resizing ops for window_kernel.cuh. Each finds its column's inputs along x once, and then
// walks down y, reusing an input row for as long as successive outputs need it.

#include <cmath>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "engine/core/lanes.cuh"
#include "engine/windows/column.cuh"

namespace csl::detail {

/// Remembers an input x for each lane, and reads the lanes from any input row. Only a wide column
/// needs an x for each lane; in the others, all lanes share one.
template <class ColumnT>
class Sources {
 public:
  static constexpr bool kIsWide =
      std::is_same_v<ColumnT, Column<ColumnAccess::wide, kChunkBytes / ColumnT::kLanes>>;
  static constexpr int kCount = kIsWide ? ColumnT::kLanes : 1;

  CSL_INLINE void set(const ColumnT& column, int lane, int x) {
    offsets_[lane] = column.address_at_x(x);
  }

  [[nodiscard]] CSL_INLINE auto read(const ColumnT& column, int y) const {
    if constexpr (kIsWide) {
      return column.read_each([&](int lane) { return offsets_[lane] + column.offset_of_y(y); });
    } else {
      return column.read(offsets_[0] + column.offset_of_y(y));
    }
  }

 private:
  decltype(std::declval<ColumnT>().address_at_x(0)) offsets_[kCount];
};

/// Nearest-neighbour resizing. resize_call() has added the rounding mode's shift to each axis's
/// origin, so the whole part of a position is the input to take.
template <int Size>
struct NearestOp {
  static constexpr int kSize = Size;
  static constexpr bool kMayPack = true;
  static constexpr bool kMayUseWide = true;

  template <class ColumnT>
  CSL_INLINE void walk(ColumnT& column, const ColumnContext& context) const {
    const WindowAxis& x = context.plan.x;
    const WindowAxis& y = context.plan.y;
    Sources<ColumnT> sources;
    Position position = x.at(context.x());
    CSL_UNROLL
    for (int lane = 0; lane < Sources<ColumnT>::kCount; ++lane, position += x.step) {
      sources.set(column, lane, x.nearest_inside(position.whole));
    }
    position = y.at(context.y());
    CSL_NO_UNROLL
    for (std::uint32_t left = context.rows; left > 0;) {
      const int source = position.whole;
      const auto pack = sources.read(column, y.nearest_inside(source));
      CSL_NO_UNROLL
      do {
        column.write(pack);
        position += y.step;
      } while (--left > 0 && position.whole == source);
    }
  }
};

template <class T>
struct BilinearOp {
  using Real = Wide<T>;
  static constexpr int kSize = sizeof(T);
  static constexpr bool kMayPack = true;
  static constexpr bool kMayUseWide = true;

  /// The two inputs on either side of a position along one axis, and the weight of `high`.
  struct Blend {
    int low;
    int high;
    Real weight;

    /// Where only one input counts, on a whole position or past an edge, it is blended with itself
    /// at a weight of 1/2. A weight of 0 would turn an infinite input into NaN.
    CSL_INLINE Blend(const WindowAxis& axis, const Position& position) {
      const auto top_bits = static_cast<std::uint32_t>(position.fraction >> 32);
      low = axis.nearest_inside(position.whole);
      high = top_bits == 0 ? low : axis.nearest_inside(position.whole + 1);
      weight = sizeof(Real) == 4 ? static_cast<Real>(top_bits) * Real{0x1p-32}
                                 : static_cast<Real>(position.fraction) * Real{0x1p-64};
      weight = low == high ? Real{0.5} : weight;
    }
  };

  static CSL_INLINE Real mix(Real a, Real b, Real weight) {
    return std::fma(weight, b, (1 - weight) * a);
  }

  template <class ColumnT>
  CSL_INLINE void walk(ColumnT& column, const ColumnContext& context) const {
    using Values = Lanes<T, ColumnT::kLanes>;
    constexpr int kCount = Sources<ColumnT>::kCount;
    Sources<ColumnT> lefts;
    Sources<ColumnT> rights;
    Real weights[kCount];
    Position position = context.plan.x.at(context.x());
    CSL_UNROLL
    for (int lane = 0; lane < kCount; ++lane, position += context.plan.x.step) {
      const Blend across(context.plan.x, position);
      lefts.set(column, lane, across.low);
      rights.set(column, lane, across.high);
      weights[lane] = across.weight;
    }
    const auto blend_row = [&](int y) {
      const auto left = lefts.read(column, y);
      const auto right = rights.read(column, y);
      return Values::of([&](int lane) {
        return mix(widen_lane<T>(left, lane), widen_lane<T>(right, lane), weights[lane % kCount]);
      });
    };

    // `upper` and `lower` are two input rows, already blended along x. `blended` has their y.
    Values upper{};
    Values lower{};
    Interval blended{-1, -1};
    position = context.plan.y.at(context.y());
    CSL_NO_UNROLL
    for (std::uint32_t row = 0; row < context.rows; ++row, position += context.plan.y.step) {
      const Blend along(context.plan.y, position);
      if (along.low != blended.begin) {
        upper = along.low == blended.end ? lower : blend_row(along.low);
      }
      if (along.high != blended.end) {
        lower = blend_row(along.high);
      }
      blended = {along.low, along.high};
      column.write(
          Values::of([&](int lane) { return mix(upper[lane], lower[lane], along.weight); }).pack());
    }
  }
};

}  // namespace csl::detail

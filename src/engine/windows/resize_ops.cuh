#pragma once

#include <cmath>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "engine/core/lanes.cuh"
#include "engine/windows/column.cuh"

namespace csl::detail {

/// One input of each lane, in any row. The lanes of all but a wide column share their x.
template <class Kind>
class Sources {
 public:
  static constexpr bool kIsWide =
      std::is_same_v<Kind, Column<ColumnAccess::wide, kChunkBytes / Kind::kLanes>>;
  static constexpr int kCount = kIsWide ? Kind::kLanes : 1;

  CSL_INLINE void set(const Kind& column, int lane, int x) { offsets_[lane] = column.across(x); }

  [[nodiscard]] CSL_INLINE auto read(const Kind& column, int y) const {
    if constexpr (kIsWide) {
      return column.read_each([&](int lane) { return offsets_[lane] + column.along(y); });
    } else {
      return column.read(offsets_[0] + column.along(y));
    }
  }

 private:
  decltype(std::declval<Kind>().across(0)) offsets_[kCount];
};

/// The axes' origins hold the rounding.
template <int Size>
struct NearestOp {
  static constexpr int kSize = Size;
  static constexpr bool kMayPack = true;
  static constexpr bool kMayWiden = true;

  template <class Kind>
  CSL_INLINE void walk(Kind& column, const ColumnContext& site) const {
    const WindowAxis& x = site.plan.x;
    const WindowAxis& y = site.plan.y;
    Sources<Kind> sources;
    Position position = x.at(site.x());
    CSL_UNROLL
    for (int lane = 0; lane < Sources<Kind>::kCount; ++lane, position += x.step) {
      sources.set(column, lane, x.nearest_inside(position.whole));
    }
    position = y.at(site.y());
    CSL_NO_UNROLL
    for (std::uint32_t left = site.rows; left > 0;) {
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
  static constexpr bool kMayWiden = true;

  /// Two neighbours, and the weight of the second.
  struct Blend {
    int low;
    int high;
    Real weight;

    /// An input that stands alone is blended with itself, so no infinity meets a weight of 0.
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

  template <class Kind>
  CSL_INLINE void walk(Kind& column, const ColumnContext& site) const {
    using Values = Lanes<T, Kind::kLanes>;
    constexpr int kCount = Sources<Kind>::kCount;
    Sources<Kind> lefts;
    Sources<Kind> rights;
    Real weights[kCount];
    Position position = site.plan.x.at(site.x());
    CSL_UNROLL
    for (int lane = 0; lane < kCount; ++lane, position += site.plan.x.step) {
      const Blend across(site.plan.x, position);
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

    Values upper{};
    Values lower{};
    Interval held{-1, -1};
    position = site.plan.y.at(site.y());
    CSL_NO_UNROLL
    for (std::uint32_t row = 0; row < site.rows; ++row, position += site.plan.y.step) {
      const Blend along(site.plan.y, position);
      if (along.low != held.begin) {
        upper = along.low == held.end ? lower : blend_row(along.low);
      }
      if (along.high != held.end) {
        lower = blend_row(along.high);
      }
      held = {along.low, along.high};
      column.write(
          Values::of([&](int lane) { return mix(upper[lane], lower[lane], along.weight); }).pack());
    }
  }
};

}  // namespace csl::detail

#pragma once

// The pooling ops for window_kernel.cuh. Each gives a `Fold` to the sliding window of slide.cuh.

#include <cmath>
#include <cstdint>

#include "csl/device/math.cuh"
#include "engine/core/lanes.cuh"
#include "engine/core/scaled.cuh"
#include "engine/windows/slide.cuh"

namespace csl::detail {

/// Slides a pooling's window down a column, with fast paths for the heights 3, 2 and 5.
template <class ColumnT, class Fold>
CSL_INLINE void slide_pool(const ColumnT& column, const ColumnContext& context, Fold& fold) {
  Slide<ColumnT, Fold>(column, context, fold).template run<3, 2, 5>();
}

template <class T>
struct MaxPoolOp {
  static constexpr int kSize = sizeof(T);
  static constexpr bool kMayPack = true;
  static constexpr bool kMayUseWide = false;

  template <class ColumnT>
  struct Fold {
    using Pack = Bits<kSize * ColumnT::kLanes>;
    ColumnT& column;

    static CSL_INLINE Pack none() {
      return splat<sizeof(Pack)>(bit_cast<Bits<kSize>>(numeric_cast<T>(-INFINITY)));
    }
    static CSL_INLINE Pack take(const Pack& pack, const Tap& /*tap*/) { return pack; }
    static CSL_INLINE Pack combine(const Pack& a, const Pack& b) { return pack_maximum<T>(a, b); }
    CSL_INLINE void emit(const Pack& total, int /*y*/) { column.write(total); }
  };

  template <class ColumnT>
  CSL_INLINE void walk(ColumnT& column, const ColumnContext& context) const {
    Fold<ColumnT> fold{column};
    slide_pool(column, context, fold);
  }
};

/// Max pooling that also writes each maximum's row-major index in the input. The first NaN wins, or
/// else the first maximum. A window with no tap inside the input gets the index -1.
template <class T>
struct IndexedMaxPoolOp {
  static constexpr int kSize = sizeof(T);
  static constexpr bool kMayPack = false;
  static constexpr bool kMayUseWide = false;

  bool has_wide_indices;  ///< Whether the indices are i64 and not i32.

  template <class ColumnT>
  struct Fold {
    using Values = Lanes<T, ColumnT::kLanes>;

    struct Best {
      Values top;
      int at[ColumnT::kLanes];  ///< The index of `top` in its x-y plane, or -1 for none yet.
    };

    ColumnT& column;
    const ColumnContext& context;
    bool has_wide_indices;
    std::uintptr_t next_index;  ///< The address for the first lane's next index.

    static CSL_INLINE Best all_at(const Values& values, int at) {
      Best best{values, {}};
      CSL_UNROLL
      for (int& place : best.at) {
        place = at;
      }
      return best;
    }

    static CSL_INLINE Best none() {
      return all_at(Values::of([](int /*lane*/) { return -INFINITY; }), -1);
    }

    [[nodiscard]] CSL_INLINE Best take(const Bits<kSize * ColumnT::kLanes>& pack,
                                       const Tap& tap) const {
      return all_at(Values::of([&](int lane) { return widen_lane<T>(pack, lane); }),
                    tap.y * context.plan.x.extent + tap.x);
    }

    static CSL_INLINE Best combine(Best best, const Best& later) {
      CSL_UNROLL
      for (int lane = 0; lane < ColumnT::kLanes; ++lane) {
        if (best.at[lane] < 0 || math::beats(later.top[lane], best.top[lane])) {
          best.top.values[lane] = later.top[lane];
          best.at[lane] = later.at[lane];
        }
      }
      return best;
    }

    CSL_INLINE void emit(const Best& best, int /*y*/) {
      column.write(best.top.pack());
      const auto& strides = context.plan.stride;
      CSL_UNROLL
      for (int lane = 0; lane < ColumnT::kLanes; ++lane) {
        const std::uint32_t step = context.lane_step(lane);
        const std::uint64_t plane =
            context.address(kPlaneIndex) + step * strides[kPlaneIndex][kLaneAxis];
        const std::uint64_t index = best.at[lane] < 0 ? ~std::uint64_t{0} : plane + best.at[lane];
        char* const target =
            in_global_memory(pointer_to(next_index + step * strides[kIndexOutput][kLaneAxis]));
        has_wide_indices ? store_bits(target, bit_cast<Bits<8>>(index))
                         : store_bits(target, Bits<4>{{static_cast<std::uint32_t>(index)}});
      }
      next_index += strides[kIndexOutput][kY];
    }
  };

  template <class ColumnT>
  CSL_INLINE void walk(ColumnT& column, const ColumnContext& context) const {
    Fold<ColumnT> fold{column, context, has_wide_indices, context.address(kIndexOutput)};
    Slide<ColumnT, Fold<ColumnT>>(column, context, fold).template run<3, 2>();
  }
};

/// Average pooling. It sums plainly, and sums a column again with scaling if a mean is not finite.
template <class T>
struct AveragePoolOp {
  static constexpr int kSize = sizeof(T);
  static constexpr bool kMayPack = true;
  static constexpr bool kMayUseWide = false;
  static constexpr bool kMayOverflow = kNeedsScaling<T>;
  /// Left alone, nvcc takes a few more for eight lanes, and an SM then holds one block fewer.
  static constexpr int kPackedRegisters = kSize == 2 ? 72 : 0;

  /// The input coordinates that count towards a mean's divisor. They include the padding if the
  /// call counts it.
  Interval counted_x;
  Interval counted_y;

  template <class ColumnT>
  struct Fold {
    using Sums = Lanes<T, ColumnT::kLanes>;

    ColumnT& column;
    const WindowAxis& along_y;
    Interval counted_y;
    int width;  ///< The number of taps along x that count, which is the same for the whole column.
    /// The reciprocal of the divisor, for a window whose rows all count.
    Wide<T> usual_scale = scale_for(along_y.taps);
    bool is_finite = true;  ///< Whether all the means so far are finite.

    [[nodiscard]] CSL_INLINE Wide<T> scale_for(int height) const {
      return math::quotient<T>(1, static_cast<Wide<T>>(width) * static_cast<Wide<T>>(height));
    }

    static CSL_INLINE Sums none() { return {}; }

    static CSL_INLINE Sums take(const Bits<kSize * ColumnT::kLanes>& pack, const Tap& tap) {
      return Sums::of([&, counted = tap.zero_if_repeated(pack)](int lane) {
        return widen_lane<T>(counted, lane);
      });
    }

    static CSL_INLINE Sums combine(const Sums& a, const Sums& b) { return a + b; }

    /// The reciprocal of the divisor, for the window that starts at input row `y`.
    [[nodiscard]] CSL_INLINE Wide<T> scale_at(int y) const {
      if (y < counted_y.begin || y + along_y.reach() >= counted_y.end) {
        const Interval taps = along_y.taps_inside(y, counted_y);
        return scale_for(taps.end - taps.begin);
      }
      return usual_scale;
    }

    CSL_INLINE void emit(const Sums& sums, int y) {
      const Wide<T> scale = scale_at(y);
      column.write(Sums::of([&](int lane) {
                     const Wide<T> mean = sums[lane] * scale;
                     is_finite &= std::fabs(mean) <= FloatRange<Wide<T>>::kLargest;
                     return mean;
                   }).pack());
    }
  };

  /// Keeps a second sum, of the inputs divided by 2^64, and uses it where the plain sum is not
  /// finite.
  template <class ColumnT>
  struct CarefulFold {
    using Plain = Fold<ColumnT>;
    using Sums = typename Plain::Sums;

    struct Both {
      Sums plain;
      Sums scaled;
    };

    Plain plain;

    static CSL_INLINE Both none() { return {}; }

    static CSL_INLINE Both take(const Bits<kSize * ColumnT::kLanes>& pack, const Tap& tap) {
      const Sums values = Plain::take(pack, tap);
      return {values, Sums::of([&](int lane) { return values[lane] * Wide<T>{0x1p-64}; })};
    }

    static CSL_INLINE Both combine(const Both& a, const Both& b) {
      return {a.plain + b.plain, a.scaled + b.scaled};
    }

    CSL_INLINE void emit(const Both& sums, int y) const {
      constexpr Wide<T> kLargest = FloatRange<Wide<T>>::kLargest;
      const Wide<T> scale = plain.scale_at(y);
      plain.column.write(Sums::of([&](int lane) {
                           if (std::isfinite(sums.plain[lane])) {
                             return sums.plain[lane] * scale;
                           }
                           // The mean of finite values may round up to infinity, so it is clamped
                           // unless an input was infinite.
                           const Wide<T> mean = sums.scaled[lane] * scale * Wide<T>{0x1p64};
                           return std::isinf(sums.scaled[lane])
                                      ? mean
                                      : math::clamp(mean, -kLargest, kLargest);
                         }).pack());
    }
  };

  /// Returns whether the means are right, which they are if all are finite.
  template <class ColumnT>
  CSL_INLINE bool walk(ColumnT& column, const ColumnContext& context) const {
    Fold<ColumnT> fold = start(column, context);
    slide_pool(column, context, fold);
    return fold.is_finite;
  }

  template <class ColumnT>
  CSL_INLINE void walk_slow_path(ColumnT& column, const ColumnContext& context) const {
    CarefulFold<ColumnT> fold{start(column, context)};
    Slide<ColumnT, CarefulFold<ColumnT>>(column, context, fold).run_apart();
  }

  template <class ColumnT>
  [[nodiscard]] CSL_INLINE Fold<ColumnT> start(ColumnT& column,
                                               const ColumnContext& context) const {
    const WindowAxis& x = context.plan.x;
    const Interval taps =
        x.taps_inside(x.origin.whole + static_cast<int>(context.x()) * x.step.whole, counted_x);
    return {column, context.plan.y, counted_y, taps.end - taps.begin};
  }
};

}  // namespace csl::detail

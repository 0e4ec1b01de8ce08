#pragma once

#include "engine/core/lanes.cuh"
#include "engine/core/lrn_formula.cuh"
#include "engine/windows/slide.cuh"

namespace csl::detail {

/// LRN as a window op, for any size and any number of channels. The channels are y, and there is no
/// x. It serves the calls that the row engine's LrnKernel does not take.
template <class T>
struct LrnOp {
  static constexpr int kSize = sizeof(T);
  static constexpr bool kMayPack = false;
  static constexpr bool kMayUseWide = false;

  LrnFormula<T> formula;

  /// Sums the squares of a window's channels; see slide.cuh.
  template <class ColumnT>
  struct Fold {
    using Sums = Lanes<T, ColumnT::kLanes>;

    ColumnT& column;
    const LrnOp& op;
    const WindowAxis& channels;

    static CSL_INLINE Sums none() { return {}; }

    static CSL_INLINE Sums take(const Bits<kSize * ColumnT::kLanes>& pack, const Tap& /*tap*/) {
      return Sums::of(
          [&](int lane) { return widen_lane<T>(pack, lane) * widen_lane<T>(pack, lane); });
    }

    static CSL_INLINE Sums combine(const Sums& a, const Sums& b) { return a + b; }

    [[nodiscard]] CSL_INLINE auto read(int y) const {
      return column.read(column.address_at_x(0) + column.offset_of_y(y));
    }

    CSL_INLINE void emit(const Sums& sums, int y) {
      // The window starts at channel y, and this is the channel that it normalises.
      const auto pack = read(y - channels.origin.whole);
      bool holds = true;
      Sums results = Sums::of([&](int lane) {
        return op.formula.fast_path(holds, widen_lane<T>(pack, lane), sums[lane]);
      });
      if (CSL_UNLIKELY(!holds)) {
        results = Sums::of([&](int lane) {
          return op.formula.slow_path(
              widen_lane<T>(pack, lane), greater(y, 0), lesser(y + channels.taps, channels.extent),
              [&](int channel) { return widen_lane<T>(read(channel), lane); });
        });
      }
      column.write(results.pack());
    }
  };

  template <class ColumnT>
  CSL_INLINE void walk(ColumnT& column, const ColumnContext& context) const {
    Fold<ColumnT> fold{column, *this, context.plan.y};
    Slide<ColumnT, Fold<ColumnT>>(column, context, fold).run_apart();
  }
};

}  // namespace csl::detail

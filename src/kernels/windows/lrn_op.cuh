#pragma once

#include "lrn_factor.cuh"
#include "slide.cuh"
#include "staging/lanes.cuh"

namespace csl::detail {

/// LRN of any size, over any number of channels.
template <class T>
struct LrnOp {
  static constexpr int kSize = sizeof(T);
  static constexpr bool kMayPack = false;
  static constexpr bool kMayWiden = false;

  fn::LrnFactor<T> factor;

  template <class Kind>
  struct Fold {
    using Sums = Lanes<T, Kind::kLanes>;

    Kind& column;
    const LrnOp& op;
    int centre;  ///< In the window.

    static CSL_INLINE Sums none() { return {}; }

    static CSL_INLINE Sums take(const Bits<kSize * Kind::kLanes>& pack, const Tap& /*tap*/) {
      return Sums::of(
          [&](int lane) { return widen_lane<T>(pack, lane) * widen_lane<T>(pack, lane); });
    }

    static CSL_INLINE Sums merge(const Sums& a, const Sums& b) { return a + b; }

    CSL_INLINE void emit(const Sums& sums, int y) {
      const auto pack = column.read(column.across(0) + column.along(y + centre));
      column.write(Sums::of([&](int lane) {
                     return widen_lane<T>(pack, lane) * op.factor(sums[lane]);
                   }).pack());
    }
  };

  template <class Kind>
  CSL_INLINE void walk(Kind& column, const ColumnSite& site) const {
    Fold<Kind> fold{column, *this, -site.plan.y.origin.whole};
    Slide<Kind, Fold<Kind>>(column, site, fold).run_apart();
  }
};

}  // namespace csl::detail

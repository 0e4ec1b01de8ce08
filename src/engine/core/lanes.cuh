#pragma once

// Maths on all lanes of a pack.

#include <cmath>
#include <cstdint>
#include <type_traits>

#include "csl/device/math.cuh"
#include "csl/device/pack.cuh"
#include "csl/engine/core/pack_op.cuh"

namespace csl::detail {

/// The `Count` lanes of a pack of `T`, each widened to Wide<T>.
template <class T, int Count>
struct Lanes {
  Wide<T> values[Count];

  /// Builds one with `value_at(lane)` in each lane.
  template <class ValueAt>
  static CSL_INLINE Lanes of(const ValueAt& value_at) {
    Lanes lanes;
    set_lanes(lanes.values, value_at);
    return lanes;
  }

  CSL_INLINE Wide<T> operator[](int lane) const { return values[lane]; }

  CSL_INLINE Lanes operator+(const Lanes& other) const {
    return of([&](int lane) { return values[lane] + other[lane]; });
  }

  [[nodiscard]] CSL_INLINE Bits<sizeof(T) * Count> pack() const { return narrow_pack<T>(values); }
};

/// Applies `f` lane by lane to one or more packs of `T`, widened, and rounds the results to `T`.
template <class T, class F, int Bytes, class... More>
CSL_INLINE Bits<Bytes> map_lanes(const F& f, const Bits<Bytes>& pack, const More&... more) {
  return narrow_results<T, Bytes / sizeof(T)>(
      [&](int lane) { return f(widen_lane<T>(pack, lane), widen_lane<T>(more, lane)...); });
}

/// map_lanes() that first tries the fast path of `f`, if it has one (see kHasFastPath). Unlike
/// PackOp it keeps the slow path inline, since a call makes the row kernels spill registers.
template <class T, class F, int Bytes, class... More>
CSL_INLINE Bits<Bytes> map_lanes_fast(const F& f, const Bits<Bytes>& pack, const More&... more) {
  if constexpr (kHasFastPath<F, TypeList<Wide<T>, decltype(widen_lane<T>(more, 0))...>>) {
    bool holds = true;
    const auto fast_path = [&](auto... values) { return f.fast_path(holds, values...); };
    const Bits<Bytes> results = map_lanes<T>(fast_path, pack, more...);
    if (holds) {
      return results;
    }
  }
  return map_lanes<T>(f, pack, more...);
}

/// Does `total = add(total, x, position)` for the value x in each lane in turn, and returns the
/// total. Lane 0 has the position `first`.
template <class T, class Total, int Bytes, class Add>
CSL_INLINE Total fold_lanes(Total total, const Bits<Bytes>& pack, std::uint32_t first,
                            const Add& add) {
  CSL_UNROLL
  for (int lane = 0; lane < Bytes / static_cast<int>(sizeof(T)); ++lane) {
    total = add(total, widen_lane<T>(pack, lane), first + lane);
  }
  return total;
}

/// The lane-by-lane math::maximum() of two packs. From sm_80, 16-bit floats are compared in pairs.
template <class T, int Bytes>
CSL_INLINE Bits<Bytes> pack_maximum(Bits<Bytes> a, const Bits<Bytes>& b) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  if constexpr (sizeof(T) == 2 && Bytes > 2) {
    using Pair = std::conditional_t<std::is_same_v<T, __half>, __half2, __nv_bfloat162>;
    CSL_UNROLL
    for (int w = 0; w < Bytes / 4; ++w) {
      a.words[w] = bit_cast<std::uint32_t>(
          __hmax2_nan(bit_cast<Pair>(a.words[w]), bit_cast<Pair>(b.words[w])));
    }
    return a;
  }
#endif
  return map_lanes<T>([](Wide<T> x, Wide<T> y) { return math::maximum(x, y); }, a, b);
}

template <class T, int Bytes>
CSL_INLINE Wide<T> largest_lane(const Bits<Bytes>& pack) {
  if constexpr (Bytes == sizeof(T)) {
    return widen_lane<T>(pack, 0);
  } else if constexpr (Bytes == 2 * sizeof(T)) {
    return math::maximum(widen_lane<T>(pack, 0), widen_lane<T>(pack, 1));
  } else {
    return largest_lane<T>(
        pack_maximum<T>(lane_of<Bytes / 2>(pack, 0), lane_of<Bytes / 2>(pack, 1)));
  }
}

/// A pack of `T` with only the sign bit set in each lane.
template <class T, int Bytes>
CSL_INLINE Bits<Bytes> sign_bits() {
  return splat<Bytes>(bit_cast<Bits<sizeof(T)>>(numeric_cast<T>(-0.0F)));
}

template <class T, int Bytes>
CSL_INLINE bool all_finite(Bits<Bytes> pack) {
  CSL_UNROLL
  for (int w = 0; w < Bits<Bytes>::kWords; ++w) {
    pack.words[w] &= ~sign_bits<T, Bytes>().words[w];
  }
  return largest_lane<T>(pack) < INFINITY;
}

/// (a + b) / 2 in each lane, computed so that it cannot overflow.
template <class T, int Bytes>
CSL_INLINE Bits<Bytes> half_sums(const Bits<Bytes>& a, const Bits<Bytes>& b) {
  return map_lanes<T>([](Wide<T> x, Wide<T> y) { return x / 2 + y / 2; }, a, b);
}

template <class Real>
CSL_INLINE Real median(Real a, Real b, Real c) {
  return std::fmax(std::fmin(a, b), std::fmin(std::fmax(a, b), c));
}

/// The median of a pack's first three lanes. A pack of two lanes uses lane 0 twice.
template <class T, int Bytes>
CSL_INLINE Wide<T> median_lane(const Bits<Bytes>& pack) {
  return median(widen_lane<T>(pack, 0), widen_lane<T>(pack, 1),
                widen_lane<T>(pack, 2 % (Bytes / sizeof(T))));
}

template <class T, int Bytes>
CSL_INLINE Bits<Bytes> negated_if(bool negates, Bits<Bytes> pack) {
  const auto signs = sign_bits<T, Bytes>();
  CSL_UNROLL
  for (int w = 0; w < Bits<Bytes>::kWords; ++w) {
    pack.words[w] ^= negates ? signs.words[w] : 0;
  }
  return pack;
}

}  // namespace csl::detail

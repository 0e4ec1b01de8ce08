#pragma once

#include <cstddef>
#include <type_traits>

#include "csl/device/arithmetic.cuh"
#include "csl/device/numeric_cast.hpp"
#include "csl/device/pack.cuh"

namespace csl::detail {

template <class Out, int Lanes, class Result>
CSL_INLINE Bits<sizeof(Out) * Lanes> narrow_pack(const Result (&results)[Lanes]) {
  // One instruction rounds a pair of floats to 16 bits.
  constexpr bool kInPairs =
      std::is_same_v<Result, float> && kIsNarrowFloat<Out> && sizeof(Out) == 2 && Lanes > 1;
  if constexpr (kInPairs) {
    return pack_lanes<4, Lanes / 2>([&](int pair) {
      if constexpr (std::is_same_v<Out, __half>) {
        return bit_cast<Bits<4>>(__floats2half2_rn(results[2 * pair], results[2 * pair + 1]));
      } else {
        return bit_cast<Bits<4>>(__floats2bfloat162_rn(results[2 * pair], results[2 * pair + 1]));
      }
    });
  } else {
    return pack_lanes<sizeof(Out), Lanes>(
        [&](int lane) { return bit_cast<Bits<sizeof(Out)>>(numeric_cast<Out>(results[lane])); });
  }
}

// nvcc only warns when device code calls a host-only functor, and then drops the call.
#ifdef __NVCC__
#pragma nv_diagnostic push
#pragma nv_diag_error 20011, 20013, 20014, 20015
#endif

/// A functor lifted to untyped packs: all that a kernel knows of an op. It widens the inputs,
/// applies the functor, and rounds once to `Out`.
template <class Functor, class Out, class... In>
struct PackOp {
  static constexpr std::size_t kInputs = sizeof...(In);
  static constexpr int kLanes = kPackLanes<Out, In...>;
  static constexpr int kOutSize = sizeof(Out);
  static constexpr int kInputSizes[] = {static_cast<int>(sizeof(In))..., 0};
  static constexpr int kInputBytes = (0 + ... + static_cast<int>(sizeof(In)));

  template <std::size_t I>
  static constexpr int kSize = kInputSizes[I];

  Functor functor;

  template <int Lanes>
  CSL_INLINE Bits<kOutSize * Lanes> apply(const Bits<sizeof(In) * Lanes>&... packs) const {
    if constexpr (std::is_same_v<Functor, fn::Identity> && (std::is_same_v<Out, In> && ...)) {
      return (packs, ...);
    } else {
      const auto result_at = [&]([[maybe_unused]] int lane) {
        return functor(widen(bit_cast<In>(lane_of<sizeof(In)>(packs, lane)))...);
      };
      decltype(result_at(0)) results[Lanes];
      CSL_UNROLL
      for (int lane = 0; lane < Lanes; ++lane) {
        results[lane] = result_at(lane);
      }
      return narrow_pack<Out>(results);
    }
  }
};

#ifdef __NVCC__
#pragma nv_diagnostic pop
#endif

}  // namespace csl::detail

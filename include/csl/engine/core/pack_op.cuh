#pragma once

// Turns a functor on single values into an op on packs of untyped bytes, which is what the
// elementwise kernels run. Pairs of lanes are converted together where the GPU has an instruction
// for that.

#include <type_traits>
#include <utility>

#include "csl/device/arithmetic.cuh"
#include "csl/device/numeric_cast.hpp"
#include "csl/engine/core/signature.cuh"

namespace csl::detail {

/// Sets each of a pack's values to `value_at(lane)`.
template <class Value, int Lanes, class ValueAt>
CSL_INLINE void set_lanes(Value (&values)[Lanes], const ValueAt& value_at) {
  CSL_UNROLL
  for (int lane = 0; lane < Lanes; ++lane) {
    values[lane] = value_at(lane);
  }
}

template <class Fp8>
inline constexpr auto kFp8Kind = std::is_same_v<Fp8, __nv_fp8_e4m3> ? __NV_E4M3 : __NV_E5M2;

/// Element `lane` of a pack of `T`, widened to the type that a functor takes.
template <class T, int Bytes>
CSL_INLINE Wide<T> widen_lane(const Bits<Bytes>& pack, int lane) {
  if constexpr (std::is_same_v<T, bool>) {
    return lane_of<1>(pack, lane).words[0] != 0;  // A caller's true may be any byte but 0.
  } else if constexpr (kIsFp8<T> && Bytes > 1) {
    // One instruction converts a pair.
    const __half2 pair =
        __nv_cvt_fp8x2_to_halfraw2(lane_of<2>(pack, lane / 2).words[0], kFp8Kind<T>);
    return lane % 2 == 0 ? __low2float(pair) : __high2float(pair);
  } else if constexpr (std::is_same_v<T, __nv_bfloat16> && Bytes > 2) {
    // nvcc would shift an odd lane down and up again.
    const std::uint32_t pair = pack.words[lane / 2];
    return bit_cast<float>(lane % 2 == 0 ? pair << 16 : pair & 0xffff0000);
  } else {
    return widen(bit_cast<T>(lane_of<sizeof(T)>(pack, lane)));
  }
}

template <class T, int Size, int Lanes, int Packs>
CSL_INLINE Wide<T> widen_lane(const Repeated<Size, Lanes, Packs>& packs, int lane) {
  return widen_lane<T>(packs.values[lane / Lanes], 0);
}

/// Rounds two floats to the narrow float `Out`, in one instruction.
template <class Out>
CSL_INLINE Bits<2 * sizeof(Out)> narrow_pair(float low, float high) {
  if constexpr (kIsFp8<Out>) {
    return {{__nv_cvt_float2_to_fp8x2({low, high}, __NV_SATFINITE, kFp8Kind<Out>)}};
  } else if constexpr (std::is_same_v<Out, __half>) {
    return bit_cast<Bits<4>>(__floats2half2_rn(low, high));
  } else {
    return bit_cast<Bits<4>>(__floats2bfloat162_rn(low, high));
  }
}

/// Converts each result to `Out` as numeric_cast() does, and packs them.
template <class Out, int Lanes, class Result>
CSL_INLINE Bits<sizeof(Out) * Lanes> narrow_pack(const Result (&results)[Lanes]) {
  constexpr bool kViaFloat =
      std::is_same_v<Result, float> ||
      (std::is_integral_v<Result> && (sizeof(Result) <= 2 || !std::is_same_v<Out, __nv_bfloat16>));
  if constexpr (kViaFloat && kIsNarrowFloat<Out> && Lanes > 1) {
    return pack_lanes<2 * sizeof(Out), Lanes / 2>(
        [&](int pair) { return narrow_pair<Out>(results[2 * pair], results[2 * pair + 1]); });
  } else {
    return pack_lanes<sizeof(Out), Lanes>(
        [&](int lane) { return bit_cast<Bits<sizeof(Out)>>(numeric_cast<Out>(results[lane])); });
  }
}

/// The pack of `Out` that has `result_at(lane)` in each lane, converted as by narrow_pack().
template <class Out, int Lanes, class ResultAt>
CSL_INLINE Bits<sizeof(Out) * Lanes> narrow_results(const ResultAt& result_at) {
  decltype(result_at(0)) results[Lanes];
  set_lanes(results, result_at);
  return narrow_pack<Out>(results);
}

// nvcc only warns when device code calls a host-only functor, and then drops the call.
#ifdef __NVCC__
#pragma nv_diagnostic push
#pragma nv_diag_error 20011, 20013, 20014, 20015
#endif

/// A functor may have a branch-free `fast_path(bool& holds, inputs...)`, which sets `holds` to
/// false if its result may be wrong. PackOp runs it on all lanes, and redoes the pack with
/// `operator()` if any lane failed. The code then branches once for each pack, not once for each
/// lane.
template <class Functor, class Inputs, class = void>
inline constexpr bool kHasFastPath = false;

template <class Functor, class... In>
inline constexpr bool kHasFastPath<Functor, TypeList<In...>,
                                   std::void_t<decltype(std::declval<const Functor&>().fast_path(
                                       std::declval<bool&>(), std::declval<In>()...))>> = true;

/// Calls the functor out of line, so that each lane does not get its own copy of the slow path.
template <class Functor, class... In>
[[gnu::noinline]] CSL_HOST_DEVICE auto call_outlined(Functor functor, In... inputs) {
  return functor(inputs...);
}

/// A functor lifted to untyped packs. It widens the inputs, applies the functor, and rounds once to
/// `Out`.
template <class Functor, class Out, class... In>
struct PackOp : Signature<sizeof(Out), sizeof(In)...> {
  Functor functor;

  explicit PackOp(Functor wrapped = {}) : functor(std::move(wrapped)) {}

  template <int Lanes, class... Packs>
  [[nodiscard]] CSL_INLINE Bits<sizeof(Out) * Lanes> apply(const Packs&... packs) const {
    if constexpr (std::is_same_v<Functor, fn::Identity> && (std::is_same_v<Out, In> && ...)) {
      return (packs, ...);
    } else if constexpr (kHasFastPath<Functor, TypeList<Wide<In>...>>) {
      bool holds = true;
      const auto results = narrow_results<Out, Lanes>(
          [&](int lane) { return functor.fast_path(holds, widen_lane<In>(packs, lane)...); });
      if (holds) {
        return results;
      }
      return narrow_results<Out, Lanes>(
          [&](int lane) { return call_outlined(functor, widen_lane<In>(packs, lane)...); });
    } else {
      return narrow_results<Out, Lanes>(
          [&]([[maybe_unused]] int lane) { return functor(widen_lane<In>(packs, lane)...); });
    }
  }
};

#ifdef __NVCC__
#pragma nv_diagnostic pop
#endif

}  // namespace csl::detail

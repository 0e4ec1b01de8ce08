#pragma once

#include <cstddef>
#include <type_traits>

#include "csl/device/bits.cuh"
#include "csl/device/integer.hpp"
#include "csl/device/pack.cuh"

namespace csl::detail {

/// Packs that each repeat one element. What an op works out from one lane serves the rest.
template <int Size, int Lanes, int Packs>
struct Repeated {
  Bits<Size> values[Packs];
};

/// The sizes of an op's elements: all that the elementwise kernels know of its types. An op derives
/// from this, and adds `apply<Lanes>(packs...)`.
template <int OutSize, int... InSizes>
struct Signature {
  using Sizes = Signature;

  static constexpr std::size_t kInputs = sizeof...(InSizes);
  static constexpr int kOutSize = OutSize;
  static constexpr int kInputSizes[kInputs + 1] = {InSizes..., 0};
  static constexpr int kInputBytes = (0 + ... + InSizes);

  template <std::size_t I>
  static constexpr int kSize = kInputSizes[I];

  /// Later inputs may take two loads a pack. They are often wide parameters of narrow data.
  static constexpr int kLanes =
      lesser(kMaxPackBytes / greater(OutSize, kInputSizes[0]), 2 * kPackLanes<Bits<InSizes>...>);

  /// An op may set this, and replace the two functions below, to read smaller inputs too.
  static constexpr bool kSizesVary = false;

  template <std::size_t I>
  [[nodiscard]] static CSL_INLINE int size() {
    return kSize<I>;
  }

  /// Returns `read(size<I>())`, a pack of `Lanes`, where the size is a std::integral_constant.
  template <std::size_t I, int Lanes, class Read>
  static CSL_INLINE auto read_sized(const Read& read) {
    return read(std::integral_constant<int, kSize<I>>{});
  }
};

}  // namespace csl::detail

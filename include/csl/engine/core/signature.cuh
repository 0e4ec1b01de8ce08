#pragma once

#include <cstddef>
#include <type_traits>

#include "csl/device/bits.cuh"
#include "csl/device/integer.hpp"
#include "csl/device/pack.cuh"

namespace csl::detail {

/// Stands for `Packs` packs in each of which all `Lanes` lanes are equal, as in a broadcast input.
/// It stores one element for each pack, and what an op works out from one lane serves the rest.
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

  /// The number of lanes in the op's packs. A pack of the output or of the first input fits in 16
  /// bytes. A pack of a later input may take two loads, since those inputs are often wide
  /// parameters of narrow data.
  static constexpr int kLanes =
      lesser(kMaxPackBytes / greater(OutSize, kInputSizes[0]), 2 * kPackLanes<Bits<InSizes>...>);

  /// An op whose inputs' element sizes are known only at run time sets this, and replaces the two
  /// functions below. `InSizes` are then the largest sizes that it reads.
  static constexpr bool kSizesVary = false;

  /// The element size of input `I`, in bytes.
  template <std::size_t I>
  [[nodiscard]] static CSL_INLINE int size() {
    return kSize<I>;
  }

  /// Calls `read` with the element size of input `I`, as a std::integral_constant, and returns the
  /// pack of `Lanes` elements that it reads.
  template <std::size_t I, int Lanes, class Read>
  static CSL_INLINE auto read_sized(const Read& read) {
    return read(std::integral_constant<int, kSize<I>>{});
  }
};

}  // namespace csl::detail

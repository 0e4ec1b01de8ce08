#pragma once

#include <cstdint>

#include "csl/device/intrinsics.cuh"
#include "csl/engine/core/operand.hpp"
#include "csl/engine/core/pack_op.cuh"

namespace csl::detail {

/// Values in global memory, such as weights, that go with a row fragment's elements. They are
/// indexed by the same positions.
template <class T>
class FragmentParameter {
 public:
  /// `stride` is in bytes. If `address` is 0 the operand is absent, and every value is `otherwise`.
  /// `by_lanes` makes has_packs() false for every position.
  CSL_INLINE FragmentParameter(std::uintptr_t address, std::int64_t stride, float otherwise,
                               bool by_lanes = false)
      : address_(address), stride_(stride), otherwise_(otherwise), by_lanes_(by_lanes) {}

  [[nodiscard]] CSL_INLINE bool is_constant() const { return stride_ == 0; }

  [[nodiscard]] CSL_INLINE Wide<T> operator[](std::uint32_t position) const {
    return address_ == 0 ? otherwise_ : widen_lane<T>(load_bits<sizeof(T)>(at(position)), 0);
  }

  /// Whether to read the packs from `position` on in one load each, which needs them to be aligned.
  /// This and pack() assume that the values are contiguous.
  [[nodiscard]] CSL_INLINE bool has_packs(std::uint32_t position) const {
    return !by_lanes_ && (address_ == 0 || (address_ + position * sizeof(T)) % kChunkBytes == 0);
  }

  /// The pack that starts at `position`. It takes one load if `kWhole`, and otherwise one for each
  /// lane. The values come from L1 and the kernel is instruction-bound, so that measures faster
  /// than loading words or chunks and shifting them into place.
  template <bool kWhole>
  [[nodiscard]] CSL_INLINE Bits<kChunkBytes> pack(std::uint32_t position) const {
    if (address_ == 0) {
      return splat<kChunkBytes>(bit_cast<Bits<sizeof(T)>>(numeric_cast<T>(otherwise_)));
    }
    const char* const first = in_global_memory(pointer_to(address_)) + position * sizeof(T);
    return kWhole ? load_bits<kChunkBytes>(first) : load_lanes<sizeof(T), kPackLanes<T>>(first);
  }

 private:
  [[nodiscard]] CSL_INLINE const char* at(std::uint32_t position) const {
    return in_global_memory(pointer_to(address_ + position * stride_));
  }

  std::uintptr_t address_;
  std::int64_t stride_;
  float otherwise_;
  bool by_lanes_;
};

}  // namespace csl::detail

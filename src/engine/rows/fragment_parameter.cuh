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
  CSL_INLINE FragmentParameter(std::uintptr_t address, std::int64_t stride, float otherwise)
      : address_(address), stride_(stride), otherwise_(otherwise) {}

  [[nodiscard]] CSL_INLINE bool is_constant() const { return stride_ == 0; }

  [[nodiscard]] CSL_INLINE Wide<T> operator[](std::uint32_t position) const {
    return address_ == 0 ? otherwise_ : widen_lane<T>(load_bits<sizeof(T)>(at(position)), 0);
  }

  /// Whether the packs from `position` on are aligned, so that each takes one load. This and pack()
  /// assume that the values are contiguous.
  [[nodiscard]] CSL_INLINE bool has_packs(std::uint32_t position) const {
    return address_ == 0 || (address_ + position * sizeof(T)) % kChunkBytes == 0;
  }

  /// The pack that starts at `position`: in one load if `kWhole`, or else lane by lane.
  template <bool kWhole>
  [[nodiscard]] CSL_INLINE Bits<kChunkBytes> pack(std::uint32_t position) const {
    if (address_ == 0) {
      return splat<kChunkBytes>(bit_cast<Bits<sizeof(T)>>(numeric_cast<T>(otherwise_)));
    }
    const char* const first = in_global_memory(pointer_to(address_)) + position * sizeof(T);
    if constexpr (kWhole) {
      return load_bits<kChunkBytes>(first);
    } else {
      return pack_lanes<sizeof(T), kChunkBytes / sizeof(T)>(
          [&](int lane) { return load_bits<sizeof(T)>(first + lane * sizeof(T)); });
    }
  }

 private:
  [[nodiscard]] CSL_INLINE const char* at(std::uint32_t position) const {
    return in_global_memory(pointer_to(address_ + position * stride_));
  }

  std::uintptr_t address_;
  std::int64_t stride_;
  float otherwise_;
};

}  // namespace csl::detail

#pragma once

#include <cstdint>

#include "csl/device/intrinsics.cuh"
#include "csl/engine/core/operand.hpp"
#include "csl/engine/core/pack_io.cuh"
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

  /// Whether the packs from `position` on are aligned, so that each takes one load. This and the
  /// next two functions assume that the values are contiguous.
  [[nodiscard]] CSL_INLINE bool has_packs(std::uint32_t position) const {
    return address_ == 0 || (address_ + position * sizeof(T)) % kChunkBytes == 0;
  }

  /// The pack that starts at `position`, which must be aligned.
  [[nodiscard]] CSL_INLINE Bits<kChunkBytes> pack(std::uint32_t position) const {
    if (address_ == 0) {
      return splat<kChunkBytes>(bit_cast<Bits<sizeof(T)>>(numeric_cast<T>(otherwise_)));
    }
    return load_bits<kChunkBytes>(pack_at(position));
  }

  /// The same at any alignment. Only the first `length` values may be read.
  [[nodiscard]] CSL_INLINE Bits<kChunkBytes> misaligned_pack(std::uint32_t position,
                                                             std::uint32_t length) const {
    if (has_packs(position)) {
      return pack(position);
    }
    const char* const first = pack_at(position);
    const std::uint32_t misalignment = (address_ + position * sizeof(T)) % kChunkBytes;
    const auto chunk = static_cast<int>(position * sizeof(T) - misalignment);
    if (chunk >= 0 && chunk + 2 * kChunkBytes <= static_cast<int>(length * sizeof(T))) {
      return read_across_chunks(first - misalignment, misalignment);
    }
    return pack_lanes<sizeof(T), kChunkBytes / sizeof(T)>(
        [&](int lane) { return load_bits<sizeof(T)>(first + lane * sizeof(T)); });
  }

 private:
  [[nodiscard]] CSL_INLINE const char* at(std::uint32_t position) const {
    return in_global_memory(pointer_to(address_ + position * stride_));
  }

  [[nodiscard]] CSL_INLINE const char* pack_at(std::uint32_t position) const {
    return in_global_memory(pointer_to(address_)) + position * sizeof(T);
  }

  std::uintptr_t address_;
  std::int64_t stride_;
  float otherwise_;
};

}  // namespace csl::detail

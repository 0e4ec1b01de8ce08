#pragma once

// The compute capability from which GPUs have each feature. It is written as CMake's architectures
// are: 90 for 9.0.

#include <climits>

#include "csl/values/dtype.hpp"

namespace csl::detail {

inline constexpr int kHalfArithmeticFrom = 53;
inline constexpr int kBfloat16ArithmeticFrom = 80;
inline constexpr int kShortSwapFrom = 70;    ///< Compare-and-swap of 16 bits.
inline constexpr int kPackAtomicsFrom = 90;  ///< Atomic addition of 8 or 16 bytes of floats.

/// The first compute capability that adds a `T` atomically in one instruction. None does so for a
/// byte.
template <class T>
inline constexpr int kAtomicAddFrom = sizeof(T) == 1 ? INT_MAX : 0;

template <>
inline constexpr int kAtomicAddFrom<double> = 60;
template <>
inline constexpr int kAtomicAddFrom<__half2> = 60;
template <>
inline constexpr int kAtomicAddFrom<__half> = 70;
template <>
inline constexpr int kAtomicAddFrom<__nv_bfloat16> = 90;
template <>
inline constexpr int kAtomicAddFrom<__nv_bfloat162> = 90;

}  // namespace csl::detail

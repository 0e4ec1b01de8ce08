#pragma once

// What a GPU can do, and what this build of the compiled ops holds.

#include "csl/runtime/device.hpp"
#include "csl/runtime/executor.hpp"
#include "csl/values/architecture.hpp"

namespace csl {

/// Capabilities are written as CMake's architectures are: 90 for 9.0.
struct Capabilities {
  int compute_capability;

  /// What the code that would run on this GPU was compiled for; 0 if this build holds none.
  int code_capability;

  [[nodiscard]] bool has_code() const { return code_capability != 0; }

  /// Whether the GPU computes in this type itself. csl's ops need no 8- or 16-bit arithmetic.
  [[nodiscard]] bool has_native_arithmetic(DType dtype) const {
    switch (dtype) {  // clang-format off
      case DType::f16: return compute_capability >= detail::kHalfArithmeticFrom;
      case DType::bf16: return compute_capability >= detail::kBfloat16ArithmeticFrom;
      default: return dtype != DType::e4m3 && dtype != DType::e5m2;
    }  // clang-format on
  }

  /// Whether the GPU has an instruction for csl::atomic_add of `T`, which may be a pair.
  template <class T>
  [[nodiscard]] bool has_native_atomic_add() const {
    return compute_capability >= detail::kAtomicAddFrom<T>;
  }

  [[nodiscard]] bool has_native_atomic_add(DType dtype) const {
    int first = 0;
    dispatch("has_native_atomic_add", AllTypes{}, dtype,
             [&](auto tag) { first = detail::kAtomicAddFrom<typename decltype(tag)::type>; });
    return compute_capability >= first;
  }

  /// The same for a whole pack of f16, bf16 or f32.
  [[nodiscard]] bool has_native_pack_atomic_add() const {
    return compute_capability >= detail::kPackAtomicsFrom;
  }
};

/// Starts CUDA on `device`, and leaves the current device as it was.
Capabilities capabilities(int device = current_device());

/// The limits that calls on this executor are planned for. A stream's are those of its own context.
DeviceLimits device_limits(Executor executor);

/// False for a dtype that CSL_OMIT_DTYPES left out. Such data can still be moved and filled.
bool has_dtype(DType dtype);

/// False if CSL_HOST_EXECUTOR was off.
bool has_host_executor();

}  // namespace csl

#pragma once

// The GPUs that tests plan for, from the CUDA programming guide and NVIDIA's data sheets.

#include <algorithm>
#include <cstdint>
#include <iterator>

#include "csl/runtime/device_limits.hpp"

namespace test {

struct Device {
  const char* name;
  csl::DeviceLimits limits;
};

inline constexpr Device kDevices[] = {
    {"T4", {40, 1024, 64 << 10, 1, 4 << 20}},
    {"A100", {108, 2048, 163 << 10, 1, 40 << 20}},
    {"L4", {58, 1536, 99 << 10, 1, 48 << 20}},
    {"H100", {132, 2048, 227 << 10, 16, 50 << 20}},
    {"RTX 5090", {170, 1536, 99 << 10, 8, 96 << 20}},
    {"8 SMs of an H100", {8, 2048, 227 << 10, 8, 50 << 20}},
};

/// Each device in turn.
inline const Device& device_for_trial(int trial) { return kDevices[trial % std::size(kDevices)]; }

/// With so few threads, small tensors get the kernels of large ones.
inline csl::DeviceLimits with_few_threads(csl::DeviceLimits limits) {
  limits.threads_per_sm = 1;
  return limits;
}

/// With so little shared memory, small tensors take many blocks, clusters and steps.
inline csl::DeviceLimits with_shared_bytes(csl::DeviceLimits limits, std::int64_t most) {
  limits.shared_bytes = std::min(limits.shared_bytes, most);
  return limits;
}

}  // namespace test

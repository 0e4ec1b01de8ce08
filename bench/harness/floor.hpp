#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>

/// The plain copy that all times are compared with, of `count` aligned 16-byte vectors. With none,
/// it is a bare launch. bench/pytorch/ loads it too.
extern "C" void launch_floor(cudaStream_t stream, void* out, const void* in, std::int64_t count);

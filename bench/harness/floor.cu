#include "floor.hpp"

#include <algorithm>

namespace {

constexpr int kThreads = 256;

__global__ void floor_copy(uint4* out, const uint4* in, std::int64_t count) {
  const std::int64_t i = blockIdx.x * std::int64_t{kThreads} + threadIdx.x;
  if (i < count) {
    out[i] = in[i];
  }
}

}  // namespace

void launch_floor(cudaStream_t stream, void* out, const void* in, std::int64_t count) {
  const auto blocks = std::max(static_cast<unsigned>((count + kThreads - 1) / kThreads), 1U);
  floor_copy<<<blocks, kThreads, 0, stream>>>(static_cast<uint4*>(out),
                                              static_cast<const uint4*>(in), count);
}

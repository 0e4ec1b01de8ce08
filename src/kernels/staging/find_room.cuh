#pragma once

// Asks what a kernel may use. Static, for the reason in launch.cuh.

#include <array>
#include <atomic>
#include <cstdint>

#include "csl/engine/kernels/launch.cuh"
#include "room.hpp"

namespace csl::detail {

/// A Room in one word, which is 0 until known.
struct alignas(8) KnownRoom {
  std::int32_t shared_bytes;
  std::int16_t cluster;
  std::int16_t processors;
};

[[maybe_unused]] static KnownRoom ask_for_room(const char* op, const void* function, int device) {
  cudaFuncAttributes attributes{};
  check_launch(cudaFuncGetAttributes(&attributes, function), op);
  int processors = 0;
  check_cuda(cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, device), op);
  const int shared_bytes = allow_large_blocks(op, function);
  int cluster = 1;
  if (attributes.ptxVersion >= 90) {
    allow_large_clusters(op, function);
    const cudaLaunchConfig_t largest{
        1, static_cast<unsigned>(attributes.maxThreadsPerBlock), u32(shared_bytes), {}, nullptr, 0};
    check_cuda(cudaOccupancyMaxPotentialClusterSize(&cluster, function, &largest), op);
  }
  return {shared_bytes, static_cast<std::int16_t>(greater(cluster, 1)),
          static_cast<std::int16_t>(processors)};
}

/// A dry run plans for Hopper, and the host as for a small, old GPU.
template <class Body>
static Room find_room(const char* op, Executor executor) {
  if (!executor.is_stream()) {
    return executor.dry_run() != nullptr ? Room{227 << 10, 16, 132} : Room{kMaxSharedBytes, 1, 8};
  }
  static std::array<std::atomic<KnownRoom>, 32> rooms{};
  const std::size_t device = current_device(op);
  KnownRoom room = device < rooms.size() ? rooms[device].load() : KnownRoom{};
  if (room.processors == 0) {
    room = ask_for_room(op, reinterpret_cast<const void*>(&kernel<Body>), static_cast<int>(device));
    if (device < rooms.size()) {
      rooms[device].store(room);
    }
  }
  return {room.shared_bytes, room.cluster, room.processors};
}

}  // namespace csl::detail

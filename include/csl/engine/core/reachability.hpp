#pragma once

// The check behind csl::set_pointer_checks: that a view lies in memory which its executor can
// reach.

#include <array>
#include <cstddef>

#include "csl/engine/core/validate.hpp"
#include "csl/runtime/device.hpp"
#include "csl/runtime/executor.hpp"
#include "csl/runtime/pointer_checks.hpp"

namespace csl::detail {

[[gnu::cold]] CSL_OUTLINED inline void locate_and_check(const char* op, Executor executor,
                                                        Argument name, const Operand& view) {
  if (executor.is_stream()) {
    // During a capture there is no check: memory that a graph allocates is not mapped until the
    // graph runs.
    cudaStreamCaptureStatus capture{};
    check_cuda(cudaStreamIsCapturing(executor.stream(), &capture), op);
    if (capture != cudaStreamCaptureStatusNone) {
      return;
    }
  } else if (executor.dry_run() != nullptr || device_count() == 0) {
    return;
  }
  const ByteRange bytes = view.bytes();
  for (const std::uintptr_t address : {bytes.begin, bytes.end - 1}) {
    cudaPointerAttributes place{};
    check_cuda(cudaPointerGetAttributes(&place, pointer_to(address)), op);
    if (!executor.is_stream() && place.type == cudaMemoryTypeDevice) {
      fail(ErrorCode::invalid_argument, op, name, " (", view,
           ") is in GPU memory, which csl::host cannot reach; pass a stream");
    }
    if (executor.is_stream() &&
        (place.type == cudaMemoryTypeUnregistered || place.devicePointer != pointer_to(address))) {
      fail(ErrorCode::invalid_argument, op, name, " (", view, ") ",
           address == bytes.begin ? "is not in" : "runs out of",
           " memory that the current GPU can reach; host memory must be pinned or managed");
    }
  }
}

/// If pointer checks are on, throws unless the executor can reach the view's first and last bytes.
/// The view must not be empty.
inline void require_reachable(const char* op, Executor executor, Argument name,
                              const Operand& view) {
  if (pointer_checks().load(std::memory_order_relaxed)) {
    locate_and_check(op, executor, name, view);
  }
}

/// Runs validate_elementwise(), and then require_reachable() on each operand. Returns whether there
/// is any work.
template <std::size_t N>
bool admit_elementwise(const char* op, Executor executor, const std::array<Operand, N>& operands) {
  const bool has_work = validate_elementwise(op, operands);
  for (std::size_t o = 0; has_work && o < N; ++o) {
    require_reachable(op, executor, elementwise_argument(o, N), operands[o]);
  }
  return has_work;
}

}  // namespace csl::detail

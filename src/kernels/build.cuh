#pragma once

#include "csl/engine/kernels/launch.cuh"

namespace csl::detail {

/// What the compiled ops are built for.
inline constexpr Targets kBuiltTargets = CSL_HOST_EXECUTOR ? Targets::both : Targets::gpu;

}  // namespace csl::detail

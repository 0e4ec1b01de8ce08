#pragma once

// csl::atomic_add and csl::software_atomic_add. Header-only, for nvcc; link csl::headers.

// IWYU pragma: begin_exports
#include "csl/device/atomic_add.cuh"
#include "csl/device/pack.cuh"
// IWYU pragma: end_exports

#pragma once

// Every op's maths, in csl::fn. A functor knows nothing of memory.

// IWYU pragma: begin_exports
#include "csl/device/activations.cuh"
#include "csl/device/arithmetic.cuh"
#include "csl/device/elementary.cuh"
#include "csl/device/logic.cuh"
#include "csl/device/power.cuh"
#include "csl/device/quantization.cuh"
#include "csl/device/trigonometry.cuh"
// IWYU pragma: end_exports

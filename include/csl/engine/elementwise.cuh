#pragma once

// Joins the planner to the kernels.

#include <array>

#include "csl/engine/kernels/flat.cuh"
#include "csl/engine/kernels/launch.cuh"
#include "csl/engine/kernels/pack_op.cuh"
#include "csl/engine/kernels/scalar.cuh"
#include "csl/engine/kernels/strided.cuh"
#include "csl/engine/kernels/tiled.cuh"
#include "csl/engine/plan/planner.hpp"
#include "csl/engine/plan/validate.hpp"

namespace csl::detail {

/// Runs a PackOp over a geometry that has been validated.
template <Targets kTargets, class Op>
void run_elementwise(const char* name, Executor executor, const Op& op,
                     const Geometry<Op::kInputs + 1>& geometry) {
  plan_elementwise(geometry, Op::kLanes, [&](const auto& plan) {
    constexpr Kernel kKernel = std::decay_t<decltype(plan)>::kKernel;
    if constexpr (kKernel == Kernel::flat) {
      launch<kTargets>(name, executor, FlatKernel<Op>{plan, op});
    } else if constexpr (kKernel == Kernel::strided) {
      launch<kTargets>(name, executor, StridedKernel<Op>{plan, op});
    } else if constexpr (kKernel == Kernel::tiled) {
      launch<kTargets>(name, executor, TiledKernel<Op>{plan, op});
    } else {
      launch<kTargets>(name, executor, ScalarKernel<Op>{plan, op});
    }
  });
}

/// Validates and runs. The output is operand 0.
template <Targets kTargets, class Op>
void elementwise(const char* name, Executor executor, const Op& op,
                 const std::array<Operand, Op::kInputs + 1>& operands) {
  if (validate_elementwise(name, operands)) {
    run_elementwise<kTargets>(name, executor, op, Geometry(operands));
  }
}

}  // namespace csl::detail

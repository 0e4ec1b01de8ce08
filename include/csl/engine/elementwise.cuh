#pragma once

// Joins the planner to the kernels.

#include <array>

#include "csl/engine/kernels/flat.cuh"
#include "csl/engine/kernels/launch.cuh"
#include "csl/engine/kernels/pack_op.cuh"
#include "csl/engine/kernels/paired.cuh"
#include "csl/engine/kernels/scalar.cuh"
#include "csl/engine/kernels/strided.cuh"
#include "csl/engine/kernels/tiled.cuh"
#include "csl/engine/plan/planner.hpp"
#include "csl/engine/plan/validate.hpp"

namespace csl::detail {

/// Launches an op's kernel for whichever plan the planner makes.
template <Targets kTargets, class Op>
struct Launcher {
  const char* name;
  Executor executor;
  const Op& op;

  static void launch_plan(const void* context, Kernel kernel, const void* plan) {
    const Launcher& self = *static_cast<const Launcher*>(context);
    self.launch_if<!Op::kSizesVary, FlatKernel>(kernel, plan);
    self.launch_if<(Op::kInputs > 1), PairedKernel>(kernel, plan);
    self.launch_if<Op::kInputs == 3, ChannelKernel>(kernel, plan);
    self.launch_if<true, StridedKernel>(kernel, plan);
    self.launch_if<(Op::kInputs > 0), TiledKernel>(kernel, plan);
    self.launch_if<true, ScalarKernel>(kernel, plan);
    self.launch_if<(Op::kInputs > 0), TinyKernel>(kernel, plan);
  }

  template <bool kExists, template <class> class Body>
  [[gnu::always_inline]] void launch_if([[maybe_unused]] Kernel kernel,
                                        [[maybe_unused]] const void* plan) const {
    if constexpr (kExists) {
      using Plan = decltype(Body<Op>::plan);
      if (kernel == Plan::kKernel) {
        launch<kTargets>(name, executor, Body<Op>{*static_cast<const Plan*>(plan), op});
      }
    }
  }
};

/// Runs an op (see Signature) over a geometry that has been validated.
template <Targets kTargets, class Op>
void run_elementwise(const char* name, Executor executor, const Op& op,
                     const Geometry<Op::kInputs + 1>& geometry) {
  const Launcher<kTargets, Op> launcher{name, executor, op};
  plan_elementwise(geometry, {Op::kLanes, Op::kSizesVary, &launcher, launcher.launch_plan});
}

/// Validates and runs. The output is operand 0.
template <Targets kTargets, class Op>
CSL_OUTLINED void elementwise(const char* name, Executor executor, const Op& op,
                              const std::array<Operand, Op::kInputs + 1>& operands) {
  if (validate_elementwise(name, operands)) {
    run_elementwise<kTargets>(name, executor, op, Geometry(operands));
  }
}

}  // namespace csl::detail

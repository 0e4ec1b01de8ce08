#pragma once

// The elementwise engine's entry points, which join the planner to the kernels. The planner knows
// no op's type, so it hands each plan to a callback, launch_plan(), which does. Like the kernels,
// these functions are static; launch.cuh says why.

#include <array>

#include "csl/engine/core/launch.cuh"
#include "csl/engine/core/pack_op.cuh"
#include "csl/engine/core/reachability.hpp"
#include "csl/engine/elementwise/flat.cuh"
#include "csl/engine/elementwise/paired.cuh"
#include "csl/engine/elementwise/planner.hpp"
#include "csl/engine/elementwise/scalar.cuh"
#include "csl/engine/elementwise/strided.cuh"
#include "csl/engine/elementwise/tiled.cuh"

namespace csl::detail {

/// What launch_plan() needs besides the plan.
template <class Op>
struct Call {
  Target target;
  const Op& op;
};

/// Launches `Body<Op>` if `plan` is the kind that it follows. `kExists` is false for a kernel that
/// the planner never picks for this op, which is then not compiled.
template <Backends kBackends, bool kExists, template <class> class Body, class Op>
static void launch_if([[maybe_unused]] const Call<Op>& call, [[maybe_unused]] Kernel kernel,
                      [[maybe_unused]] const void* plan) {
  if constexpr (kExists) {
    using Plan = decltype(Body<Op>::plan);
    if (kernel == Plan::kKernel) {
      launch<kBackends>(call.target, Body<Op>{*static_cast<const Plan*>(plan), call.op});
    }
  }
}

/// Launches an op's kernel for whichever plan the planner makes.
template <Backends kBackends, class Op>
static void launch_plan(const void* context, Kernel kernel, const void* plan) {
  const auto& call = *static_cast<const Call<Op>*>(context);
  launch_if<kBackends, !Op::kSizesVary, FlatKernel>(call, kernel, plan);
  launch_if<kBackends, (Op::kInputs > 1), PairedKernel>(call, kernel, plan);
  launch_if<kBackends, Op::kInputs == 3, ChannelKernel>(call, kernel, plan);
  launch_if<kBackends, true, StridedKernel>(call, kernel, plan);
  launch_if<kBackends, (Op::kInputs > 0), TiledKernel>(call, kernel, plan);
  launch_if<kBackends, true, ScalarKernel>(call, kernel, plan);
  launch_if<kBackends, (Op::kInputs > 0), TinyKernel>(call, kernel, plan);
}

/// Runs an op (see Signature) over a geometry that has been validated.
template <Backends kBackends, class Op>
static void run_elementwise(const char* name, Executor executor, const Op& op,
                            const Geometry<Op::kInputs + 1>& geometry) {
  const Call<Op> call{find_target<kBackends>(name, executor), op};
  plan_elementwise(geometry, {Op::kLanes, Op::kSizesVary, call.target.limits, &call,
                              launch_plan<kBackends, Op>});
}

/// Validates and runs. The output is operand 0.
template <Backends kBackends, class Op>
CSL_OUTLINED static void elementwise(const char* name, Executor executor, const Op& op,
                                     const std::array<Operand, Op::kInputs + 1>& operands) {
  if (admit_elementwise(name, executor, operands)) {
    run_elementwise<kBackends>(name, executor, op, Geometry(operands));
  }
}

}  // namespace csl::detail

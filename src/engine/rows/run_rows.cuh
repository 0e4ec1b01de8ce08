#pragma once

// Runs a row op (row_plan.hpp) on whichever kernel suits its call. A row op is a struct with:
//
//     Element                             the type of the input's elements
//     kOperands                           how many of the RowOperands it uses
//     kReduces                            whether it gives one result for each row
//     kLongestRegisterFragment            the longest row that ShortRowKernel keeps in registers
//     State                               what a row is reduced to; see ThreadGroup
//     thread_reduce(fragment, context)    returns the state of one thread's elements
//     epilogue(state, fragment, context)  maps the fragment or, if kReduces, stores the result
//
// The epilogue gets the state of the whole row. fragment.cuh describes a fragment, and
// row_context.cuh a context.

#include "engine/core/build.cuh"
#include "engine/rows/register_kernel.cuh"
#include "engine/rows/row_call.hpp"
#include "engine/rows/row_kernel.cuh"
#include "engine/rows/row_planner.hpp"
#include "engine/rows/short_row_kernel.cuh"

namespace csl::detail {

template <class Op>
static void run_rows(const RowCall& call, const Op& op) {
  if (call.result != RowCall::Result::position) {
    require_dtype(call.op, {"input"}, call.x.dtype(), {"output"}, call.out.dtype());
  }
  const std::optional<RowWork> work = call.validate(sizeof(typename Op::State));
  if (!work) {
    return;
  }
  const Target target = find_target<kBuiltBackends>(call.op, call.executor);
  const auto run = [&](const auto& body) { launch<kBuiltBackends>(target, body); };
  if (const std::optional<RegisterRowPlan> in_registers =
          plan_register_rows(*work, target.limits)) {
    run(RegisterRowKernel<Op>{*in_registers, op});
  } else {
    plan_rows(*work, target.limits, [&](const RowPlanBody& plan) {
      plan.has_short_rows ? run(ShortRowKernel<Op>{{{plan}, op}})
                          : run(RowKernel<Op>{{{plan}, op}});
    });
  }
}

}  // namespace csl::detail

#pragma once

// Runs a row op (row_plan.hpp) on whichever kernel suits its call. An op has:
//
//     Element, kOperands, kReduces
//     kLongestRegisterFragment             up to which a short row is worth code of its own
//     State                        see ThreadGroup
//     thread_reduce(line, site)        the state of a thread's elements
//     finish(state, line, site)    maps the line or, if it reduces, stores the row's result

#include "engine/core/build.cuh"
#include "engine/rows/register_kernel.cuh"
#include "engine/rows/row_call.hpp"
#include "engine/rows/row_kernel.cuh"
#include "engine/rows/row_planner.hpp"
#include "engine/rows/short_row_kernel.cuh"

namespace csl::detail {

/// Returns whether the input had any elements.
template <class Op>
static bool run_rows(const RowCall& call, const Op& op) {
  const std::optional<RowWork> work = call.validate(sizeof(typename Op::State));
  if (!work) {
    return false;
  }
  const Target target = find_target<kBuiltBackends>(call.op, call.executor);
  const auto run = [&](const auto& body) { launch<kBuiltBackends>(target, body); };
  if (const std::optional<RegisterRowPlan> held = plan_register_rows(*work, target.limits)) {
    run(RegisterRowKernel<Op>{*held, op});
  } else {
    plan_rows(*work, target.limits, [&](const RowPlanBody& plan) {
      plan.has_short_rows ? run(ShortRowKernel<Op>{{{plan}, op}})
                          : run(RowKernel<Op>{{{plan}, op}});
    });
  }
  return true;
}

}  // namespace csl::detail

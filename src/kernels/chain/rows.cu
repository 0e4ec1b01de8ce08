#include "csl/engine/core/axes.hpp"
#include "engine/row_chain/kernel.cuh"
#include "engine/row_chain/planner.hpp"
#include "kernels/chain/evaluate.hpp"

namespace csl::detail {
namespace {

void launch_in_f32(const Target& target, RowChainPlan& plan) {
  const bool is_on_host = !target.executor.is_stream() && target.executor.dry_run() == nullptr;
  if (!is_on_host && launch_known(target, plan)) {
    return;
  }
  plan.is_across
      ? launch_row_chain<ChainShape<float, true>, Interpreted<AcrossOpcodes>>(target, plan)
      : launch_row_chain<ChainShape<float, false>, Interpreted<AlongOpcodes>>(target, plan);
}

}  // namespace

void evaluate_rows(Executor executor, const AnySpan& out, const Chain& chain) {
  const ChainCall call(executor, out, chain);
  for (int t = 0; t <= call.output; ++t) {
    if (call.tensors[t].role != ChainCall::Role::lookup) {
      require_built(kEvaluate, {call.tensors[t].dtype});
    }
  }
  const RowArithmetic arithmetic = choose_row_arithmetic(out.dtype(), chain, call.row_length());
  if (!call.has_work) {
    return;
  }
  const Target target = find_target<kBuiltBackends>(kEvaluate, executor);
  for_each_piece(ChainGeometry(call), [&](const ChainGeometry& piece) {
    RowChainPlan plan{};
    plan_row_chain(call, arithmetic, piece, target.limits, plan);
    switch (arithmetic.kind) {  // clang-format off
      case Arithmetic::f32: launch_in_f32(target, plan); break;
      case Arithmetic::f64: interpret_in_f64(target, plan); break;
      default: interpret_integers(target, plan); break;
    }  // clang-format on
  });
}

}  // namespace csl::detail

#include "csl/engine/core/axes.hpp"
#include "engine/row_chain/lowering.hpp"
#include "kernels/chain/evaluate.hpp"
#include "kernels/chain/row_kernels.cuh"

namespace csl::detail {
namespace {

void launch_in_f32(const Target& target, RowChainPlan& plan, const Instructions& instructions) {
  const bool is_on_host = !target.executor.is_stream() && target.executor.dry_run() == nullptr;
  if (!is_on_host && plan.is_simple() &&
      (launch_known(target, plan, instructions) || interpret_simple(target, plan, instructions))) {
    return;
  }
  plan.is_across ? launch_row_chain<ChainShape<float, true>, Interpreted<AcrossOpcodes>>(
                       target, plan, instructions)
                 : launch_row_chain<ChainShape<float, false>, Interpreted<AlongOpcodes>>(
                       target, plan, instructions);
}

}  // namespace

void evaluate_rows(const char* op, Executor executor, const AnySpan& out, const Chain& chain) {
  const ChainCall call(op, executor, out, chain);
  for (int t = 0; t <= call.output; ++t) {
    if (call.tensors[t].role != ChainCall::Role::lookup) {
      require_built(op, {call.tensors[t].dtype});
    }
  }
  if (!call.has_work) {
    return;
  }
  const Target target = find_target<kBuiltBackends>(op, executor);
  for_each_piece(ChainGeometry(call), [&](const ChainGeometry& piece) {
    RowChainPlan plan{};
    Instructions instructions;
    plan_row_chain(call, piece, target.limits, plan, instructions);
    switch (call.arithmetic.kind) {  // clang-format off
      case Arithmetic::f32: launch_in_f32(target, plan, instructions); break;
      case Arithmetic::f64: interpret_in_f64(target, plan, instructions); break;
      default: interpret_integers(target, plan, instructions); break;
    }  // clang-format on
  });
}

}  // namespace csl::detail

#pragma once

#include "csl/ops/chain.hpp"
#include "engine/rows/row_call.hpp"
#include "kernels/chain/evaluate.hpp"

namespace csl::detail {

/// Runs a row op's call as a chain, which takes any dtypes. `add_step(chain)` appends the row step.
/// Returns whether the input had any elements.
template <class AddStep>
bool run_as_chain(const RowCall& call, const AddStep& add_step) {
  // These checks name the op's own arguments.
  if (!call.validate(0)) {
    return false;
  }
  const auto is_given = [](const auto* view) { return view != nullptr && !is_absent(*view); };
  Chain chain(call.x);
  if (call.residual != nullptr) {
    chain.add(*call.residual);
  }
  if (is_given(call.residual_sum)) {
    chain.store(*call.residual_sum);
  }
  add_step(chain);
  if (is_given(call.weight)) {
    chain.mul(*call.weight);
  }
  if (is_given(call.bias)) {
    chain.add(*call.bias);
  }
  evaluate_rows(call.op, call.executor, call.out, chain);
  return true;
}

/// The lowest of the axes that a call works over.
inline std::int64_t first_axis(const RowCall& call) { return __builtin_ctzl(call.axes.to_ulong()); }

}  // namespace csl::detail

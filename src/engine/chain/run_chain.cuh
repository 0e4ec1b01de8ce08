#pragma once

#include "csl/engine/elementwise/elementwise.cuh"
#include "engine/chain/chain_op.cuh"
#include "engine/core/build.cuh"
#include "engine/elementwise/planners.hpp"

namespace csl::detail {

inline constexpr const char* kEvaluate = "evaluate";

/// Whether this build has any output that needs more than a float for its digits.
inline constexpr bool kHasIntegerOutputs = kIsBuilt<std::int8_t> || kIsBuilt<std::uint8_t> ||
                                           kIsBuilt<std::int32_t> || kIsBuilt<std::int64_t> ||
                                           kIsBuilt<bool>;

/// The ops, or none of them.
template <bool kWanted, class... Ops>
using OpsIf = std::conditional_t<kWanted, TypeList<Ops...>, TypeList<>>;

template <class Op>
static void run_chain(Executor executor, const AnySpan& out, const Chain& chain) {
  const auto given = static_cast<std::size_t>(chain.inputs().size());
  // The first input stands in for those that the chain lacks: whole for the checks, then one byte.
  std::array<Operand, Op::kInputs + 1> operands{operand_of(out)};
  for (std::size_t i = 0; i < Op::kInputs; ++i) {
    operands[i + 1] = operand_of(chain.inputs()[i < given ? i : 0]);
  }
  if (!admit_elementwise(kEvaluate, executor, operands)) {
    return;
  }
  [[maybe_unused]] const Layout single;
  for (std::size_t i = given; i < Op::kInputs; ++i) {
    operands[i + 1] = {operands[1].address, 1, &single};
  }
  run_elementwise<kBuiltBackends>(kEvaluate, executor, Op(out.dtype(), chain), Geometry(operands));
}

/// Runs the first of `Ops` that serves the chain. Fewer and narrower inputs take fewer registers
/// and instructions, so they come first, and the last for each size of output serves any chain.
template <class... Ops>
static void run_first_that_serves(TypeList<Ops...> /*ops*/, [[maybe_unused]] Arithmetic arithmetic,
                                  [[maybe_unused]] Executor executor,
                                  [[maybe_unused]] const AnySpan& out,
                                  [[maybe_unused]] const Chain& chain) {
  static_cast<void>(
      ((Ops::serves(arithmetic, out, chain) && (run_chain<Ops>(executor, out, chain), true)) ||
       ...));
}

/// evaluate() for Arithmetic::integer and Arithmetic::double_double, which have a file of their
/// own.
void evaluate_exactly(Arithmetic arithmetic, Executor executor, const AnySpan& out,
                      const Chain& chain);

}  // namespace csl::detail

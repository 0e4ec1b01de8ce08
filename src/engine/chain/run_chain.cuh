#pragma once

// Runs a chain on the elementwise engine, with the first ChainOp of a list that serves it.

#include "csl/engine/elementwise/elementwise.cuh"
#include "engine/chain/chain_op.cuh"
#include "engine/core/build.cuh"
#include "engine/elementwise/planners.hpp"

namespace csl::detail {

/// Whether this build has an integer or bool dtype. As an output, one may need more than a float to
/// get every digit right.
inline constexpr bool kHasIntegerOutputs = kIsBuilt<std::int8_t> || kIsBuilt<std::uint8_t> ||
                                           kIsBuilt<std::int32_t> || kIsBuilt<std::int64_t> ||
                                           kIsBuilt<bool>;

/// A list of `Ops` if `kWanted`, and otherwise an empty list.
template <bool kWanted, class... Ops>
using OpsIf = std::conditional_t<kWanted, TypeList<Ops...>, TypeList<>>;

template <class Op>
static void run_chain(Executor executor, const AnySpan& out, const Chain& chain) {
  const auto given = static_cast<std::size_t>(chain.inputs().size());
  // The op may have more inputs than the chain. The first input stands in for the missing ones: as
  // itself during validation, and afterwards as a single broadcast byte.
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

/// Runs the first of `Ops` that serves the chain. Ops with fewer and narrower inputs take fewer
/// registers and instructions, so a list has them first. Its last op for each size of output must
/// serve any chain.
template <class... Ops>
static void run_first_that_serves(TypeList<Ops...> /*ops*/, [[maybe_unused]] Arithmetic arithmetic,
                                  [[maybe_unused]] Executor executor, const AnySpan& out,
                                  const Chain& chain) {
  for (const AnyView& input : chain.inputs()) {
    require_built(kEvaluate, {input.dtype(), out.dtype()});
  }
  static_cast<void>(
      ((Ops::serves(arithmetic, out, chain) && (run_chain<Ops>(executor, out, chain), true)) ||
       ...));
}

}  // namespace csl::detail

#include "build.cuh"
#include "chain_op.cuh"
#include "csl/engine/elementwise.cuh"
#include "planners.hpp"

namespace csl::detail {
namespace {

constexpr const char* kOp = "evaluate";

/// A chain takes the first of these that serves it. Fewer and narrower inputs take fewer registers
/// and instructions, and the last for each size of output serves any chain.
using ChainOps = TypeList<  // clang-format off
    ChainOp<2, 2, 2>, ChainOp<2, 2, 2, 2>, ChainOp<2, 2, 4, 4>, ChainOp<2, 2, 2, 2, 2, 2>,
    ChainOp<2, 4, 4, 4>, ChainOp<2, 4, 4, 4, 4, 4>, ChainOp<2, 8, 8, 8, 8, 8>,
    ChainOp<4, 4, 4>, ChainOp<4, 4, 4, 4>, ChainOp<4, 4, 4, 4, 4, 4>, ChainOp<4, 8, 8, 8, 8, 8>,
    ChainOp<1, 2, 4, 4>, ChainOp<1, 4, 4, 4, 4, 4>, ChainOp<1, 8, 8, 8, 8, 8>,
    ChainOp<8, 8, 8, 8, 8, 8>>;  // clang-format on

template <class Op>
void run_chain(Executor executor, const AnySpan& out, const Chain& chain) {
  const auto given = static_cast<std::size_t>(chain.inputs().size());
  // The first input stands in for those that the chain lacks: whole for the checks, then one byte.
  std::array<Operand, Op::kInputs + 1> operands{operand_of(out)};
  for (std::size_t i = 0; i < Op::kInputs; ++i) {
    operands[i + 1] = operand_of(chain.inputs()[i < given ? i : 0]);
  }
  if (!admit_elementwise(kOp, executor, operands)) {
    return;
  }
  [[maybe_unused]] const Layout single;
  for (std::size_t i = given; i < Op::kInputs; ++i) {
    operands[i + 1] = {operands[1].address, 1, &single};
  }
  run_elementwise<kBuiltTargets>(kOp, executor, Op(out.dtype(), chain), Geometry(operands));
}

template <class Op>
bool run_if_serves(Executor executor, const AnySpan& out, const Chain& chain) {
  if constexpr (Op::template kSize<0> < 8 || kIsBuilt<double> || kIsBuilt<std::int64_t>) {
    if (Op::serves(out, chain)) {
      run_chain<Op>(executor, out, chain);
      return true;
    }
  }
  return false;
}

template <class... Ops>
void run_first_that_serves(TypeList<Ops...> /*ops*/, Executor executor, const AnySpan& out,
                           const Chain& chain) {
  for (const AnyView& input : chain.inputs()) {
    require_built(kOp, {input.dtype(), out.dtype()});
  }
  static_cast<void>((run_if_serves<Ops>(executor, out, chain) || ...));
}

}  // namespace
}  // namespace csl::detail

void csl::evaluate(Executor executor, const AnySpan& out, const Chain& chain) {
  detail::run_first_that_serves(detail::ChainOps{}, executor, out, chain);
}

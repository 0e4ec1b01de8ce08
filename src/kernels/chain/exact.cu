#include "engine/chain/integer_steps.cuh"
#include "engine/chain/run_chain.cuh"
#include "kernels/chain/evaluate.hpp"

namespace csl::detail {
namespace {

template <class T, int S = sizeof(T)>
using IntegerOps = OpsIf<kIsBuilt<T>, ChainOp<IntegerSteps<T>, S, S, S>,
                         ChainOp<IntegerSteps<T>, S, S, S, S, S, S>>;

template <int OutSize>
using DoubleDoubleOp = ChainOp<DoubleDoubleSteps, OutSize, 8, 8, 8, 8, 8>;

using Ops =
    decltype(IntegerOps<std::int8_t>{} + IntegerOps<std::uint8_t>{} + IntegerOps<std::int32_t>{} +
             IntegerOps<std::int64_t>{} +
             OpsIf<kHasIntegerOutputs, DoubleDoubleOp<1>, DoubleDoubleOp<4>, DoubleDoubleOp<8>>{});

}  // namespace

void evaluate_exactly(Arithmetic arithmetic, Executor executor, const AnySpan& out,
                      const Chain& chain) {
  run_first_that_serves(Ops{}, arithmetic, executor, out, chain);
}

}  // namespace csl::detail

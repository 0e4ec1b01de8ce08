#include "engine/chain/run_chain.cuh"
#include "kernels/chain/evaluate.hpp"

namespace csl::detail {
namespace {

template <int... Sizes>
using Op = ChainOp<FloatSteps<double>, Sizes...>;

// clang-format off
using Ops = decltype(
    OpsIf<kIsBuilt<std::int32_t>, Op<1, 4, 4, 4>, Op<4, 4, 4, 4>>{} +
    OpsIf<kIsBuilt<double> || kHasIntegerOutputs, Op<1, 8, 8, 8, 8, 8>, Op<4, 8, 8, 8, 8, 8>>{} +
    OpsIf<kIsBuilt<double> || kIsBuilt<std::int64_t>, Op<2, 8, 8, 8, 8, 8>, Op<8, 8, 8, 8, 8, 8>>{});
// clang-format on

}  // namespace

void evaluate_in_f64(Executor executor, const AnySpan& out, const Chain& chain) {
  run_first_that_serves(Ops{}, Arithmetic::f64, executor, out, chain);
}

}  // namespace csl::detail

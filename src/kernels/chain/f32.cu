#include "engine/chain/run_chain.cuh"
#include "kernels/chain/evaluate.hpp"

namespace csl::detail {
namespace {

/// For a 16-bit output, steps may use the GPU's approximate instructions.
template <int... Sizes>
using Approximate = ChainOp<FloatSteps<__nv_bfloat16>, Sizes...>;
template <int... Sizes>
using Single = ChainOp<FloatSteps<float>, Sizes...>;

// clang-format off
using Ops = TypeList<
    Approximate<2, 2, 2>, Approximate<2, 2, 2, 2>, Approximate<2, 2, 4, 4>, Approximate<2, 2, 2, 2, 2, 2>,
    Approximate<2, 4, 4, 4>, Approximate<2, 4, 4, 4, 4, 4>,
    Single<4, 4, 4>, Single<4, 4, 4, 4>, Single<4, 4, 4, 4, 4, 4>,
    Single<1, 2, 4, 4>, Single<1, 4, 4, 4, 4, 4>>;
// clang-format on

}  // namespace

void evaluate_in_f32(Executor executor, const AnySpan& out, const Chain& chain) {
  run_first_that_serves(Ops{}, Arithmetic::f32, executor, out, chain);
}

}  // namespace csl::detail

#include "engine/chain/run_chain.cuh"

namespace csl::detail {
namespace {

template <int... Sizes>
using Approximate = ChainOp<FloatSteps<__nv_bfloat16>, Sizes...>;
template <int... Sizes>
using Single = ChainOp<FloatSteps<float>, Sizes...>;
template <int... Sizes>
using Double = ChainOp<FloatSteps<double>, Sizes...>;

// clang-format off
using SingleOps = TypeList<
    Approximate<2, 2, 2>, Approximate<2, 2, 2, 2>, Approximate<2, 2, 4, 4>, Approximate<2, 2, 2, 2, 2, 2>,
    Approximate<2, 4, 4, 4>, Approximate<2, 4, 4, 4, 4, 4>,
    Single<4, 4, 4>, Single<4, 4, 4, 4>, Single<4, 4, 4, 4, 4, 4>,
    Single<1, 2, 4, 4>, Single<1, 4, 4, 4, 4, 4>>;
using DoubleOps = decltype(
    OpsIf<kIsBuilt<std::int32_t>, Double<1, 4, 4, 4>, Double<4, 4, 4, 4>>{} +
    OpsIf<kIsBuilt<double> || kHasIntegerOutputs, Double<1, 8, 8, 8, 8, 8>, Double<4, 8, 8, 8, 8, 8>>{} +
    OpsIf<kIsBuilt<double> || kIsBuilt<std::int64_t>, Double<2, 8, 8, 8, 8, 8>, Double<8, 8, 8, 8, 8, 8>>{});
// clang-format on

}  // namespace
}  // namespace csl::detail

void csl::evaluate(Executor executor, const AnySpan& out, const Chain& chain) {
  using detail::Arithmetic;
  for (const AnyView& input : chain.inputs()) {
    detail::require_built(detail::kEvaluate, {input.dtype(), out.dtype()});
  }
  const Arithmetic arithmetic = detail::choose_arithmetic(out.dtype(), chain);
  if (arithmetic == Arithmetic::integer || arithmetic == Arithmetic::double_double) {
    detail::evaluate_exactly(arithmetic, executor, out, chain);
  } else {
    detail::run_first_that_serves(detail::SingleOps{} + detail::DoubleOps{}, arithmetic, executor,
                                  out, chain);
  }
}

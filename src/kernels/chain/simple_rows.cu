// The interpreters for simple plans. They are quicker than those of rows.cu and give the same bits.

#include "kernels/chain/row_kernels.cuh"

namespace csl::detail {

bool interpret_simple(const Target& target, RowChainPlan& plan, const Instructions& instructions) {
  using Kernels =
      TypeList<RowChainKernel<ChainShape<float, false, true>, Interpreted<SimpleAlongOpcodes>>,
               RowChainKernel<ChainShape<float, true, true>, Interpreted<SimpleAcrossOpcodes>>>;
  return launch_first_that_serves(Kernels{}, target, plan, instructions);
}

}  // namespace csl::detail

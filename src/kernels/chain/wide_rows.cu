#include "kernels/chain/row_kernels.cuh"

namespace csl::detail {

void interpret_in_f64(const Target& target, RowChainPlan& plan, const Instructions& instructions) {
  launch_row_chain<ChainShape<double, false>, Interpreted<DoubleOpcodes>>(target, plan,
                                                                          instructions);
}

void interpret_integers([[maybe_unused]] const Target& target, [[maybe_unused]] RowChainPlan& plan,
                        [[maybe_unused]] const Instructions& instructions) {
  if constexpr (kIsBuilt<std::int8_t> || kIsBuilt<std::uint8_t> || kIsBuilt<std::int32_t> ||
                kIsBuilt<std::int64_t>) {
    launch_row_chain<ChainShape<std::int64_t, false>, Interpreted<IntegerOpcodes>>(target, plan,
                                                                                   instructions);
  }
}

}  // namespace csl::detail

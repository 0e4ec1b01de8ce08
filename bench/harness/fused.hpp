#pragma once

#include "workload.hpp"

namespace bench {

/// A fused op as a user would write it with csl::transform. Each is built for a few sets of types,
/// and others are unsupported.
void transform_as(Formula formula, csl::Executor executor, const Operands& operands);

}  // namespace bench

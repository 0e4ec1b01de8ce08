#pragma once

#include <vector>

#include "case.hpp"

namespace bench {

/// A large contiguous case for each elementwise op and each dtype, whether it takes that or not.
/// The family is the op.
std::vector<Case> every_op_cases();

}  // namespace bench

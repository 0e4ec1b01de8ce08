#pragma once

#include <cstdint>
#include <vector>

#include "case.hpp"

namespace bench {

/// `count` cases of about 100 to 300 MB each, with random ops, types and layouts, and then a fifth
/// as many random chains.
std::vector<Case> random_cases(int count, std::uint64_t seed);

}  // namespace bench

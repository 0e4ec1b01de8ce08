#pragma once

#include <cstdint>
#include <vector>

#include "case.hpp"

namespace bench {

/// Cases of about 100 to 300 MB each, with random ops, types and layouts.
std::vector<Case> random_cases(int count, std::uint64_t seed);

}  // namespace bench

#pragma once

#include <ostream>

#include "workload.hpp"

namespace bench {

/// A line of JSON with all that bench/pytorch/ needs to set the case up.
void describe(std::ostream& out, const Case& spec, const Workload& work);

}  // namespace bench

#pragma once

#include <ostream>

#include "report.hpp"
#include "workload.hpp"

namespace bench {

/// A line of JSON with all that bench/pytorch/ needs to set the case up.
void describe(std::ostream& out, const Case& spec, const Workload& work);

/// A line of JSON with the times of a case.
void write_json_line(std::ostream& out, const Result& result);

}  // namespace bench

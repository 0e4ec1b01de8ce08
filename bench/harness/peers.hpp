#pragma once

#include "workload.hpp"

namespace bench {

/// The same work by other libraries. A call is empty where that library cannot do the case.
struct Peers {
  Call cub;
  Call thrust;
};

Peers find_peers(const Expectation& expected, const std::vector<Operands>& checks);

}  // namespace bench

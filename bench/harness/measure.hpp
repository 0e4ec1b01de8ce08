#pragma once

// Checks and times a case by the method of docs/performance.md.

#include <cstdint>
#include <optional>

#include "workload.hpp"

namespace bench {

/// Times are in microseconds per call.
struct Measurement {
  std::int64_t bytes = 0;
  std::uint64_t wrong = 0;  ///< Elements that failed the check.
  double floor = 0;
  double csl = 0;
  std::optional<double> cub;
  std::optional<double> thrust;

  [[nodiscard]] double ratio() const { return csl / floor; }
};

Measurement measure(const Case& spec, const Workload& work);

/// What a call costs the CPU outside a graph. The floor is a bare launch of the copy kernel.
Measurement measure_cpu(const Workload& work);

}  // namespace bench

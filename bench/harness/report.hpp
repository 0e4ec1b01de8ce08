#pragma once

#include <vector>

#include "case.hpp"
#include "measure.hpp"

namespace bench {

struct Result {
  const Case* spec;
  Measurement measured;
};

void print_heading();
void print_result(const Result& result);

/// Each family's geometric mean and worst case.
void print_families(const std::vector<Result>& results);

/// Percentiles of time / floor, then the ten worst as case lines.
void print_distribution(std::vector<Result> results);

}  // namespace bench

#pragma once

// Naive GPU kernels that make a case's data and check its result, in double.

#include <cstdint>
#include <vector>

#include "csl/csl.hpp"
#include "oracle/formulas.hpp"

namespace bench {

using oracle::Formula;

/// What an output must hold.
struct Expectation {
  Formula formula = Formula::identity;
  double parameters[3] = {};
  csl::Dims shift;  ///< What pad puts before each axis, or how often repeat gives each element.
  csl::PadMode mode = csl::PadMode::constant;
  double later_inputs[2] = {};  ///< The values of those that are not tensors.
};

struct Range {
  double from;
  double to;
};

void randomize(cudaStream_t stream, void* data, csl::DType dtype, std::int64_t count, Range range,
               std::uint64_t seed);

/// Counts the elements of `out` that are wrong. It takes up to three inputs.
std::uint64_t count_wrong(cudaStream_t stream, const Expectation& expected, const csl::AnyView& out,
                          const std::vector<csl::AnyView>& inputs);

}  // namespace bench

#pragma once

#include "oracle/catalog.hpp"
#include "oracle/ulp_error.hpp"

namespace bench {

struct WorstError {
  double ulps;
  double input;
};

/// Runs a unary op on every value of f16, bf16 or f32, and checks it in double, all on the GPU.
WorstError worst_of_all_inputs(const oracle::Op& op, const oracle::Promise& promise,
                               csl::DType dtype);

}  // namespace bench

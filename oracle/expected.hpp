#pragma once

// Exact results of ops that combine many inputs, and how near an op must come to them.

#include <cmath>
#include <cstdint>
#include <vector>

#include "csl/values/tensor_span.hpp"
#include "oracle/ulp_error.hpp"

namespace oracle {

using Doubles = csl::TensorView<double>;

struct Exact {
  long double value;
  long double scale = 0;  ///< What the rounding of sums is relative to. 0 if none may round.

  /// Within 1 ULP, and 8 ULP of `scale` in the type that the sums are in.
  [[nodiscard]] bool allows(csl::DType dtype, double result) const {
    if (std::isnan(value) || std::isnan(result) || scale == 0 || result == value) {
      return result == value || (std::isnan(value) && std::isnan(result));
    }
    const FloatFormat format(dtype);
    const FloatFormat wide(format.is_16_bit() ? csl::DType::f32 : dtype);
    return std::fabs(format.bounded<long double>(result) - format.bounded(value)) <=
               format.ulp(value) + 8 * wide.ulp(scale) ||
           (result == 0 && format.may_flush(value));
  }
};

/// In row-major order.
using Expected = std::vector<Exact>;

}  // namespace oracle

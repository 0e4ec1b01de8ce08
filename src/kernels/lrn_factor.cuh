#pragma once

#include <cmath>

#include "csl/device/math.cuh"

namespace csl::fn {

/// (bias + scale * squares)^exponent
template <class T>
struct LrnFactor {
  Wide<T> scale;
  Wide<T> exponent;
  Wide<T> bias;

  CSL_INLINE Wide<T> operator()(Wide<T> squares) const {
    const Wide<T> base = std::fma(scale, squares, bias);
    if constexpr (sizeof(T) <= 4) {
      return math::approximate_exp2(exponent * math::approximate_log2(base));
    } else {
      return std::exp2(exponent * std::log2(base));
    }
  }
};

}  // namespace csl::fn

#pragma once

// Printed by tools/fit.py, which also says how each error is weighted.

#include <cmath>

#include "csl/values/macros.hpp"

namespace csl::detail::polynomial {

/// Coefficients run from the lowest power.
template <class... Higher>
CSL_INLINE float evaluate([[maybe_unused]] float x, float lowest, Higher... higher) {
  if constexpr (sizeof...(Higher) == 0) {
    return lowest;
  } else {
    return std::fma(evaluate(x, higher...), x, lowest);
  }
}

/// log2(16 Phi(-16 x)), on [0, 1], to 2^-12.0.
CSL_INLINE float normal_tail_16(float x) {
  return evaluate(x, 2.9996428F, -18.350508F, -119.56784F, -194.81177F, 408.55185F, -538.8973F,
                  394.01318F, -120.60551F);
}

/// (log2(2 Phi(-4 b)) + 8 b^2 log2(e)) / b, where x = b / (b + 1.5), on [0, 0.7], to 2^-25.6.
CSL_INLINE float normal_tail_32(float x) {
  return evaluate(x, -4.6044207F, 6.2912884F, -1.2662961F, -2.7339847F, 0.98488736F, 7.086505F,
                  -12.395275F, 9.708966F, -3.8470042F, 0.713316F);
}

/// log2(erfc(x)) / x, on [0, 4], to 2^-14.9.
CSL_INLINE float erfc_exponent(float x) {
  return evaluate(x, -1.6278555F, -0.9199805F, -0.1421393F, 0.021402389F);
}

/// log2(1 + x) / x, on [-0.293, 0.414], to 2^-25.1.
CSL_INLINE float logarithm(float x) {
  return evaluate(x, 1.442695F, -0.7213474F, 0.48090896F, -0.36070058F, 0.2879535F, -0.23901485F,
                  0.21548076F, -0.2067875F, 0.1258435F);
}

/// sin(r) / r, where x = r^2, on [0, 2.52], to 2^-12.8.
CSL_INLINE float sine(float x) { return evaluate(x, 1.0F, -0.16610706F, 0.007643079F); }

/// tan(r) / r, where x = r^2, on [0, 0.629], to 2^-14.1.
CSL_INLINE float tangent(float x) {
  return evaluate(x, 1.0F, 0.33508268F, 0.11726921F, 0.09326594F);
}

/// atan(r) / r, where x = r^2, on [0, 1], to 2^-14.8.
CSL_INLINE float arctangent(float x) {
  return evaluate(x, 1.0F, -0.33213073F, 0.18681423F, -0.09409803F, 0.024840325F);
}

/// asin(a) / a, where a = 1 - x^2, on [0, 1], to 2^-13.6.
CSL_INLINE float arcsine(float x) {
  return evaluate(x, 1.5706725F, -1.4057215F, 1.4715685F, -1.0799277F, 0.52061826F, -0.077288866F);
}

/// acos(x) / sqrt(1 - x), on [0, 1], to 2^-14.4.
CSL_INLINE float arccosine(float x) {
  return evaluate(x, 1.5707254F, -0.21205273F, 0.074093714F, -0.018616702F);
}

}  // namespace csl::detail::polynomial

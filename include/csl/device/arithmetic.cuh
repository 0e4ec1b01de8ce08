#pragma once

// The binary ops as functors. `T` is the type that the result will be stored in.

#include <cmath>

#include "csl/device/math.cuh"
#include "csl/device/numeric_cast.hpp"

namespace csl::fn {

/// With it, csl::transform is a copy or a conversion.
struct Identity {
  template <class T>
  CSL_INLINE T operator()(T x) const {
    return x;
  }
};

/// With it, csl::transform is a fill.
template <class T>
struct Constant {
  T value;

  CSL_INLINE T operator()() const { return value; }
};

template <class T = float>
struct Add {
  CSL_INLINE Wide<T> operator()(Wide<T> a, Wide<T> b) const { return a + b; }
};

template <class T = float>
struct Sub {
  CSL_INLINE Wide<T> operator()(Wide<T> a, Wide<T> b) const { return a - b; }
};

template <class T = float>
struct Mul {
  CSL_INLINE Wide<T> operator()(Wide<T> a, Wide<T> b) const { return a * b; }
};

template <class T = float>
struct Div {
  CSL_INLINE Wide<T> operator()(Wide<T> a, Wide<T> b) const { return math::divide(a, b); }
};

template <class T = float>
struct Max {
  CSL_INLINE Wide<T> operator()(Wide<T> a, Wide<T> b) const { return math::maximum(a, b); }
};

template <class T = float>
struct Min {
  CSL_INLINE Wide<T> operator()(Wide<T> a, Wide<T> b) const { return math::minimum(a, b); }
};

template <class T = float>
struct Axpby {
  Wide<T> a;
  Wide<T> b;

  CSL_INLINE Wide<T> operator()(Wide<T> x, Wide<T> y) const {
    // Where the terms cancel, the rounding error of b * y is most of what remains.
    const Wide<T> product = b * y;
    const Wide<T> sum = std::fma(a, x, product);
    const Wide<T> corrected = sum + std::fma(b, y, -product);
    return std::isnan(corrected) ? sum : corrected;
  }
};

}  // namespace csl::fn

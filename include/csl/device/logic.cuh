#pragma once

// Comparisons, and operations on bits, as functors. `T` is the type of the inputs.

#include <cmath>
#include <cstdint>
#include <type_traits>

#include "csl/device/math.cuh"

namespace csl::fn {

template <class T = float>
struct IsNan {
  CSL_INLINE bool operator()(Wide<T> x) const { return std::isnan(x); }
};

template <class T = float>
struct IsInf {
  bool negative = true;
  bool positive = true;

  CSL_INLINE bool operator()(Wide<T> x) const {
    return std::fabs(x) == INFINITY && (x < 0 ? negative : positive);
  }
};

template <class T = float>
struct Equal {
  CSL_INLINE bool operator()(Wide<T> a, Wide<T> b) const { return a == b; }
};

template <class T = float>
struct NotEqual {
  CSL_INLINE bool operator()(Wide<T> a, Wide<T> b) const { return a != b; }
};

template <class T = float>
struct Less {
  CSL_INLINE bool operator()(Wide<T> a, Wide<T> b) const { return a < b; }
};

template <class T = float>
struct LessEqual {
  CSL_INLINE bool operator()(Wide<T> a, Wide<T> b) const { return a <= b; }
};

template <class T = float>
struct Greater {
  CSL_INLINE bool operator()(Wide<T> a, Wide<T> b) const { return a > b; }
};

template <class T = float>
struct GreaterEqual {
  CSL_INLINE bool operator()(Wide<T> a, Wide<T> b) const { return a >= b; }
};

// For bool, these four are the logical operations.

template <class T>
struct And {
  CSL_INLINE T operator()(T a, T b) const { return static_cast<T>(a & b); }
};

template <class T>
struct Or {
  CSL_INLINE T operator()(T a, T b) const { return static_cast<T>(a | b); }
};

template <class T>
struct Xor {
  CSL_INLINE T operator()(T a, T b) const { return static_cast<T>(a ^ b); }
};

template <class T>
struct Not {
  CSL_INLINE T operator()(T x) const { return Xor<T>{}(x, static_cast<T>(-1)); }
};

// A count that is negative, or not below the width, shifts every bit out.

template <class T>
struct ShiftLeft {
  CSL_INLINE T operator()(T x, T count) const {
    const auto places = math::wrapping(count);
    return static_cast<T>(places < 8 * sizeof(T) ? math::wrapping(x) << places : 0);
  }
};

/// An arithmetic shift for signed types: it keeps the sign.
template <class T>
struct ShiftRight {
  CSL_INLINE T operator()(T x, T count) const {
    constexpr unsigned kTop = 8 * sizeof(T) - 1;
    const auto places = math::wrapping(count);
    return static_cast<T>(places <= kTop ? x >> places : x >> kTop >> 1);
  }
};

struct Where {
  template <class T>
  CSL_INLINE T operator()(bool condition, T a, T b) const {
    return condition ? a : b;
  }
};

}  // namespace csl::fn

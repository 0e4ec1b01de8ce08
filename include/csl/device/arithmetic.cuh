#pragma once

// Arithmetic as functors. `T` is the type that the result will be stored in. Integers wrap.

#include <cmath>
#include <type_traits>

#include "csl/device/math.cuh"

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
  CSL_INLINE Wide<T> operator()(Wide<T> a, Wide<T> b) const {
    return static_cast<Wide<T>>(math::wrapping(a) + math::wrapping(b));
  }
};

template <class T = float>
struct Sub {
  CSL_INLINE Wide<T> operator()(Wide<T> a, Wide<T> b) const {
    return static_cast<Wide<T>>(math::wrapping(a) - math::wrapping(b));
  }
};

template <class T = float>
struct Mul {
  CSL_INLINE Wide<T> operator()(Wide<T> a, Wide<T> b) const {
    return static_cast<Wide<T>>(math::wrapping(a) * math::wrapping(b));
  }
};

template <class T = float>
struct Neg {
  CSL_INLINE Wide<T> operator()(Wide<T> x) const {
    return static_cast<Wide<T>>(-math::wrapping(x));
  }
};

template <class T = float>
struct Abs {
  CSL_INLINE Wide<T> operator()(Wide<T> x) const {
    if constexpr (std::is_integral_v<T>) {
      return x > 0 || std::is_unsigned_v<T> ? x : Neg<T>{}(x);
    } else {
      return std::fabs(x);
    }
  }
};

template <class T = float>
struct Sign {
  CSL_INLINE Wide<T> operator()(Wide<T> x) const {
    if constexpr (std::is_integral_v<T>) {
      return math::clamp<T>(x, std::is_signed_v<T> ? -1 : 0, 1);
    } else {
      return std::fabs(x) > 0 ? std::copysign(Wide<T>{1}, x) : x;
    }
  }
};

/// Integers truncate, and give 0 for a divisor of 0.
template <class T = float>
struct Div {
  CSL_INLINE Wide<T> operator()(Wide<T> a, Wide<T> b) const {
    if constexpr (!std::is_integral_v<T>) {
      return math::divide(a, b);
    } else if constexpr (sizeof(T) == 1) {
      // Bytes are divided as floats. The factor 1.0001 outweighs the reciprocal's error, so that an
      // exact quotient does not truncate to one less, and it is too small to carry any other
      // quotient to the next whole number.
      const float ratio =
          math::to_float(a) * 1.0001F * math::approximate_reciprocal(math::to_float(b));
      return static_cast<T>(b == 0 ? 0 : numeric_cast<std::int32_t>(ratio));
    } else {
      // Dividing the least value by -1 would overflow. A product gives the result for both 0 and
      // -1.
      return b == 0 || b == static_cast<T>(-1) ? Mul<T>{}(a, b) : a / b;
    }
  }
};

/// The remainder with the dividend's sign. Integers give 0 for a divisor of 0.
template <class T = float>
struct Fmod {
  CSL_INLINE Wide<T> operator()(Wide<T> a, Wide<T> b) const {
    if constexpr (std::is_integral_v<T>) {
      return b == 0 ? 0 : Sub<T>{}(a, Mul<T>{}(Div<T>{}(a, b), b));
    } else {
      return math::fmod(a, b);
    }
  }
};

/// The remainder with the divisor's sign.
template <class T = float>
struct Mod {
  CSL_INLINE Wide<T> operator()(Wide<T> a, Wide<T> b) const {
    const Wide<T> rest = Fmod<T>{}(a, b);
    const Wide<T> moved = rest != 0 && (rest > 0) != (b > 0) ? Add<T>{}(rest, b) : rest;
    if constexpr (std::is_integral_v<T>) {
      return moved;
    } else {
      return std::copysign(moved, b);
    }
  }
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

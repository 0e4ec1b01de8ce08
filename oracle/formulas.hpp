#pragma once

// What each op must compute, written as plainly as accuracy allows, and with none of csl's maths.
// The tests, the benchmark and the accuracy table evaluate it in a type wider than the op's.

#include <cmath>
#include <cstdint>

#include "csl/values/dtype.hpp"
#include "csl/values/macros.hpp"

namespace oracle {

/// Of f16, bf16 or f32.
inline int significand_bits(csl::DType dtype) {
  constexpr int kBits[] = {11, 8, 24};
  return dtype <= csl::DType::f32 ? kBits[static_cast<int>(dtype)] : 0;
}

// clang-format off
enum class Formula : std::uint8_t {
  identity, constant,
  relu, leaky_relu, clip, thresholded_relu, shrink, hardsigmoid, hardswish, softsign,
  sigmoid, tanh, silu, gelu, gelu_tanh, softplus, mish, elu, selu, celu,
  abs, neg, sign, floor, ceil, round, sqrt, rsqrt, reciprocal, power, exp, log, erf,
  sin, cos, tan, asin, acos, atan, sinh, cosh, asinh, acosh, atanh,
  isnan, isinf, logical_not, bitwise_not,
  prelu, add, sub, mul, div, max, min, pow, mod, fmod, axpby,
  equal, not_equal, less, less_equal, greater, greater_equal,
  logical_and, logical_or, logical_xor, bitwise_and, bitwise_or, bitwise_xor, shift_left, shift_right,
  where, quantize, dequantize,
  bias_add_relu, scale_shift_mish, swiglu, geglu, normalize,
  pad, repeat,  // These move elements; see bench/harness/reference.cu.
};
// clang-format on

template <class Real>
CSL_HOST_DEVICE Real softplus(Real x) {
  return x > 100 ? x : std::log1p(std::exp(x));
}

/// factor * x, with the limit 0 where the factor falls to 0 faster than x grows.
template <class Real>
CSL_HOST_DEVICE Real damped(Real factor, Real x) {
  return factor == 0 && !std::isnan(x) ? 0 : factor * x;
}

template <class Real>
CSL_HOST_DEVICE Real sigmoid(Real x) {
  return 1 / (1 + std::exp(-x));
}

template <class Real>
CSL_HOST_DEVICE Real clip(Real x, Real lo, Real hi) {
  return std::isnan(x) ? x : std::fmin(std::fmax(x, lo), hi);
}

template <class Real>
CSL_HOST_DEVICE Real power(Real x, Real exponent, Real scale, Real shift) {
  // Through log1p where the base is near 1, whose rounding a large exponent would magnify.
  const Real base = shift == 0 ? scale * x : shift + scale * x;
  return shift == 1 && base > 0 ? std::exp(exponent * std::log1p(scale * x))
                                : std::pow(base, exponent);
}

/// The formulas of one input. `p` holds the op's parameters.
template <class Real>
// NOLINTNEXTLINE(*-complexity): a table.
CSL_HOST_DEVICE Real unary(Formula formula, const double* p, Real x) {
  const Real a = p[0];
  const Real b = p[1];
  const Real pi = std::acos(Real{-1});
  switch (formula) {  // clang-format off
    case Formula::constant: return a;
    case Formula::relu: return x <= 0 ? 0 : x;
    case Formula::leaky_relu: return x < 0 ? a * x : x;
    case Formula::clip: return clip(x, a, b);
    case Formula::thresholded_relu: return x > a || std::isnan(x) ? x : 0;
    case Formula::shrink: return std::fabs(x) <= a ? 0 : x - (x < 0 ? -b : b);
    case Formula::hardsigmoid: return clip<Real>(std::fma(a, x, b), 0, 1);
    case Formula::hardswish: return damped(clip<Real>((x + 3) / 6, 0, 1), x);
    case Formula::softsign: return std::isinf(x) ? std::copysign(Real{1}, x) : x / (1 + std::fabs(x));
    case Formula::sigmoid: return sigmoid(x);
    case Formula::tanh: return std::tanh(x);
    case Formula::silu: return damped(sigmoid(x), x);
    case Formula::gelu: return damped(std::erfc(-x / std::sqrt(Real{2})) / 2, x);
    case Formula::gelu_tanh: return damped(sigmoid(std::sqrt(8 / pi) * (x + x * x * x * 44715 / 1000000)), x);
    case Formula::softplus: return softplus(x);
    case Formula::mish: return damped(std::tanh(softplus(x)), x);
    case Formula::elu: return x < 0 ? a * std::expm1(x) : x;
    case Formula::selu: return b * (x < 0 ? a * std::expm1(x) : x);
    case Formula::celu: return x < 0 ? a * std::expm1(x / a) : x;
    case Formula::abs: return std::fabs(x);
    case Formula::neg: return -x;
    case Formula::sign: return x == 0 || std::isnan(x) ? x : std::copysign(Real{1}, x);
    case Formula::floor: return std::floor(x);
    case Formula::ceil: return std::ceil(x);
    case Formula::round: return std::nearbyint(x);
    case Formula::sqrt: return std::sqrt(x);
    case Formula::rsqrt: return 1 / std::sqrt(x);
    case Formula::reciprocal: return 1 / x;
    case Formula::power: return power<Real>(x, a, b, p[2]);
    case Formula::exp: return std::fabs(a * x) < 1 ? std::exp(b) * std::exp(a * x) : std::exp(b + a * x);
    case Formula::log: return std::log(x);
    case Formula::erf: return std::erf(x);
    case Formula::sin: return std::sin(x);
    case Formula::cos: return std::cos(x);
    case Formula::tan: return std::tan(x);
    case Formula::asin: return std::asin(x);
    case Formula::acos: return std::acos(x);
    case Formula::atan: return std::atan(x);
    case Formula::sinh: return std::sinh(x);
    case Formula::cosh: return std::cosh(x);
    case Formula::asinh: return std::asinh(x);
    case Formula::acosh: return std::acosh(x);
    case Formula::atanh: return std::atanh(x);
    case Formula::isnan: return std::isnan(x) ? 1 : 0;
    case Formula::isinf: return std::isinf(x) ? 1 : 0;
    case Formula::logical_not: return x == 0 ? 1 : 0;
    case Formula::bitwise_not: return -1 - x;
    default: return x;
  }  // clang-format on
}

/// Rounds to bf16, f16 or f32: the one for which significand_bits() gives `bits`.
CSL_HOST_DEVICE inline float rounded_to(double bits, float value) {
  if (bits == 8) {
    return __bfloat162float(__float2bfloat16(value));
  }
  return bits == 11 ? __half2float(__float2half(value)) : value;
}

/// Any formula. For integers it gives the value before wrapping, as long as Real holds that.
template <class Real>
CSL_HOST_DEVICE Real evaluate(Formula formula, const double* p, bool integers, Real x, Real y,
                              Real z) {
  const auto whole = [](Real value) { return static_cast<std::int64_t>(value); };
  const auto truth = [](bool value) { return static_cast<Real>(value); };
  const bool divides =
      formula == Formula::div || formula == Formula::mod || formula == Formula::fmod;
  if (integers && divides && y == 0) {
    return 0;
  }
  switch (formula) {  // clang-format off
    case Formula::prelu: return x < 0 ? y * x : x;
    case Formula::add: return x + y;
    case Formula::sub: return x - y;
    case Formula::mul: return x * y;
    case Formula::div: return integers ? std::trunc(x / y) : x / y;
    case Formula::max: return std::fmax(x, y);
    case Formula::min: return std::fmin(x, y);
    case Formula::pow: return integers ? std::nearbyint(std::pow(x, y)) : std::pow(x, y);
    case Formula::mod: {
      const Real rest = std::fmod(x, y);
      return std::copysign(rest != 0 && (rest < 0) != (y < 0) ? rest + y : rest, y);
    }
    case Formula::fmod: return std::fmod(x, y);
    case Formula::axpby: return p[0] * x + p[1] * y;
    case Formula::equal: return truth(x == y);
    case Formula::not_equal: return truth(x != y);
    case Formula::less: return truth(x < y);
    case Formula::less_equal: return truth(x <= y);
    case Formula::greater: return truth(x > y);
    case Formula::greater_equal: return truth(x >= y);
    case Formula::logical_and: return truth(x != 0 && y != 0);
    case Formula::logical_or: return truth(x != 0 || y != 0);
    case Formula::logical_xor: return truth((x != 0) != (y != 0));
    case Formula::bitwise_and: return static_cast<Real>(whole(x) & whole(y));
    case Formula::bitwise_or: return static_cast<Real>(whole(x) | whole(y));
    case Formula::bitwise_xor: return static_cast<Real>(whole(x) ^ whole(y));
    case Formula::shift_left: return y < 0 || y > 63 ? 0 : std::ldexp(x, static_cast<int>(y));
    case Formula::shift_right: return std::floor(std::ldexp(x, y < 0 || y > 63 ? -64 : -static_cast<int>(y)));
    case Formula::where: return x != 0 ? y : z;
    case Formula::quantize: {
      const float ratio = rounded_to(p[0], static_cast<float>(x) / static_cast<float>(y));
      return integers ? std::nearbyint(ratio) + z : ratio + static_cast<float>(z);
    }
    case Formula::dequantize: return static_cast<float>(x - z) * static_cast<float>(y);
    case Formula::bias_add_relu: return std::fmax(x + y + z, Real{0});
    case Formula::scale_shift_mish: return unary(Formula::mish, p, x * y + z);
    case Formula::swiglu: return unary(Formula::silu, p, x) * y;
    case Formula::geglu: return unary(Formula::gelu, p, x) * y;
    case Formula::normalize: return (x - y) * z;
    default: return unary(formula, p, x);
  }  // clang-format on
}

}  // namespace oracle

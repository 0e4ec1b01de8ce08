#pragma once

// Naive GPU kernels that make a case's data and check its result, in double.

#include <cstdint>
#include <vector>

#include "csl/csl.hpp"

namespace bench {

enum class Formula : std::uint8_t {
  identity,
  constant,
  relu,
  leaky_relu,
  prelu,
  clip,
  abs,
  tanh,
  sigmoid,
  elu,
  softplus,
  power,
  add,
  sub,
  mul,
  div,
  max,
  min,
  axpby,
  bias_add_relu,
  swiglu,
  normalize,
  pad,     ///< By `shift`, in `mode`.
  repeat,  ///< Each element `shift` times.
};

/// What an output must hold.
struct Expectation {
  Formula formula = Formula::identity;
  double parameters[3] = {};
  csl::Dims shift;
  csl::PadMode mode = csl::PadMode::constant;
};

/// Fills memory with values of `dtype` between -4 and 4, or with bytes if it is no float.
void randomize(cudaStream_t stream, void* data, csl::DType dtype, std::int64_t count,
               std::uint64_t seed);

/// Counts the elements of `out` that are wrong. It takes up to three inputs.
std::uint64_t count_wrong(cudaStream_t stream, const Expectation& expected, const csl::AnyView& out,
                          const std::vector<csl::AnyView>& inputs);

}  // namespace bench

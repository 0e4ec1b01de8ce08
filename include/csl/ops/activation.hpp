#pragma once

// Activations, for f16, bf16, f32 and f64. Inputs have the output's dtype and broadcast to its
// shape; `out` may be exactly an input.

#include "csl/runtime/executor.hpp"
#include "csl/values/tensor_span.hpp"

namespace csl {

/// max(x, 0)
void relu(Executor executor, const AnySpan& out, const AnyView& x);

/// x < 0 ? slope * x : x
void leaky_relu(Executor executor, const AnySpan& out, const AnyView& x, double slope = 0.01);

/// leaky_relu with a tensor of slopes, which broadcasts as in NumPy: [C, 1, 1] for NCHW.
void prelu(Executor executor, const AnySpan& out, const AnyView& x, const AnyView& slope);

/// leaky_relu with one slope for each index along `axis`. `slope` has rank 1.
void prelu(Executor executor, const AnySpan& out, const AnyView& x, const AnyView& slope, int axis);

/// min(max(x, lo), hi)
void clip(Executor executor, const AnySpan& out, const AnyView& x, double lo, double hi);

void abs(Executor executor, const AnySpan& out, const AnyView& x);

void tanh(Executor executor, const AnySpan& out, const AnyView& x);

/// 1 / (1 + e^-x)
void sigmoid(Executor executor, const AnySpan& out, const AnyView& x);

/// x < 0 ? alpha * (e^x - 1) : x
void elu(Executor executor, const AnySpan& out, const AnyView& x, double alpha = 1);

/// log(1 + e^x), Caffe's BNLL
void softplus(Executor executor, const AnySpan& out, const AnyView& x);

/// (shift + scale * x)^exponent
void power(Executor executor, const AnySpan& out, const AnyView& x, double exponent,
           double scale = 1, double shift = 0);

}  // namespace csl

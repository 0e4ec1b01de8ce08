#pragma once

// Activations, for f16, bf16, f32 and f64. Inputs have the output's dtype and broadcast to its
// shape; `out` may be exactly an input.

#include "csl/runtime/executor.hpp"
#include "csl/values/scalar.hpp"
#include "csl/values/tensor_span.hpp"

namespace csl {

/// max(x, 0), for integers too.
void relu(Executor executor, const AnySpan& out, const AnyView& x);

/// x < 0 ? slope * x : x
void leaky_relu(Executor executor, const AnySpan& out, const AnyView& x, double slope = 0.01);

/// leaky_relu with a tensor of slopes, which broadcasts as in NumPy: [C, 1, 1] for NCHW.
void prelu(Executor executor, const AnySpan& out, const AnyView& x, const AnyView& slope);

/// leaky_relu with one slope for each index along `axis`. `slope` has rank 1.
void prelu(Executor executor, const AnySpan& out, const AnyView& x, const AnyView& slope,
           Axis axis);

/// min(max(x, lo), hi), for integers too, whose bounds are whole numbers or infinite.
void clip(Executor executor, const AnySpan& out, const AnyView& x, Scalar lo, Scalar hi);

void tanh(Executor executor, const AnySpan& out, const AnyView& x);

/// 1 / (1 + e^-x)
void sigmoid(Executor executor, const AnySpan& out, const AnyView& x);

/// x < 0 ? alpha * (e^x - 1) : x
void elu(Executor executor, const AnySpan& out, const AnyView& x, double alpha = 1);

/// log(1 + e^x), Caffe's BNLL
void softplus(Executor executor, const AnySpan& out, const AnyView& x);

/// x * tanh(softplus(x))
void mish(Executor executor, const AnySpan& out, const AnyView& x);

/// x * sigmoid(x), or swish
void silu(Executor executor, const AnySpan& out, const AnyView& x);

/// x * Phi(x), where Phi is the normal distribution function
void gelu(Executor executor, const AnySpan& out, const AnyView& x);

/// x / 2 * (1 + tanh(sqrt(2 / pi) * (x + 0.044715 * x^3)))
void gelu_tanh(Executor executor, const AnySpan& out, const AnyView& x);

/// clip(alpha * x + beta, 0, 1)
void hardsigmoid(Executor executor, const AnySpan& out, const AnyView& x, double alpha = 0.2,
                 double beta = 0.5);

/// x * clip(x / 6 + 1 / 2, 0, 1)
void hardswish(Executor executor, const AnySpan& out, const AnyView& x);

inline constexpr double kSeluAlpha = 1.6732632423543772;
inline constexpr double kSeluGamma = 1.0507009873554805;

/// gamma * elu(x, alpha)
void selu(Executor executor, const AnySpan& out, const AnyView& x, double alpha = kSeluAlpha,
          double gamma = kSeluGamma);

/// x < 0 ? alpha * (e^(x / alpha) - 1) : x
void celu(Executor executor, const AnySpan& out, const AnyView& x, double alpha = 1);

/// x / (1 + |x|)
void softsign(Executor executor, const AnySpan& out, const AnyView& x);

/// x <= alpha ? 0 : x
void thresholded_relu(Executor executor, const AnySpan& out, const AnyView& x, double alpha = 1);

/// x < -lambda ? x + bias : (x <= lambda ? 0 : x - bias)
void shrink(Executor executor, const AnySpan& out, const AnyView& x, double lambda = 0.5,
            double bias = 0);

}  // namespace csl

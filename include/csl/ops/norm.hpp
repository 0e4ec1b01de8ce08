#pragma once

// Normalisation, for floats. `out` may be `x`. A weight or a bias is `{}` where there is none. The
// tensors of an op that takes a weight may have different dtypes.

#include "csl/ops/scratch.hpp"
#include "csl/runtime/executor.hpp"
#include "csl/values/tensor_span.hpp"

namespace csl {

/// (x - mean) / sqrt(variance + epsilon) * weight + bias, over the axes from `axis` on. The weight
/// and the bias broadcast to `x`.
void layer_norm(Executor executor, const AnySpan& out, const AnyView& x, const AnyView& weight,
                const AnyView& bias, double epsilon = 1e-5, Axis axis = -1,
                const AnySpan& scratch = {});

/// x / sqrt(mean of x^2 + epsilon) * weight, likewise.
void rms_norm(Executor executor, const AnySpan& out, const AnyView& x, const AnyView& weight,
              double epsilon = 1e-5, Axis axis = -1, const AnySpan& scratch = {});

/// add(sum, x, residual) and then layer_norm(out, sum), in one pass. `sum` is `{}` if it is not
/// wanted. Either output may be either input. With mixed dtypes, the norm takes the sum unrounded.
void add_layer_norm(Executor executor, const AnySpan& out, const AnySpan& sum, const AnyView& x,
                    const AnyView& residual, const AnyView& weight, const AnyView& bias,
                    double epsilon = 1e-5, Axis axis = -1, const AnySpan& scratch = {});

/// The same for rms_norm().
void add_rms_norm(Executor executor, const AnySpan& out, const AnySpan& sum, const AnyView& x,
                  const AnyView& residual, const AnyView& weight, double epsilon = 1e-5,
                  Axis axis = -1, const AnySpan& scratch = {});

/// layer_norm() over each of `groups` groups of the channels, which are axis 1, and the axes after
/// them. The weight and the bias have one value for each channel.
void group_norm(Executor executor, const AnySpan& out, const AnyView& x, std::int64_t groups,
                const AnyView& weight, const AnyView& bias, double epsilon = 1e-5,
                const AnySpan& scratch = {});

/// group_norm() with a group for each channel.
void instance_norm(Executor executor, const AnySpan& out, const AnyView& x, const AnyView& weight,
                   const AnyView& bias, double epsilon = 1e-5, const AnySpan& scratch = {});

/// (x - mean) / (sqrt(variance) + epsilon) over `axes`: ONNX's MeanVarianceNormalization.
void mean_variance_norm(Executor executor, const AnySpan& out, const AnyView& x,
                        const Dims& axes = {0, 2, 3}, double epsilon = 1e-9,
                        const AnySpan& scratch = {});

/// x / max(norm, epsilon) along `axis`, and 0 where that divisor is 0.
void l1_normalize(Executor executor, const AnySpan& out, const AnyView& x, Axis axis = -1,
                  double epsilon = 0, const AnySpan& scratch = {});
void l2_normalize(Executor executor, const AnySpan& out, const AnyView& x, Axis axis = -1,
                  double epsilon = 0, const AnySpan& scratch = {});

/// x * (bias + alpha / size * the sum of x^2 over `size` channels)^-beta, where the channels are
/// axis 1. A window of even size has its extra channel after x's. `out` may not be `x`.
void lrn(Executor executor, const AnySpan& out, const AnyView& x, std::int64_t size,
         double alpha = 1e-4, double beta = 0.75, double bias = 1);

}  // namespace csl

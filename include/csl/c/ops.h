#pragma once

// Written by tools/derive_c_api.py from include/csl/ops/. Do not edit.

#include "csl/c/types.h"

#ifdef __cplusplus
extern "C" {
#endif

// ---- activation.hpp ----
// Activations, for f16, bf16, f32 and f64. Inputs have the output's dtype and broadcast to its
// shape; `out` may be exactly an input.

/// max(x, 0), for integers too.
csl_status csl_relu(csl_stream stream, const DLTensor* out, const DLTensor* x);

/// x < 0 ? slope * x : x
/// Usually slope = 0.01.
csl_status csl_leaky_relu(csl_stream stream, const DLTensor* out, const DLTensor* x, double slope);

/// leaky_relu with a tensor of slopes, which broadcasts as in NumPy: [C, 1, 1] for NCHW.
csl_status csl_prelu(csl_stream stream, const DLTensor* out, const DLTensor* x,
                     const DLTensor* slope);

/// leaky_relu with one slope for each index along `axis`. `slope` has rank 1.
csl_status csl_prelu_with_axis(csl_stream stream, const DLTensor* out, const DLTensor* x,
                               const DLTensor* slope, int axis);

/// min(max(x, lo), hi), for integers too, whose bounds are whole numbers or infinite.
csl_status csl_clip(csl_stream stream, const DLTensor* out, const DLTensor* x, double lo,
                    double hi);

/// The same with numbers that may be integers too large for a double.
csl_status csl_clip_exact(csl_stream stream, const DLTensor* out, const DLTensor* x, csl_value lo,
                          csl_value hi);
csl_status csl_tanh(csl_stream stream, const DLTensor* out, const DLTensor* x);

/// 1 / (1 + e^-x)
csl_status csl_sigmoid(csl_stream stream, const DLTensor* out, const DLTensor* x);

/// x < 0 ? alpha * (e^x - 1) : x
/// Usually alpha = 1.
csl_status csl_elu(csl_stream stream, const DLTensor* out, const DLTensor* x, double alpha);

/// log(1 + e^x), Caffe's BNLL
csl_status csl_softplus(csl_stream stream, const DLTensor* out, const DLTensor* x);

/// x * tanh(softplus(x))
csl_status csl_mish(csl_stream stream, const DLTensor* out, const DLTensor* x);

/// x * sigmoid(x), or swish
csl_status csl_silu(csl_stream stream, const DLTensor* out, const DLTensor* x);

/// x * Phi(x), where Phi is the normal distribution function
csl_status csl_gelu(csl_stream stream, const DLTensor* out, const DLTensor* x);

/// x / 2 * (1 + tanh(sqrt(2 / pi) * (x + 0.044715 * x^3)))
csl_status csl_gelu_tanh(csl_stream stream, const DLTensor* out, const DLTensor* x);

/// clip(alpha * x + beta, 0, 1)
/// Usually alpha = 0.2, beta = 0.5.
csl_status csl_hardsigmoid(csl_stream stream, const DLTensor* out, const DLTensor* x, double alpha,
                           double beta);

/// x * clip(x / 6 + 1 / 2, 0, 1)
csl_status csl_hardswish(csl_stream stream, const DLTensor* out, const DLTensor* x);

/// gamma * elu(x, alpha)
/// Usually alpha = CSL_SELU_ALPHA, gamma = CSL_SELU_GAMMA.
csl_status csl_selu(csl_stream stream, const DLTensor* out, const DLTensor* x, double alpha,
                    double gamma);

/// x < 0 ? alpha * (e^(x / alpha) - 1) : x
/// Usually alpha = 1.
csl_status csl_celu(csl_stream stream, const DLTensor* out, const DLTensor* x, double alpha);

/// x / (1 + |x|)
csl_status csl_softsign(csl_stream stream, const DLTensor* out, const DLTensor* x);

/// x <= alpha ? 0 : x
/// Usually alpha = 1.
csl_status csl_thresholded_relu(csl_stream stream, const DLTensor* out, const DLTensor* x,
                                double alpha);

/// x < -lambda ? x + bias : (x <= lambda ? 0 : x - bias)
/// Usually lambda = 0.5, bias = 0.
csl_status csl_shrink(csl_stream stream, const DLTensor* out, const DLTensor* x, double lambda,
                      double bias);

// ---- chain.hpp ----

csl_status csl_chain_add(csl_chain* chain, csl_value b);
csl_status csl_chain_sub(csl_chain* chain, csl_value b);
csl_status csl_chain_mul(csl_chain* chain, csl_value b);
csl_status csl_chain_div(csl_chain* chain, csl_value b);
csl_status csl_chain_max(csl_chain* chain, csl_value b);
csl_status csl_chain_min(csl_chain* chain, csl_value b);
csl_status csl_chain_mod(csl_chain* chain, csl_value b);
csl_status csl_chain_fmod(csl_chain* chain, csl_value b);
csl_status csl_chain_pow(csl_chain* chain, csl_value b);
csl_status csl_chain_prelu(csl_chain* chain, csl_value slope);

/// These two have the value so far on the right.
csl_status csl_chain_subtract_from(csl_chain* chain, csl_value a);
csl_status csl_chain_divide_into(csl_chain* chain, csl_value a);

/// Comparisons and logic give 1 or 0, and take anything but 0 as true.
csl_status csl_chain_equal(csl_chain* chain, csl_value b);
csl_status csl_chain_not_equal(csl_chain* chain, csl_value b);
csl_status csl_chain_less(csl_chain* chain, csl_value b);
csl_status csl_chain_less_equal(csl_chain* chain, csl_value b);
csl_status csl_chain_greater(csl_chain* chain, csl_value b);
csl_status csl_chain_greater_equal(csl_chain* chain, csl_value b);
csl_status csl_chain_logical_and(csl_chain* chain, csl_value b);
csl_status csl_chain_logical_or(csl_chain* chain, csl_value b);
csl_status csl_chain_logical_xor(csl_chain* chain, csl_value b);
csl_status csl_chain_logical_not(csl_chain* chain);
csl_status csl_chain_isnan(csl_chain* chain);

/// Usually negative = true, positive = true.
csl_status csl_chain_isinf(csl_chain* chain, bool negative, bool positive);

/// These need a chain whose tensors have one integer dtype.
csl_status csl_chain_bitwise_and(csl_chain* chain, csl_value b);
csl_status csl_chain_bitwise_or(csl_chain* chain, csl_value b);
csl_status csl_chain_bitwise_xor(csl_chain* chain, csl_value b);
csl_status csl_chain_bitwise_not(csl_chain* chain);
csl_status csl_chain_shift_left(csl_chain* chain, csl_value b);
csl_status csl_chain_shift_right(csl_chain* chain, csl_value b);

/// Keeps the value so far where `condition` is not 0, and takes `other` elsewhere.
csl_status csl_chain_where(csl_chain* chain, csl_value condition, csl_value other);
csl_status csl_chain_neg(csl_chain* chain);
csl_status csl_chain_reciprocal(csl_chain* chain);

/// Usually slope = 0.01.
csl_status csl_chain_leaky_relu(csl_chain* chain, double slope);
csl_status csl_chain_relu(csl_chain* chain);
csl_status csl_chain_clip(csl_chain* chain, double lo, double hi);

/// The same with numbers that may be integers too large for a double.
csl_status csl_chain_clip_exact(csl_chain* chain, csl_value lo, csl_value hi);
csl_status csl_chain_sigmoid(csl_chain* chain);
csl_status csl_chain_tanh(csl_chain* chain);
csl_status csl_chain_silu(csl_chain* chain);
csl_status csl_chain_gelu(csl_chain* chain);
csl_status csl_chain_gelu_tanh(csl_chain* chain);
csl_status csl_chain_mish(csl_chain* chain);
csl_status csl_chain_hardswish(csl_chain* chain);

/// Usually alpha = 0.2, beta = 0.5.
csl_status csl_chain_hardsigmoid(csl_chain* chain, double alpha, double beta);

/// Usually alpha = 1.
csl_status csl_chain_elu(csl_chain* chain, double alpha);

/// Usually alpha = 1.
csl_status csl_chain_celu(csl_chain* chain, double alpha);

/// Usually alpha = CSL_SELU_ALPHA, gamma = CSL_SELU_GAMMA.
csl_status csl_chain_selu(csl_chain* chain, double alpha, double gamma);

/// Usually alpha = 1.
csl_status csl_chain_thresholded_relu(csl_chain* chain, double alpha);

/// Usually lambda = 0.5, bias = 0.
csl_status csl_chain_shrink(csl_chain* chain, double lambda, double bias);
csl_status csl_chain_softplus(csl_chain* chain);
csl_status csl_chain_softsign(csl_chain* chain);
csl_status csl_chain_abs(csl_chain* chain);
csl_status csl_chain_sign(csl_chain* chain);
csl_status csl_chain_square(csl_chain* chain);

/// Usually scale = 1, shift = 0.
csl_status csl_chain_exp(csl_chain* chain, double scale, double shift);
csl_status csl_chain_log(csl_chain* chain);
csl_status csl_chain_erf(csl_chain* chain);
csl_status csl_chain_sqrt(csl_chain* chain);
csl_status csl_chain_rsqrt(csl_chain* chain);
csl_status csl_chain_round(csl_chain* chain);
csl_status csl_chain_floor(csl_chain* chain);
csl_status csl_chain_ceil(csl_chain* chain);
csl_status csl_chain_sin(csl_chain* chain);
csl_status csl_chain_cos(csl_chain* chain);
csl_status csl_chain_tan(csl_chain* chain);
csl_status csl_chain_asin(csl_chain* chain);
csl_status csl_chain_acos(csl_chain* chain);
csl_status csl_chain_atan(csl_chain* chain);
csl_status csl_chain_sinh(csl_chain* chain);
csl_status csl_chain_cosh(csl_chain* chain);
csl_status csl_chain_asinh(csl_chain* chain);
csl_status csl_chain_acosh(csl_chain* chain);
csl_status csl_chain_atanh(csl_chain* chain);

/// Writes the value so far, which goes on unrounded.
csl_status csl_chain_store(csl_chain* chain, const DLTensor* out);

/// These two work over the axes from `axis` on. Weights and biases are mul and add steps.
/// Usually epsilon = 1e-5, axis = -1.
csl_status csl_chain_rms_norm(csl_chain* chain, double epsilon, int axis);

/// Usually epsilon = 1e-5, axis = -1.
csl_status csl_chain_layer_norm(csl_chain* chain, double epsilon, int axis);

/// The channels are axis 1.
/// Usually epsilon = 1e-5.
csl_status csl_chain_group_norm(csl_chain* chain, int64_t groups, double epsilon);

/// A row that is all -inf gives NaN, or with `zeros_if_masked` zeros.
/// Usually axis = -1, zeros_if_masked = false.
csl_status csl_chain_softmax(csl_chain* chain, int axis, bool zeros_if_masked);

/// Usually axis = -1.
csl_status csl_chain_log_softmax(csl_chain* chain, int axis);

/// Reductions over `axes`, or over all axes if that is empty. The rank of the output says whether
/// later tensors drop those axes or have 1 for them. In an operand chain, the result is broadcast
/// back along them.
csl_status csl_chain_reduce_sum(csl_chain* chain, const int64_t* axes, size_t axes_count);
csl_status csl_chain_reduce_mean(csl_chain* chain, const int64_t* axes, size_t axes_count);
csl_status csl_chain_reduce_max(csl_chain* chain, const int64_t* axes, size_t axes_count);
csl_status csl_chain_reduce_min(csl_chain* chain, const int64_t* axes, size_t axes_count);
csl_status csl_chain_reduce_prod(csl_chain* chain, const int64_t* axes, size_t axes_count);
csl_status csl_chain_reduce_sum_square(csl_chain* chain, const int64_t* axes, size_t axes_count);
csl_status csl_chain_reduce_log_sum_exp(csl_chain* chain, const int64_t* axes, size_t axes_count);

/// Writes max|x| / limit to the f32 `scales`, and divides by it. Their last extent is the number
/// of groups in the last axis. If an integer tensor is written next, the quotients are rounded.
csl_status csl_chain_dynamic_scale(csl_chain* chain, const DLTensor* scales, double limit);

/// Rotates pairs of elements along the last axis. A row of `table` has n cosines and then n
/// sines, for the first 2 n elements. Element i pairs with i + n or, if `interleaved`, with its
/// neighbour. The axes of `positions`, which pick the rows of the table, are the value's first.
/// Usually interleaved = false.
csl_status csl_chain_rope(csl_chain* chain, const DLTensor* table, const DLTensor* positions,
                          bool interleaved);

/// Sets the last axis to -inf from an index on, which is read from `lengths`. Its axes are the
/// value's first.
csl_status csl_chain_mask_lengths(csl_chain* chain, const DLTensor* lengths);

/// The same for the last two axes, of queries and keys: the last query sees `key_lengths` keys,
/// or all of them if that is NULL, and each query before it one fewer.
csl_status csl_chain_mask_causal(csl_chain* chain, const DLTensor* key_lengths);

/// Runs a chain as one kernel. Its inputs broadcast to `out`, or before a reduction to each other,
/// and every tensor may have any dtype and layout. If all have one integer dtype, and the single op
/// of each step takes that dtype and those numbers, the result is that of the single ops. Any other
/// chain computes with real numbers, precisely enough for every digit of an integer output, and
/// rounds once.
csl_status csl_evaluate(csl_stream stream, const DLTensor* out, const csl_chain* chain);

// ---- concat.hpp ----

/// Joins one or more inputs along `axis`. They share the dtype of `out`, and its other extents.
csl_status csl_concat(csl_stream stream, const DLTensor* out, const DLTensor* inputs,
                      size_t inputs_count, int axis);

/// The inverse of concat: the outputs' own extents say where `x` is cut.
csl_status csl_split(csl_stream stream, const DLTensor* outputs, size_t outputs_count,
                     const DLTensor* x, int axis);

// ---- convert.hpp ----

/// Between any two dtypes and any two layouts, in one pass, by the rules of numeric_cast.
csl_status csl_convert(csl_stream stream, const DLTensor* out, const DLTensor* x);

// ---- copy.hpp ----
// Data movement, for every dtype and bit for bit. Each op here is a view and one copy.

/// Between any two layouts of one dtype; `x` broadcasts to the shape of `out`.
csl_status csl_copy(csl_stream stream, const DLTensor* out, const DLTensor* x);

/// Axis `i` of `out` is axis `order[i]` of `x`.
csl_status csl_permute(csl_stream stream, const DLTensor* out, const DLTensor* x,
                       const int64_t* order, size_t order_count);

/// Swaps two axes.
/// Usually a = -2, b = -1.
csl_status csl_transpose(csl_stream stream, const DLTensor* out, const DLTensor* x, int a, int b);

/// Python's `x[start:stop:step, ...]`, with one value per axis. No `steps` means steps of 1.
csl_status csl_slice(csl_stream stream, const DLTensor* out, const DLTensor* x,
                     const int64_t* starts, size_t starts_count, const int64_t* stops,
                     size_t stops_count, const int64_t* steps, size_t steps_count);

/// Writes `x` into `out` at one offset per axis, and leaves the rest of `out` alone.
csl_status csl_place(csl_stream stream, const DLTensor* out, const DLTensor* x,
                     const int64_t* offsets, size_t offsets_count);

/// The whole of `x`, `repeats[i]` times along each axis `i`: a b a b.
csl_status csl_tile(csl_stream stream, const DLTensor* out, const DLTensor* x,
                    const int64_t* repeats, size_t repeats_count);

/// Each element of `x`, `repeats[i]` times along each axis `i`: a a b b.
csl_status csl_repeat(csl_stream stream, const DLTensor* out, const DLTensor* x,
                      const int64_t* repeats, size_t repeats_count);

// ---- eltwise.hpp ----
// Binary ops, for f16, bf16, f32, f64, i8, u8, i32 and i64. Tensor inputs have the output's dtype
// and broadcast to its shape; `out` may be exactly an input. Either input may be a number, which an
// integer dtype must hold exactly. Integers wrap, and division by 0 gives 0.

csl_status csl_add(csl_stream stream, const DLTensor* out, csl_value a, csl_value b);
csl_status csl_sub(csl_stream stream, const DLTensor* out, csl_value a, csl_value b);
csl_status csl_mul(csl_stream stream, const DLTensor* out, csl_value a, csl_value b);

/// Integers truncate.
csl_status csl_div(csl_stream stream, const DLTensor* out, csl_value a, csl_value b);

/// The remainder with the sign of `b`, as Python's %.
csl_status csl_mod(csl_stream stream, const DLTensor* out, csl_value a, csl_value b);

/// The remainder with the sign of `a`, as C's % and fmod.
csl_status csl_fmod(csl_stream stream, const DLTensor* out, csl_value a, csl_value b);

/// As C's pow. For integers, a negative exponent gives the truncated reciprocal.
csl_status csl_pow(csl_stream stream, const DLTensor* out, csl_value a, csl_value b);

/// NaN on either side gives NaN.
csl_status csl_max(csl_stream stream, const DLTensor* out, csl_value a, csl_value b);
csl_status csl_min(csl_stream stream, const DLTensor* out, csl_value a, csl_value b);

/// a * x + b * y, for floats.
csl_status csl_axpby(csl_stream stream, const DLTensor* out, const DLTensor* x, const DLTensor* y,
                     double a, double b);

// ---- fill.hpp ----

/// Sets every element, of any dtype, to `value` converted once by csl's conversion rules.
csl_status csl_fill(csl_stream stream, const DLTensor* out, csl_value value);

// ---- indexing.hpp ----
// Ops that address one axis through a tensor of indices, i32 or i64. A negative index counts from
// the end.
//
// `out_of_range` is one i32 in the executor's memory. An index outside the axis sets it to 1, and
// nothing clears it, so one flag can watch many calls. Such an index gathers zero, and adds
// nothing.

/// ONNX's Gather, for every dtype: `out` has the shape of `table`, with that of `indices` in place
/// of `axis`.
csl_status csl_gather(csl_stream stream, const DLTensor* out, const DLTensor* table,
                      const DLTensor* indices, int axis, const DLTensor* out_of_range);

/// ONNX's GatherElements: `out` has the shape of `indices`, which replace its index on `axis`.
csl_status csl_gather_elements(csl_stream stream, const DLTensor* out, const DLTensor* table,
                               const DLTensor* indices, int axis, const DLTensor* out_of_range);

/// Adds each of `updates` to the element of `table` that gather() would take it from: PyTorch's
/// index_add_. For floats, i32 and i64. Each addition is atomic and rounds, in no fixed order.
csl_status csl_scatter_add(csl_stream stream, const DLTensor* table, const DLTensor* updates,
                           const DLTensor* indices, int axis, const DLTensor* out_of_range);

/// The same for gather_elements(): ONNX's ScatterElements with the reduction "add", in place.
csl_status csl_scatter_add_elements(csl_stream stream, const DLTensor* table,
                                    const DLTensor* updates, const DLTensor* indices, int axis,
                                    const DLTensor* out_of_range);

// ---- logic.hpp ----
// Comparisons, logic and selection. Inputs broadcast to the output's shape, and a number may stand
// for either of two, as in eltwise.hpp. Any byte but 0 is a true bool.

/// These write bool, from floats or integers of one dtype. The first two also compare bools.
csl_status csl_equal(csl_stream stream, const DLTensor* out, csl_value a, csl_value b);
csl_status csl_not_equal(csl_stream stream, const DLTensor* out, csl_value a, csl_value b);
csl_status csl_less(csl_stream stream, const DLTensor* out, csl_value a, csl_value b);
csl_status csl_less_equal(csl_stream stream, const DLTensor* out, csl_value a, csl_value b);
csl_status csl_greater(csl_stream stream, const DLTensor* out, csl_value a, csl_value b);
csl_status csl_greater_equal(csl_stream stream, const DLTensor* out, csl_value a, csl_value b);

/// These write bool, from floats.
csl_status csl_isnan(csl_stream stream, const DLTensor* out, const DLTensor* x);

/// Usually negative = true, positive = true.
csl_status csl_isinf(csl_stream stream, const DLTensor* out, const DLTensor* x, bool negative,
                     bool positive);

/// For bool.
csl_status csl_logical_and(csl_stream stream, const DLTensor* out, csl_value a, csl_value b);
csl_status csl_logical_or(csl_stream stream, const DLTensor* out, csl_value a, csl_value b);
csl_status csl_logical_xor(csl_stream stream, const DLTensor* out, csl_value a, csl_value b);
csl_status csl_logical_not(csl_stream stream, const DLTensor* out, const DLTensor* x);

/// For i8, u8, i32 and i64.
csl_status csl_bitwise_and(csl_stream stream, const DLTensor* out, csl_value a, csl_value b);
csl_status csl_bitwise_or(csl_stream stream, const DLTensor* out, csl_value a, csl_value b);
csl_status csl_bitwise_xor(csl_stream stream, const DLTensor* out, csl_value a, csl_value b);
csl_status csl_bitwise_not(csl_stream stream, const DLTensor* out, const DLTensor* x);

/// `a` shifted by `b` places. A count outside the width shifts every bit out. Right shifts keep the
/// sign.
csl_status csl_shift_left(csl_stream stream, const DLTensor* out, csl_value a, csl_value b);
csl_status csl_shift_right(csl_stream stream, const DLTensor* out, csl_value a, csl_value b);

/// condition ? a : b, bit for bit, in any dtype. Both may be numbers.
csl_status csl_where(csl_stream stream, const DLTensor* out, const DLTensor* condition, csl_value a,
                     csl_value b);

// ---- norm.hpp ----
// Normalisation, for floats. `out` may be `x`. A weight or a bias is NULL where there is none. The
// tensors of an op that takes a weight may have different dtypes.

/// (x - mean) / sqrt(variance + epsilon) * weight + bias, over the axes from `axis` on. The weight
/// and the bias broadcast to `x`.
/// Usually epsilon = 1e-5, axis = -1.
csl_status csl_layer_norm(csl_stream stream, const DLTensor* out, const DLTensor* x,
                          const DLTensor* weight, const DLTensor* bias, double epsilon, int axis,
                          const DLTensor* scratch);

/// x / sqrt(mean of x^2 + epsilon) * weight, likewise.
/// Usually epsilon = 1e-5, axis = -1.
csl_status csl_rms_norm(csl_stream stream, const DLTensor* out, const DLTensor* x,
                        const DLTensor* weight, double epsilon, int axis, const DLTensor* scratch);

/// add(sum, x, residual) and then layer_norm(out, sum), in one pass. `sum` is NULL if it is not
/// wanted. Either output may be either input. With mixed dtypes, the norm takes the sum unrounded.
/// Usually epsilon = 1e-5, axis = -1.
csl_status csl_add_layer_norm(csl_stream stream, const DLTensor* out, const DLTensor* sum,
                              const DLTensor* x, const DLTensor* residual, const DLTensor* weight,
                              const DLTensor* bias, double epsilon, int axis,
                              const DLTensor* scratch);

/// The same for rms_norm().
/// Usually epsilon = 1e-5, axis = -1.
csl_status csl_add_rms_norm(csl_stream stream, const DLTensor* out, const DLTensor* sum,
                            const DLTensor* x, const DLTensor* residual, const DLTensor* weight,
                            double epsilon, int axis, const DLTensor* scratch);

/// layer_norm() over each of `groups` groups of the channels, which are axis 1, and the axes after
/// them. The weight and the bias have one value for each channel.
/// Usually epsilon = 1e-5.
csl_status csl_group_norm(csl_stream stream, const DLTensor* out, const DLTensor* x, int64_t groups,
                          const DLTensor* weight, const DLTensor* bias, double epsilon,
                          const DLTensor* scratch);

/// group_norm() with a group for each channel.
/// Usually epsilon = 1e-5.
csl_status csl_instance_norm(csl_stream stream, const DLTensor* out, const DLTensor* x,
                             const DLTensor* weight, const DLTensor* bias, double epsilon,
                             const DLTensor* scratch);

/// (x - mean) / (sqrt(variance) + epsilon) over `axes`: ONNX's MeanVarianceNormalization.
/// Usually axes = {0, 2, 3}, epsilon = 1e-9.
csl_status csl_mean_variance_norm(csl_stream stream, const DLTensor* out, const DLTensor* x,
                                  const int64_t* axes, size_t axes_count, double epsilon,
                                  const DLTensor* scratch);

/// x / max(norm, epsilon) along `axis`, and 0 where that divisor is 0.
/// Usually axis = -1, epsilon = 0.
csl_status csl_l1_normalize(csl_stream stream, const DLTensor* out, const DLTensor* x, int axis,
                            double epsilon, const DLTensor* scratch);

/// Usually axis = -1, epsilon = 0.
csl_status csl_l2_normalize(csl_stream stream, const DLTensor* out, const DLTensor* x, int axis,
                            double epsilon, const DLTensor* scratch);

/// x * (bias + alpha / size * the sum of x^2 over `size` channels)^-beta, where the channels are
/// axis 1. A window of even size has its extra channel after x's. `out` may not be `x`.
/// Usually alpha = 1e-4, beta = 0.75, bias = 1.
csl_status csl_lrn(csl_stream stream, const DLTensor* out, const DLTensor* x, int64_t size,
                   double alpha, double beta, double bias);

// ---- pad.hpp ----

/// Adds `before[i]` and `after[i]` elements to each axis `i`, for every dtype. A negative amount
/// crops. `value` is for CSL_PAD_CONSTANT, and is converted as in csl_fill.
/// Usually mode = CSL_PAD_CONSTANT, value = 0.
csl_status csl_pad(csl_stream stream, const DLTensor* out, const DLTensor* x, const int64_t* before,
                   size_t before_count, const int64_t* after, size_t after_count, csl_pad_mode mode,
                   csl_value value);

// ---- pool.hpp ----
// Pooling of floats over the last two axes, height and width. For channels-last memory, pass views
// that are permuted to that order. ops/reduce.hpp has global pooling.

/// NaN propagates. A window with no element of `x` gives -inf.
csl_status csl_max_pool(csl_stream stream, const DLTensor* out, const DLTensor* x,
                        const csl_pool_window* window);

/// `indices`, i64 or i32, gets the row-major index in all of `x` of each window's first NaN, or
/// else of its first maximum; -1 for a window with no element.
csl_status csl_max_pool_with_indices(csl_stream stream, const DLTensor* out,
                                     const DLTensor* indices, const DLTensor* x,
                                     const csl_pool_window* window);

/// The mean of each window's elements of `x`, and with `counts_padding` of a 0 for each pad.
/// Usually counts_padding = false.
csl_status csl_avg_pool(csl_stream stream, const DLTensor* out, const DLTensor* x,
                        const csl_pool_window* window, bool counts_padding);

// ---- quantize.hpp ----
// ONNX's QuantizeLinear and DequantizeLinear, between f16, bf16 or f32 and i8, u8, e4m3 or e5m2.
// A tensor of scales has the real dtype or f32, and one of zero points the quantized dtype.
// quantize divides in the dtype of its scales, and in f32 by a number.

/// x / scale + zero_point, saturated. For integers, the quotient is rounded, halves to even.
/// Usually zero_point = 0.
csl_status csl_quantize(csl_stream stream, const DLTensor* out, const DLTensor* x, double scale,
                        double zero_point);

/// The same with tensors, of one element or of one for each index along `axis`.
/// Usually axis = 1.
csl_status csl_quantize_with_axis(csl_stream stream, const DLTensor* out, const DLTensor* x,
                                  const DLTensor* scale, int axis);

/// Usually axis = 1.
csl_status csl_quantize_with_zero_point(csl_stream stream, const DLTensor* out, const DLTensor* x,
                                        const DLTensor* scale, const DLTensor* zero_point,
                                        int axis);

/// (x - zero_point) * scale. `x` may also be i32, which is first rounded to a float.
/// Usually zero_point = 0.
csl_status csl_dequantize(csl_stream stream, const DLTensor* out, const DLTensor* x, double scale,
                          double zero_point);

/// The same with tensors, of one element or of one for each index along `axis`.
/// Usually axis = 1.
csl_status csl_dequantize_with_axis(csl_stream stream, const DLTensor* out, const DLTensor* x,
                                    const DLTensor* scale, int axis);

/// Usually axis = 1.
csl_status csl_dequantize_with_zero_point(csl_stream stream, const DLTensor* out, const DLTensor* x,
                                          const DLTensor* scale, const DLTensor* zero_point,
                                          int axis);

// ---- reduce.hpp ----
// Reductions over `axes`, or over all axes if that is empty. `out` has the shape of `x`
// either without those axes or with 1 for each of them. The two may have any dtypes. If they have
// the same integer dtype, sums and products wrap.

/// Over no elements, these give 0, NaN, -inf and +inf.
csl_status csl_reduce_sum(csl_stream stream, const DLTensor* out, const DLTensor* x,
                          const int64_t* axes, size_t axes_count, const DLTensor* scratch);
csl_status csl_reduce_mean(csl_stream stream, const DLTensor* out, const DLTensor* x,
                           const int64_t* axes, size_t axes_count, const DLTensor* scratch);
csl_status csl_reduce_max(csl_stream stream, const DLTensor* out, const DLTensor* x,
                          const int64_t* axes, size_t axes_count, const DLTensor* scratch);
csl_status csl_reduce_min(csl_stream stream, const DLTensor* out, const DLTensor* x,
                          const int64_t* axes, size_t axes_count, const DLTensor* scratch);

/// Over no elements, these give 1, 0 and -inf.
csl_status csl_reduce_prod(csl_stream stream, const DLTensor* out, const DLTensor* x,
                           const int64_t* axes, size_t axes_count, const DLTensor* scratch);
csl_status csl_reduce_sum_square(csl_stream stream, const DLTensor* out, const DLTensor* x,
                                 const int64_t* axes, size_t axes_count, const DLTensor* scratch);
csl_status csl_reduce_log_sum_exp(csl_stream stream, const DLTensor* out, const DLTensor* x,
                                  const int64_t* axes, size_t axes_count, const DLTensor* scratch);

/// The index of the first NaN, or else of the first extreme, counted in row-major order over the
/// reduced axes. `x` is a float, and `out` is i64 or i32.
csl_status csl_argmax(csl_stream stream, const DLTensor* out, const DLTensor* x,
                      const int64_t* axes, size_t axes_count, const DLTensor* scratch);
csl_status csl_argmin(csl_stream stream, const DLTensor* out, const DLTensor* x,
                      const int64_t* axes, size_t axes_count, const DLTensor* scratch);

/// reduce_mean() and reduce_max() over the axes after the first two.
csl_status csl_global_avg_pool(csl_stream stream, const DLTensor* out, const DLTensor* x,
                               const DLTensor* scratch);
csl_status csl_global_max_pool(csl_stream stream, const DLTensor* out, const DLTensor* x,
                               const DLTensor* scratch);

// ---- resize.hpp ----
// ONNX's Resize of the last two axes to those of `out`. For channels-last memory, pass views that
// are permuted to that order.

/// For every dtype, bit for bit.
csl_status csl_resize_nearest(csl_stream stream, const DLTensor* out, const DLTensor* x,
                              const csl_resize_options* options);

/// For floats, without antialiasing.
csl_status csl_resize_bilinear(csl_stream stream, const DLTensor* out, const DLTensor* x,
                               const csl_resize_options* options);

// ---- softmax.hpp ----
// For floats, of any two dtypes. `out` may be `x`. A row that is all -inf, or holds NaN or +inf,
// gives NaN.

/// Usually axis = -1.
csl_status csl_softmax(csl_stream stream, const DLTensor* out, const DLTensor* x, int axis,
                       const DLTensor* scratch);

/// Usually axis = -1.
csl_status csl_log_softmax(csl_stream stream, const DLTensor* out, const DLTensor* x, int axis,
                           const DLTensor* scratch);

// ---- unary.hpp ----
// Functions of one input, for f16, bf16, f32 and f64. It has the output's dtype and broadcasts to
// its shape; `out` may be exactly the input.

/// These three take i8, u8, i32 and i64 too, which wrap.
csl_status csl_abs(csl_stream stream, const DLTensor* out, const DLTensor* x);
csl_status csl_neg(csl_stream stream, const DLTensor* out, const DLTensor* x);
csl_status csl_sign(csl_stream stream, const DLTensor* out, const DLTensor* x);
csl_status csl_floor(csl_stream stream, const DLTensor* out, const DLTensor* x);
csl_status csl_ceil(csl_stream stream, const DLTensor* out, const DLTensor* x);

/// Halves go to the even neighbour.
csl_status csl_round(csl_stream stream, const DLTensor* out, const DLTensor* x);
csl_status csl_sqrt(csl_stream stream, const DLTensor* out, const DLTensor* x);
csl_status csl_rsqrt(csl_stream stream, const DLTensor* out, const DLTensor* x);
csl_status csl_reciprocal(csl_stream stream, const DLTensor* out, const DLTensor* x);

/// (shift + scale * x)^exponent
/// Usually scale = 1, shift = 0.
csl_status csl_power(csl_stream stream, const DLTensor* out, const DLTensor* x, double exponent,
                     double scale, double shift);

/// e^(shift + scale * x)
/// Usually scale = 1, shift = 0.
csl_status csl_exp(csl_stream stream, const DLTensor* out, const DLTensor* x, double scale,
                   double shift);
csl_status csl_log(csl_stream stream, const DLTensor* out, const DLTensor* x);
csl_status csl_erf(csl_stream stream, const DLTensor* out, const DLTensor* x);
csl_status csl_sin(csl_stream stream, const DLTensor* out, const DLTensor* x);
csl_status csl_cos(csl_stream stream, const DLTensor* out, const DLTensor* x);
csl_status csl_tan(csl_stream stream, const DLTensor* out, const DLTensor* x);
csl_status csl_asin(csl_stream stream, const DLTensor* out, const DLTensor* x);
csl_status csl_acos(csl_stream stream, const DLTensor* out, const DLTensor* x);
csl_status csl_atan(csl_stream stream, const DLTensor* out, const DLTensor* x);

/// tanh is among the activations.
csl_status csl_sinh(csl_stream stream, const DLTensor* out, const DLTensor* x);
csl_status csl_cosh(csl_stream stream, const DLTensor* out, const DLTensor* x);
csl_status csl_asinh(csl_stream stream, const DLTensor* out, const DLTensor* x);
csl_status csl_acosh(csl_stream stream, const DLTensor* out, const DLTensor* x);
csl_status csl_atanh(csl_stream stream, const DLTensor* out, const DLTensor* x);

#ifdef __cplusplus
}
#endif

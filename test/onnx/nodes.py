"""ONNX's operators as calls of csl's C API.

Each takes the arena, the output (or a list), the inputs and then the attributes. NumPy only makes
views and reads parameters. An attribute that is not named here fails its test.
"""

import math
from functools import partial

import numpy as np
from onnx import numpy_helper

from tools.c_api import PAD_MODES, PoolWindow, ResizeOptions


class LeftOut(Exception):
    """csl has no op for this form of the operator."""


def leave_out_if(condition, reason):
    if condition:
        raise LeftOut(reason)


def direct(name, **defaults):
    """An op that takes the inputs, and then the attributes in the order given here."""

    def run(csl, y, *inputs, **attributes):
        getattr(csl, name)(y, *inputs, *{**defaults, **attributes}.values())

    return run


# Elementwise


def variadic(name, csl, y, x, *more):
    csl.copy(y, x)
    for other in more:
        getattr(csl, name)(y, y, other)


def mean(csl, y, *inputs):
    variadic("add", csl, y, *inputs)
    csl.div(y, y, len(inputs))


def power(csl, y, x, exponent):
    if x.dtype == exponent.dtype:
        return csl.pow(y, x, exponent)
    a, b = csl.empty(y.shape, np.float64), csl.empty(y.shape, np.float64)
    csl.convert(a, x)
    csl.convert(b, exponent)
    csl.pow(a, a, b)
    csl.convert(y, a)


def clip(csl, y, x, lo=None, hi=None):
    csl.clip_exact(
        y, x, -math.inf if lo is None else lo.item(), math.inf if hi is None else hi.item()
    )


def gelu_name(approximate):
    return {"none": "gelu", "tanh": "gelu_tanh"}[approximate]


def swish(csl, y, x, alpha=1.0):
    if alpha == 1:
        return csl.silu(y, x)
    csl.fuse(y, x, ("mul", alpha), ("sigmoid",), ("mul", x))


def swiglu(csl, y, a, b, alpha=1.0):
    csl.fuse(y, a, ("mul", alpha), ("silu",), ("div", alpha), ("mul", b))


def batch_norm(csl, y, x, *statistics, epsilon=1e-5, training_mode=0):
    leave_out_if(training_mode, "training")
    weight, bias, mean, variance = (s.reshape(-1, *[1] * (x.ndim - 2)) for s in statistics)
    scale = csl.empty(weight.shape, x.dtype)
    csl.fuse(scale, variance, ("add", epsilon), ("rsqrt",), ("mul", weight))
    csl.fuse(y, x, ("sub", mean), ("mul", scale), ("add", bias))


def cast(csl, y, x, _like=None, *, to=None, saturate=1):
    leave_out_if(not saturate, "conversion to fp8 that does not saturate")
    csl.convert(y, x)


def quantization(name, csl, y, x, scale, zero_point=None, *, axis=1, block_size=0, output_dtype=0):
    if block_size:
        blocks = (*scale.shape[: axis + 1], -1, *scale.shape[axis + 1 :])
        scale, zero = scale.reshape(blocks), 0 if zero_point is None else zero_point.reshape(blocks)
        steps = {
            "quantize": [("div", scale), ("round",), ("add", zero)],
            "dequantize": [("sub", zero), ("mul", scale)],
        }
        csl.fuse(y.reshape(blocks), x.reshape(blocks), *steps[name])
    elif zero_point is None:
        getattr(csl, f"{name}_with_axis")(y, x, scale, axis)
    else:
        getattr(csl, f"{name}_with_zero_point")(y, x, scale, zero_point, axis)


# Data movement


def per_axis(x, axes, values, others):
    spread = [others] * x.ndim
    for axis, value in zip(range(len(values)) if axes is None else axes, values, strict=True):
        spread[axis] = value
    return spread


def slice_(csl, y, x, starts, ends, axes=None, steps=None):
    steps = [] if steps is None else per_axis(x, axes, steps, 1)
    csl.slice(y, x, per_axis(x, axes, starts, 0), per_axis(x, axes, ends, 2**62), steps)


def pad(csl, y, x, pads, value=None, axes=None, *, mode="constant"):
    before, after = (per_axis(x, axes, half, 0) for half in np.split(pads, 2))
    csl.pad(y, x, before, after, PAD_MODES.index(mode), 0 if value is None else value.item())


def block_views(deep, wide, size, mode):
    """Both tensors as [N, C, H, size, W, size]."""
    n, _, h, w = deep.shape
    if mode == "DCR":
        deep = deep.reshape(n, size, size, -1, h, w).transpose(0, 3, 4, 1, 5, 2)
    else:
        deep = deep.reshape(n, -1, size, size, h, w).transpose(0, 1, 4, 2, 5, 3)
    return deep, wide.reshape(deep.shape)


def depth_to_space(csl, y, x, blocksize, mode="DCR"):
    csl.copy(*reversed(block_views(x, y, blocksize, mode)))


def space_to_depth(csl, y, x, blocksize, mode="DCR"):
    csl.copy(*block_views(y, x, blocksize, mode))


def indexed(name, csl, y, x, indices, axis=0):
    getattr(csl, name)(y, x, indices, axis, csl.empty((), np.int32))


def scatter_elements(csl, y, x, indices, updates, axis=0, reduction="none"):
    leave_out_if(reduction != "add", "scatters that do not add")
    csl.copy(y, x)
    indexed("scatter_add_elements", csl, y, updates, indices, axis)


# Rows


def reduce(name, csl, y, x, axes=(), *, keepdims=1, noop_with_empty_axes=0):
    if len(axes) == 0 and noop_with_empty_axes:
        x, axes = x[None], [0]
    getattr(csl, name)(y, x, axes, None)


def arg_extreme(name, csl, y, x, axis=0, keepdims=1, select_last_index=0):
    reduce(name, csl, y, np.flip(x, axis) if select_last_index else x, [axis])
    if select_last_index:
        csl.sub(y, x.shape[axis] - 1, y)


def layer_norm(csl, y, x, weight, bias=None, axis=-1, epsilon=1e-5):
    csl.layer_norm(y, x, weight, bias, epsilon, axis, None)


def group_norm(csl, y, x, weight, bias, num_groups, epsilon=1e-5):
    csl.group_norm(y, x, num_groups, weight, bias, epsilon, None)


def lp_norm(csl, y, x, axis=-1, p=2):
    getattr(csl, f"l{p}_normalize")(y, x, axis, 0, None)


# Windows


def planes(x):
    return x[:, :, None] if x.ndim == 3 else x


def pool_window(y, x, kernel_shape, strides=(), pads=(), dilations=(), auto_pad="", ceil_mode=0):
    leave_out_if(x.ndim > 4, "3-D pooling")
    leave_out_if(x.dtype.kind in "iu", "pooling of integers")

    def pair(values, others):
        return np.array([others, others, *values][-2:])

    size, stride, dilation = pair(kernel_shape, 1), pair(strides, 1), pair(dilations, 1)
    before, after = pair(pads[: len(pads) // 2], 0), pair(pads[len(pads) // 2 :], 0)
    if auto_pad.startswith("SAME"):
        reach = (pair(y.shape[2:], 1) - 1) * stride + (size - 1) * dilation + 1
        total = np.maximum(reach - pair(x.shape[2:], 1), 0)
        before = (total + (auto_pad == "SAME_LOWER")) // 2
        after = total - before
    # With auto_pad, ONNX's shapes are the same in either mode.
    rounds_up = ceil_mode and auto_pad in ("", "NOTSET")
    return PoolWindow(*map(tuple, [size, stride, before, after, dilation]), rounds_up)


def max_pool(csl, outputs, x, storage_order=0, **attributes):
    y, *indices = outputs
    leave_out_if(indices and storage_order, "column-major indices")
    run = csl.max_pool_with_indices if indices else csl.max_pool
    run(*map(planes, [*outputs, x]), pool_window(y, x, **attributes))


def avg_pool(csl, y, x, count_include_pad=0, **attributes):
    csl.avg_pool(planes(y), planes(x), pool_window(y, x, **attributes), count_include_pad)


COORDINATES = "half_pixel half_pixel_symmetric pytorch_half_pixel align_corners asymmetric".split()
ROUNDINGS = "round_prefer_floor round_prefer_ceil floor ceil".split()


def resize(csl, y, x, _roi=None, scales=None, sizes=None, *, mode="nearest", axes=None, **more):
    coordinates = more.pop("coordinate_transformation_mode", "half_pixel")
    rounding = more.pop("nearest_mode", "round_prefer_floor")
    policy = more.pop("keep_aspect_ratio_policy", "stretch")
    leave_out_if(mode == "cubic" or more.get("antialias"), "cubic and antialiased resizing")
    leave_out_if(coordinates == "tf_crop_and_resize", "tf_crop_and_resize")
    assert not more
    if scales is not None:
        factors = tuple(per_axis(x, axes, scales, 1)[-2:])
    elif policy == "stretch":
        factors = (0, 0)
    else:
        ratios = sizes / np.take(x.shape, axes)
        factors = (ratios.min() if policy == "not_larger" else ratios.max(),) * 2
    options = ResizeOptions(COORDINATES.index(coordinates), ROUNDINGS.index(rounding), factors)
    {"nearest": csl.resize_nearest, "linear": csl.resize_bilinear}[mode](y, x, options)


def upsample(csl, y, x, scales, mode):
    modes = {"coordinate_transformation_mode": "asymmetric", "nearest_mode": "floor"}
    resize(csl, y, x, None, scales, mode=mode, **modes)


SAME_NAME = """Abs Acos Acosh Add Asin Asinh Atan Atanh Ceil Cos Cosh Div Equal Erf Floor Greater
HardSwish IsNaN Less Log Mish Mul Neg PRelu Reciprocal Relu Round Sigmoid Sign Sin Sinh Softplus
Softsign Sqrt Sub Tan Tanh Tile Where""".split()

TAKE_ALL_OUTPUTS = {"MaxPool", "Split"}

OPERATORS = {
    **{name: direct(name.lower()) for name in SAME_NAME},
    **{name: direct(f"logical_{name.lower()}") for name in ["And", "Not", "Or", "Xor"]},
    **{f"Bitwise{name}": direct(f"bitwise_{name.lower()}") for name in ["And", "Not", "Or", "Xor"]},
    **{
        f"Reduce{name}": partial(reduce, f"reduce_{name.lower()}")
        for name in ["Max", "Mean", "Min", "Prod", "Sum"]
    },
    "ReduceLogSumExp": partial(reduce, "reduce_log_sum_exp"),
    "ReduceSumSquare": partial(reduce, "reduce_sum_square"),
    "ArgMax": partial(arg_extreme, "argmax"),
    "ArgMin": partial(arg_extreme, "argmin"),
    "AveragePool": avg_pool,
    "BatchNormalization": batch_norm,
    "BitShift": lambda csl, y, a, b, direction: direct(f"shift_{direction.lower()}")(csl, y, a, b),
    "Cast": cast,
    "CastLike": cast,
    "Celu": direct("celu", alpha=1),
    "Clip": clip,
    "Concat": lambda csl, y, *inputs, axis: csl.concat(y, inputs, axis),
    "ConstantOfShape": lambda csl, y, _, value: csl.fill(y, numpy_helper.to_array(value).item()),
    "DepthToSpace": depth_to_space,
    "DequantizeLinear": partial(quantization, "dequantize"),
    "Elu": direct("elu", alpha=1),
    "Exp": direct("exp", scale=1, shift=0),
    "Expand": lambda csl, y, x, _shape: csl.copy(y, x),
    "Gather": partial(indexed, "gather"),
    "GatherElements": partial(indexed, "gather_elements"),
    "GeGLU": lambda csl, y, a, b, approximate="none": csl.fuse(
        y, a, (gelu_name(approximate),), ("mul", b)
    ),
    "Gelu": lambda csl, y, x, approximate="none": direct(gelu_name(approximate))(csl, y, x),
    "GlobalAveragePool": direct("global_avg_pool", scratch=None),
    "GlobalMaxPool": direct("global_max_pool", scratch=None),
    "GreaterOrEqual": direct("greater_equal"),
    "GroupNormalization": group_norm,
    "HardSigmoid": direct("hardsigmoid", alpha=0.2, beta=0.5),
    "Identity": direct("copy"),
    "InstanceNormalization": direct("instance_norm", epsilon=1e-5, scratch=None),
    "IsInf": direct("isinf", detect_negative=1, detect_positive=1),
    "LRN": direct("lrn", size=None, alpha=1e-4, beta=0.75, bias=1),
    "LayerNormalization": layer_norm,
    "LeakyRelu": direct("leaky_relu", alpha=0.01),
    "LessOrEqual": direct("less_equal"),
    "LogSoftmax": direct("log_softmax", axis=-1, scratch=None),
    "LpNormalization": lp_norm,
    "Max": partial(variadic, "max"),
    "MaxPool": max_pool,
    "Mean": mean,
    "MeanVarianceNormalization": direct(
        "mean_variance_norm", axes=[0, 2, 3], epsilon=1e-9, scratch=None
    ),
    "Min": partial(variadic, "min"),
    "Mod": lambda csl, y, a, b, fmod=0: (csl.fmod if fmod else csl.mod)(y, a, b),
    "Pad": pad,
    "Pow": power,
    "QuantizeLinear": partial(quantization, "quantize"),
    "RMSNormalization": direct("rms_norm", epsilon=1e-5, axis=-1, scratch=None),
    "Resize": resize,
    "ScatterElements": scatter_elements,
    "Selu": direct("selu", alpha=1.6732632423543772, gamma=1.0507009873554805),
    "Shrink": direct("shrink", lambd=0.5, bias=0),
    "Slice": slice_,
    "Softmax": direct("softmax", axis=-1, scratch=None),
    "SpaceToDepth": space_to_depth,
    "Split": lambda csl, parts, x, _=None, axis=0, num_outputs=0: csl.split(parts, x, axis),
    "Sum": partial(variadic, "add"),
    "SwiGLU": swiglu,
    "Swish": swish,
    "ThresholdedRelu": direct("thresholded_relu", alpha=1),
    "Transpose": lambda csl, y, x, perm=None: csl.permute(y, x, perm or range(x.ndim)[::-1]),
    "Upsample": upsample,
}

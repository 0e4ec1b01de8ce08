"""Each op of the case files twice: through csl's C API, and as a PyTorch user would write it."""

from collections.abc import Callable
from dataclasses import dataclass

import torch
import torch.nn.functional as F

from bench.pytorch.cases import Case, Flipped
from tools.c_api import PAD_MODES, Library, PoolWindow, ResizeOptions

EPSILON = 1e-5


@dataclass
class Pair:
    """`csl` takes the outputs and the inputs. So does `pytorch` where `writes_outputs`; otherwise
    it takes the inputs, and allocates. Either way it returns its outputs."""

    csl: Callable[..., object]
    pytorch: Callable[..., torch.Tensor]
    writes_outputs: bool = False


def elementwise(csl: Library, case: Case) -> dict[str, Pair]:
    def laid_out(function: Callable[..., torch.Tensor]) -> Callable[..., torch.Tensor]:
        return lambda *inputs: function(*inputs).contiguous()

    plain = {
        **{name: getattr(F, name) for name in "relu sigmoid tanh softplus silu gelu mish".split()},
        **{name: getattr(torch, name) for name in "add sub mul div".split()},
        "max": torch.maximum,
        "gelu_tanh": lambda x: F.gelu(x, approximate="tanh"),
        "prelu": lambda x, slope: F.prelu(x, slope.flatten()),
    }
    exponent, scale, shift = (
        case.number("exp", 0.75),
        case.number("scale", 1),
        case.number("shift", 0),
    )
    a, b, alpha = case.number("a", 0.75), case.number("b", -1.5), case.number("alpha", 1)
    pairs = {
        **{name: Pair(getattr(csl, name), function) for name, function in plain.items()},
        "elu": Pair(lambda y, x: csl.elu(y, x, alpha), lambda x: F.elu(x, alpha)),
        "power": Pair(
            lambda y, x: csl.power(y, x, exponent, scale, shift),
            lambda x: (x * scale + shift) ** exponent,
        ),
        "sum_coeff": Pair(
            lambda y, p, q: csl.axpby(y, p, q, a, b), lambda p, q: torch.add(p * a, q, alpha=b)
        ),
        "bias_add_relu": Pair(
            lambda y, x, bias, skip: csl.fuse(y, x, ("add", bias), ("add", skip), ("relu",)),
            lambda x, bias, skip: F.relu(x + bias + skip),
        ),
        "scale_shift_mish": Pair(
            lambda y, x, scale, shift: csl.fuse(y, x, ("mul", scale), ("add", shift), ("mish",)),
            lambda x, scale, shift: F.mish(torch.addcmul(shift, x, scale)),
        ),
        "swiglu": Pair(
            lambda y, x, up: csl.fuse(y, x, ("silu",), ("mul", up)), lambda x, up: F.silu(x) * up
        ),
        "geglu": Pair(
            lambda y, x, up: csl.fuse(y, x, ("gelu",), ("mul", up)), lambda x, up: F.gelu(x) * up
        ),
    }
    return {
        **{name: Pair(pair.csl, laid_out(pair.pytorch)) for name, pair in pairs.items()},
        "normalize": Pair(
            lambda y, x, mean, scale: csl.fuse(y, x, ("sub", mean), ("mul", scale)),
            lambda y, x, mean, scale: torch.mul(x - mean, scale, out=y),
            writes_outputs=True,
        ),
    }


def movement(csl: Library, case: Case) -> dict[str, Pair]:
    axis, order, repeats = case.integer("axis"), case.integers("perm"), case.integers("reps")
    before, after = case.integers("before"), case.integers("after")
    mode, value = case.options.get("mode", "constant"), case.number("value", 1.5)
    sizes = case.integers("sizes")
    flips = case.inputs[0].flipped_axes() if case.inputs else []

    def pad(x: torch.Tensor) -> torch.Tensor:
        amounts = list(zip(before, after, strict=True))
        # PyTorch's modes pad all axes but the first one or two.
        first = min([2] + [i for i, pair in enumerate(amounts) if pair != (0, 0)])
        flat = [amount for pair in reversed(amounts[first:]) for amount in pair]
        name = {"edge": "replicate", "wrap": "circular"}.get(mode, mode)
        return F.pad(x, flat, name)

    def repeat(y: torch.Tensor, x: torch.Tensor) -> torch.Tensor:
        y.view([n for pair in zip(x.shape, repeats, strict=True) for n in pair]).copy_(
            x.view([n for extent in x.shape for n in (extent, 1)])
        )
        return y

    return {
        "fill": Pair(lambda y: csl.fill(y, value), lambda y: y.fill_(value), True),
        "convert": Pair(csl.convert, lambda y, x: y.copy_(x), True),
        "copy": Pair(
            lambda y, x: csl.copy(y, Flipped(x, flips)),
            lambda y, x: x.flip(flips) if flips else y.copy_(x),
            True,
        ),
        "permute": Pair(
            lambda y, x: (csl.copy if y.dtype == x.dtype else csl.convert)(y, x.permute(order)),
            lambda y, x: y.copy_(x.permute(order)),
            True,
        ),
        "concat": Pair(lambda y, *xs: csl.concat(y, xs, axis), lambda *xs: torch.cat(xs, axis)),
        "split": Pair(
            lambda *tensors: csl.split(tensors[:-1], tensors[-1], axis),
            lambda x: torch.split_with_sizes_copy(x, sizes, axis),
        ),
        "pad": Pair(lambda y, x: csl.pad(y, x, before, after, PAD_MODES.index(mode), 0), pad),
        "tile": Pair(lambda y, x: csl.tile(y, x, repeats), lambda x: x.repeat(repeats)),
        "repeat": Pair(lambda y, x: csl.repeat(y, x, repeats), repeat, True),
        "gather": Pair(
            lambda y, flag, table, indices: csl.gather(y, table, indices, axis, flag),
            lambda table, indices: table.index_select(axis, indices.flatten()),
        ),
        "scatter_add": Pair(
            lambda table, flag, x, indices: csl.scatter_add(table, x, indices, axis, flag),
            lambda table, _, x, indices: table.index_add_(axis, indices, x),
            True,
        ),
    }


def rows(csl: Library, case: Case) -> dict[str, Pair]:
    axis, axes, groups = case.integer("axis", -1), case.integers("axes"), case.integer("groups")
    scratch = case.scratch.make() if case.scratch else None

    def layer_norm(x: torch.Tensor, *parameters: torch.Tensor) -> torch.Tensor:
        return F.layer_norm(x, x.shape[axis:], *parameters, EPSILON)

    def rms_norm(x: torch.Tensor, weight: torch.Tensor) -> torch.Tensor:
        return F.rms_norm(x, x.shape[axis:], weight, EPSILON)

    def norm(name: str, function: Callable[..., torch.Tensor]) -> Pair:
        return Pair(lambda *tensors: getattr(csl, name)(*tensors, EPSILON, axis, scratch), function)

    def after_adding(function: Callable[..., torch.Tensor]) -> Callable[..., torch.Tensor]:
        def run(x: torch.Tensor, residual: torch.Tensor, *parameters: torch.Tensor) -> torch.Tensor:
            total = x + residual
            return function(total, *parameters), total

        return run

    def along(name: str, function: Callable[..., torch.Tensor], where: object) -> Pair:
        return Pair(
            lambda y, x: getattr(csl, name)(y, x, where, scratch), lambda x: function(x, where)
        )

    return {
        "softmax": along("softmax", F.softmax, axis),
        "log_softmax": along("log_softmax", F.log_softmax, axis),
        "reduce_sum": along("reduce_sum", torch.sum, axes),
        "reduce_mean": along("reduce_mean", torch.mean, axes),
        "reduce_max": along("reduce_max", torch.amax, axes),
        "argmax": along("argmax", lambda x, axes: x.argmax(*axes), axes),
        "layer_norm": norm("layer_norm", layer_norm),
        "rms_norm": norm("rms_norm", rms_norm),
        "add_layer_norm": norm("add_layer_norm", after_adding(layer_norm)),
        "add_rms_norm": norm("add_rms_norm", after_adding(rms_norm)),
        "group_norm": Pair(
            lambda y, x, *parameters: csl.group_norm(y, x, groups, *parameters, EPSILON, scratch),
            lambda x, *parameters: F.group_norm(x, groups, *parameters, EPSILON),
        ),
        "l2_normalize": Pair(
            lambda y, x: csl.l2_normalize(y, x, axis, 0, scratch),
            lambda x: F.normalize(x, dim=axis),
        ),
    }


def windows(csl: Library, case: Case) -> dict[str, Pair]:
    size, stride, pad = case.pair("size"), case.pair("stride", 1), case.pair("pad")
    dilation = case.pair("dilation", 1)
    window = PoolWindow(size, stride, pad, pad, dilation)
    has_indices = "indices" in case.options
    max_pool = csl.max_pool_with_indices if has_indices else csl.max_pool
    asymmetric_floor = ResizeOptions(coordinates=4, rounding=2)
    return {
        "max_pool": Pair(
            lambda *tensors: max_pool(*tensors, window),
            lambda x: F.max_pool2d(x, size, stride, pad, dilation, return_indices=has_indices),
        ),
        "avg_pool": Pair(
            lambda y, x: csl.avg_pool(y, x, window, False),
            lambda x: F.avg_pool2d(x, size, stride, pad, count_include_pad=False),
        ),
        "resize_nearest": Pair(
            lambda y, x: csl.resize_nearest(y, x, asymmetric_floor),
            lambda x: F.interpolate(x, size),
        ),
        "resize_bilinear": Pair(
            lambda y, x: csl.resize_bilinear(y, x, ResizeOptions()),
            lambda x: F.interpolate(x, size, mode="bilinear"),
        ),
        "lrn": Pair(
            lambda y, x: csl.lrn(y, x, size[0], 0.5, 0.75, 2),
            lambda x: F.local_response_norm(x, size[0], 0.5, 0.75, 2),
        ),
    }


def find_pair(csl: Library, case: Case) -> Pair | None:
    families = (elementwise, movement, rows, windows)
    return {op: pair for family in families for op, pair in family(csl, case).items()}.get(case.op)

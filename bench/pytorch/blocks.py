"""Blocks: what models do between two matrix products, as PyTorch formulas and as chains."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import torch
from torch import Tensor
from torch.nn import functional

from tools.c_api import Library

BF16, F16, F32, E4M3 = torch.bfloat16, torch.float16, torch.float32, torch.float8_e4m3fn
TOKENS, IMAGES = (1, 128, 8192), (1, 8, 64)
EPSILON, FP8_LIMIT = 1e-6, 448.0


@dataclass(frozen=True)
class Block:
    """`formula` takes the inputs and returns the outputs. `chain` takes the library, the outputs
    and the inputs. Each size is a number of tokens or images, and the first is the smallest."""

    sizes: tuple[int, ...]
    inputs: Callable[[int], list[Tensor]]
    formula: Callable[..., tuple[Tensor, ...]]
    chain: Callable[..., None]


def normal(dtype: torch.dtype, *shape: int) -> Tensor:
    return torch.randn(shape).to(dtype)


def rms(x: Tensor, weight: Tensor) -> Tensor:
    x = x.float()
    return x * (x.square().mean(-1, keepdim=True) + EPSILON).rsqrt() * weight


def quantised(x: Tensor) -> tuple[Tensor, Tensor]:
    scales = x.abs().amax(-1, keepdim=True).clamp(min=1e-10) / FP8_LIMIT
    return (x / scales).clamp(-FP8_LIMIT, FP8_LIMIT).to(E4M3), scales


def rotated(x: Tensor, table: Tensor, positions: Tensor) -> Tensor:
    cosines, sines = table[positions][:, None].chunk(2, -1)
    first, second = x.float().chunk(2, -1)
    return torch.cat([first * cosines - second * sines, second * cosines + first * sines], -1)


def swiglu(x: Tensor) -> Tensor:
    gate, up = x.chunk(2, -1)
    return functional.silu(gate) * up


def channel_norm(x: Tensor) -> Tensor:
    variance, mean = torch.var_mean(x.float(), 1, correction=0, keepdim=True)
    return (x - mean) * (variance + EPSILON).rsqrt()


def ada_norm(
    x: Tensor, y: Tensor, gate: Tensor, scale: Tensor, shift: Tensor
) -> tuple[Tensor, ...]:
    total = x + gate * y
    normed = functional.layer_norm(total.float(), total.shape[-1:])
    return (normed * (1 + scale.float()) + shift).to(BF16), total


def ada_norm_chain(csl: Library, out: Tensor, total: Tensor, *inputs: Tensor) -> None:
    x, y, gate, scale, shift = inputs
    with csl.chain(scale, ("add", 1)) as factor:
        steps = ("mul", gate), ("add", x), ("store", total), ("layer_norm", 1e-5, -1)
        csl.fuse(out, y, *steps, ("mul", factor), ("add", shift))


def excite_chain(csl: Library, out: Tensor, x: Tensor, gate: Tensor, residual: Tensor) -> None:
    with csl.chain(gate, ("sigmoid",)) as factor:
        csl.fuse(out, x, ("mul", factor), ("add", residual), ("relu",))


def swiglu_fp8_chain(csl: Library, out: Tensor, scales: Tensor, x: Tensor) -> None:
    gate, up = x.chunk(2, -1)
    scale = "dynamic_scale", scales[..., 0], FP8_LIMIT
    csl.fuse(out.flatten(1), gate, ("silu",), ("mul", up), scale)


def channel_norm_chain(csl: Library, *tensors: Tensor) -> None:
    out, x, weight, bias = (tensor.movedim(-3, -1) for tensor in tensors)
    csl.fuse(out, x, ("layer_norm", EPSILON, -1), ("mul", weight), ("add", bias), ("gelu",))


def sandwich_norm(x: Tensor, residual: Tensor, after: Tensor, before: Tensor) -> tuple[Tensor, ...]:
    total = rms(x, 1 + after.float()) + residual
    return rms(total, 1 + before.float()).to(BF16), total.to(BF16)


def sandwich_norm_chain(csl: Library, out: Tensor, total: Tensor, *inputs: Tensor) -> None:
    x, residual, after, before = inputs
    with csl.chain(after, ("add", 1)) as first, csl.chain(before, ("add", 1)) as second:
        steps = RMS_NORM, ("mul", first), ("add", residual), ("store", total)
        csl.fuse(out, x, *steps, RMS_NORM, ("mul", second))


def gated_rms_chain(csl: Library, out: Tensor, x: Tensor, gate: Tensor, weight: Tensor) -> None:
    with csl.chain(gate, ("silu",)) as factor:
        csl.fuse(out, x, ("mul", factor), RMS_NORM, ("mul", weight))


def hidden_states(tokens: int) -> list[Tensor]:
    return [normal(BF16, tokens, 4096), normal(BF16, tokens, 4096), normal(BF16, 4096)]


def heads(tokens: int, *weights: Tensor) -> list[Tensor]:
    """The queries and keys of a fused projection, whose values are left alone."""
    qk = normal(BF16, tokens, 48, 128)[:, :40]
    return [qk, *weights, normal(F32, tokens, 128), torch.randperm(tokens)]


RMS_NORM = "rms_norm", EPSILON, -1
SOFTMAX = "softmax", -1, False
each = partial(normal, F16)

# fmt: off
BLOCKS = {
    "add_rms": Block(
        TOKENS, hidden_states,
        lambda x, r, w: (rms(x + r, w).to(BF16), x + r),
        lambda csl, out, total, x, r, w: csl.fuse(
            out, x, ("add", r), ("store", total), RMS_NORM, ("mul", w))),
    "add_rms_fp8": Block(
        TOKENS, hidden_states,
        lambda x, r, w: (*quantised(rms(x + r, w)), x + r),
        lambda csl, out, scales, total, x, r, w: csl.fuse(
            out, x, ("add", r), ("store", total), RMS_NORM, ("mul", w),
            ("dynamic_scale", scales, FP8_LIMIT))),
    "swiglu": Block(
        TOKENS, lambda n: [normal(BF16, n, 2 * 14336)],
        lambda x: (swiglu(x),),
        lambda csl, out, x: csl.fuse(
            out, x.chunk(2, -1)[0], ("silu",), ("mul", x.chunk(2, -1)[1]))),
    "swiglu_fp8_groups": Block(
        TOKENS, lambda n: [normal(BF16, n, 2 * 14336)],
        lambda x: quantised(swiglu(x.float()).unflatten(-1, (-1, 128))),
        swiglu_fp8_chain),
    "rope": Block(
        TOKENS, heads,
        lambda x, table, at: (rotated(x, table, at).to(BF16),),
        lambda csl, out, x, table, at: csl.fuse(out, x, ("rope", table, at, False))),
    "qk_norm_rope": Block(
        TOKENS, lambda n: heads(n, normal(BF16, 40, 128)),
        lambda x, w, table, at: (rotated(rms(x, w), table, at).to(BF16),),
        lambda csl, out, x, w, table, at: csl.fuse(
            out, x, RMS_NORM, ("mul", w), ("rope", table, at, False))),
    "moe_combine": Block(
        TOKENS, lambda n: [normal(BF16, n, 8, 2048), torch.rand(n, 8, 1), normal(BF16, n, 2048)],
        lambda experts, w, shared: (((experts * w).sum(1) + shared).to(BF16),),
        lambda csl, out, experts, w, shared: csl.fuse(
            out, experts, ("mul", w), ("reduce_sum", [1]), ("add", shared))),
    "masked_softmax": Block(
        IMAGES, lambda n: [each(n, 12, 384, 384), torch.rand(n, 1, 1, 384) < 0.9],
        lambda x, keep: (torch.where(keep, x * 0.125, -torch.inf).softmax(-1),),
        lambda csl, out, x, keep: csl.fuse(
            out, x, ("mul", 0.125), ("where", keep, -torch.inf), SOFTMAX)),
    "bias_add_layer_norm": Block(
        IMAGES,
        lambda n: [each(n, 384, 1024), each(1024), each(n, 384, 1024), *normal(F32, 2, 1024)],
        lambda x, b, r, w, shift: (
            functional.layer_norm(x.float() + b + r, (1024,), w, shift).half(),),
        lambda csl, out, x, b, r, w, shift: csl.fuse(
            out, x, ("add", b), ("add", r), ("layer_norm", 1e-5, -1), ("mul", w), ("add", shift))),
    "gated_ada_norm": Block(
        (1, 2, 8), lambda n: [*normal(BF16, 2, n, 1024, 3072), *normal(BF16, 3, n, 1, 3072)],
        ada_norm, ada_norm_chain),
    "squeeze_excite": Block(
        IMAGES, lambda n: [each(n, 256, 56, 56), each(n, 256, 1, 1), each(n, 256, 56, 56)],
        lambda x, gate, r: (functional.relu(x * gate.sigmoid() + r),),
        excite_chain),
    "box_distribution": Block(
        IMAGES, lambda n: [each(n, 4, 16, 8400), torch.arange(16, dtype=F16)[:, None]],
        lambda x, bins: ((x.float().softmax(2) * bins).sum(2).half(),),
        lambda csl, out, x, bins: csl.fuse(
            out, x, ("softmax", 2, False), ("mul", bins), ("reduce_sum", [2]))),
    "channel_norm_gelu": Block(
        IMAGES, lambda n: [each(n, 96, 56, 56), *each(2, 96, 1, 1)],
        lambda x, w, b: (functional.gelu(channel_norm(x) * w + b).half(),),
        channel_norm_chain),
    "group_norm_silu": Block(
        (1, 4, 16),
        lambda n: [each(n, 64, 64, 320).movedim(3, 1), each(n, 320, 1, 1), *each(2, 320)],
        lambda x, t, w, b: (functional.silu(functional.group_norm(x + t, 32, w, b)).contiguous(
            memory_format=torch.channels_last),),
        lambda csl, out, x, t, w, b: csl.fuse(
            out, x, ("add", t), ("group_norm", 32, 1e-5), ("mul", w[:, None, None]),
            ("add", b[:, None, None]), ("silu",))),

    # No kernel is compiled for the chains from here on, so they measure the interpreters.
    "sandwich_norm": Block(
        (1, 128, 6000), lambda n: [*normal(BF16, 2, n, 3584), *normal(BF16, 2, 3584)],
        sandwich_norm, sandwich_norm_chain),
    "gated_rms": Block(
        (1, 128, 6000), lambda n: [*normal(BF16, 2, n, 5120), normal(BF16, 5120)],
        lambda x, gate, w: (rms(x * functional.silu(gate.float()), w).to(BF16),),
        gated_rms_chain),
    "add_layer_norm": Block(
        (1, 128, 30000), lambda n: [*each(2, n, 768), *each(2, 768)],
        lambda x, r, w, b: (functional.layer_norm(x + r, (768,), w, b),),
        lambda csl, out, x, r, w, b: csl.fuse(
            out, x, ("add", r), ("layer_norm", 1e-5, -1), ("mul", w), ("add", b))),
    "soft_capped_softmax": Block(
        (1, 8, 20), lambda n: [normal(BF16, n, 8, 512, 512)],
        lambda x: (((x.float() / 50).tanh() * 50).softmax(-1).to(BF16),),
        lambda csl, out, x: csl.fuse(out, x, ("mul", 0.02), ("tanh",), ("mul", 50.0), SOFTMAX)),
    "rms_fp8": Block(
        (1, 128, 6000), lambda n: [normal(BF16, n, 7168), normal(BF16, 7168)],
        lambda x, w: quantised(rms(x, w)),
        lambda csl, out, scales, x, w: csl.fuse(
            out, x, RMS_NORM, ("mul", w), ("dynamic_scale", scales, FP8_LIMIT))),
    "masked_mean": Block(
        (1, 8, 256), lambda n: [each(n, 384, 768), each(n, 384, 1)],
        lambda x, mask: ((x * mask).float().mean(1).half(),),
        lambda csl, out, x, mask: csl.fuse(out, x, ("mul", mask), ("reduce_mean", [1]))),
    "group_norm_silu_nchw": Block(
        (1, 4, 32), lambda n: [each(n, 320, 64, 64), *each(2, 320)],
        lambda x, w, b: (functional.silu(functional.group_norm(x, 32, w, b)),),
        lambda csl, out, x, w, b: csl.fuse(
            out, x, ("group_norm", 32, 1e-5), ("mul", w[:, None, None]),
            ("add", b[:, None, None]), ("silu",))),
    "add_rms_misaligned": Block(
        (1, 128, 30000), lambda n: [each(n, 1021), each(n, 1021), each(1021)],
        lambda x, r, w: (rms(x + r, w).half(),),
        lambda csl, out, x, r, w: csl.fuse(out, x, ("add", r), RMS_NORM, ("mul", w))),
}
# fmt: on

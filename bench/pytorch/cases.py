"""The benchmark's cases, as csl_bench describes them, and their tensors."""

import ctypes
import json
import subprocess
from dataclasses import dataclass
from pathlib import Path

import torch

from tools import c_api

DTYPES = {
    "f16": torch.float16,
    "bf16": torch.bfloat16,
    "f32": torch.float32,
    "f64": torch.float64,
    "i8": torch.int8,
    "u8": torch.uint8,
    "i32": torch.int32,
    "i64": torch.int64,
    "bool": torch.bool,
    "e4m3": torch.float8_e4m3fn,
    "e5m2": torch.float8_e5m2,
}


@dataclass
class TensorSpec:
    dtype: str
    shape: list[int]
    strides: list[int]
    offset: int

    def flipped_axes(self) -> list[int]:
        return [axis for axis, stride in enumerate(self.strides) if stride < 0]

    def make(self, least: float = 0, most: float = 0) -> torch.Tensor:
        """PyTorch has no negative strides, so the flipped axes come unflipped."""
        strides = [abs(stride) for stride in self.strides]
        span = 1 + sum((n - 1) * stride for n, stride in zip(self.shape, strides, strict=True))
        values = torch.empty(self.offset + span).uniform_(least, most)
        return values.to(DTYPES[self.dtype]).as_strided(self.shape, strides, self.offset)


@dataclass
class Case:
    name: str
    op: str
    traffic: int
    least: float
    most: float
    inputs: list[TensorSpec]
    outputs: list[TensorSpec]
    options: dict[str, str]
    scratch: TensorSpec | None = None

    def __post_init__(self) -> None:
        if self.integer("scratch"):
            self.scratch = self.outputs.pop()

    def number(self, key: str, usual: float) -> float:
        return float(self.options.get(key, usual))

    def integers(self, key: str, usual: int = 0) -> list[int]:
        return [int(word) for word in self.options.get(key, str(usual)).split(",")]

    def integer(self, key: str, usual: int = 0) -> int:
        return self.integers(key, usual)[0]

    def pair(self, key: str, usual: int = 0) -> tuple[int, int]:
        return self.integers(key, usual)[0], self.integers(key, usual)[-1]

    def make_tensors(self) -> tuple[list[torch.Tensor], list[torch.Tensor]]:
        """Zeroed outputs, and random inputs."""
        inputs = [spec.make(self.least, self.most) for spec in self.inputs]
        if self.op in ("gather", "scatter_add"):
            table = (self.inputs if self.op == "gather" else self.outputs)[0]
            inputs[1].random_(table.shape[self.integer("axis")])
        return [spec.make() for spec in self.outputs], inputs


def read_cases(csl_bench: Path, arguments: list[str]) -> list[Case]:
    run = subprocess.run([csl_bench, "--describe", *arguments], stdout=subprocess.PIPE)
    if run.returncode != 0:
        raise SystemExit(run.returncode)
    cases = [json.loads(line) for line in run.stdout.splitlines()]
    for case in cases:
        for key in ("inputs", "outputs"):
            case[key] = [TensorSpec(**tensor) for tensor in case[key]]
    return [Case(**case) for case in cases]


@dataclass
class Flipped:
    tensor: torch.Tensor
    axes: list[int]


capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


def describe(value: torch.Tensor | Flipped) -> c_api.DLTensor:
    """PyTorch's own DLTensor, with copies of the arrays that die with its capsule."""
    view = value if isinstance(value, Flipped) else Flipped(value, [])
    capsule = torch.to_dlpack(view.tensor)
    exported = c_api.DLTensor.from_address(capsule_pointer(capsule, b"dltensor"))
    tensor = c_api.DLTensor.from_buffer_copy(exported)
    tensor.shape = c_api.integers(exported.shape[: exported.ndim])
    tensor.strides = c_api.integers(exported.strides[: exported.ndim])
    for axis in view.axes:
        tensor.byte_offset += (tensor.shape[axis] - 1) * tensor.strides[axis] * tensor.bits // 8
        tensor.strides[axis] *= -1
    return tensor

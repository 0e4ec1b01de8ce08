"""Calls libcsl_c.so through ctypes, for the ONNX tests and the benchmark against PyTorch."""

import ctypes
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from ctypes import POINTER, c_bool, c_double, c_int32, c_int64, c_size_t, c_void_p
from pathlib import Path
from typing import Any

HEADER = Path(__file__).parent.parent / "include/csl/c/ops.h"
HOST = -1
CPU, CUDA = 1, 2
PLAIN_TYPES: dict[str, Callable[[Any], object]] = {
    "csl_stream": c_void_p,
    "csl_pad_mode": c_int32,
    "int": ctypes.c_int,
    "int64_t": c_int64,
    "double": c_double,
    "bool": c_bool,
}
PAD_MODES = ["constant", "edge", "reflect", "wrap"]


class DLTensor(ctypes.Structure):
    _fields_ = [
        ("data", c_void_p),
        ("device_type", c_int32),
        ("device_id", c_int32),
        ("ndim", c_int32),
        ("code", ctypes.c_uint8),
        ("bits", ctypes.c_uint8),
        ("lanes", ctypes.c_uint16),
        ("shape", POINTER(c_int64)),
        ("strides", POINTER(c_int64)),
        ("byte_offset", ctypes.c_uint64),
    ]


class Value(ctypes.Structure):
    _fields_ = [
        ("kind", c_int32),
        ("tensor", POINTER(DLTensor)),
        ("real", c_double),
        ("integer", c_int64),
    ]


class PoolWindow(ctypes.Structure):
    _fields_ = [
        *((name, c_int64 * 2) for name in "size stride pad_before pad_after dilation".split()),
        ("ceil_mode", c_bool),
    ]


class ResizeOptions(ctypes.Structure):
    _fields_ = [("coordinates", c_int32), ("rounding", c_int32), ("scales", c_double * 2)]


def integers(values: Sequence[int]) -> ctypes.Array[c_int64]:
    return (c_int64 * len(values))(*values)


class Library:
    """`library.relu(out, x)` calls csl_relu on `library.stream`.

    A list stands for an array and its count, and None for NULL. `describe` makes the DLTensors.
    """

    def __init__(self, path: Path, describe: Callable[[Any], DLTensor]) -> None:
        self.stream = HOST
        self._describe = describe
        self._library = ctypes.CDLL(str(path.absolute()))
        self._library.csl_last_error.restype = ctypes.c_char_p
        self._types = {"chain_create": ["csl_chain**", "const DLTensor*"]}
        for name, parameters in re.findall(
            r"csl_status csl_(\w+)\((.*?)\)", HEADER.read_text(), re.S
        ):
            parameters = re.sub(r"\* (\w+),\s+size_t \w+", r"[] \1", parameters)
            self._types[name] = [" ".join(p.split()[:-1]) for p in parameters.split(",")]

    def __getattr__(self, name: str) -> Callable[..., None]:
        def call(*arguments: object) -> None:
            types = self._types[name]
            if types[0] == "csl_stream":
                arguments = (self.stream, *arguments)
            pairs = zip(types, arguments, strict=True)
            converted = [part for pair in pairs for part in self._convert(*pair)]
            if self._library[f"csl_{name}"](*converted) != 0:
                raise RuntimeError(self._library.csl_last_error().decode())

        return call

    @contextmanager
    def chain(self, x: object, *steps: tuple[Any, ...]) -> Iterator[c_void_p]:
        """Each step is its name and its arguments, which may be other chains."""
        chain = c_void_p()
        self.chain_create(chain, x)
        try:
            for name, *arguments in steps:
                getattr(self, f"chain_{name}")(chain, *arguments)
            yield chain
        finally:
            self._library.csl_chain_destroy(chain)

    def fuse(self, out: object, x: object, *steps: tuple[Any, ...]) -> None:
        with self.chain(x, *steps) as chain:
            self.evaluate(out, chain)

    def _convert(self, c_type: str, value: Any) -> list[object]:  # noqa: ANN401
        match c_type.removeprefix("const "):
            case "DLTensor*":
                return [None if value is None else ctypes.pointer(self._describe(value))]
            case "DLTensor[]":
                return [(DLTensor * len(value))(*map(self._describe, value)), c_size_t(len(value))]
            case "int64_t[]":
                return [integers(value), c_size_t(len(value))]
            case "csl_value" if isinstance(value, float):
                return [Value(kind=2, real=value)]
            case "csl_value" if isinstance(value, int):
                return [Value(kind=3, integer=value)]
            case "csl_value" if isinstance(value, c_void_p):
                return [Value(kind=4, integer=value.value)]
            case "csl_value":
                return [Value(kind=1, tensor=ctypes.pointer(self._describe(value)))]
            case "csl_pool_window*" | "csl_resize_options*" | "csl_chain**":
                return [ctypes.pointer(value)]
            case "csl_chain*":
                return [value]
            case plain:
                return [PLAIN_TYPES[plain](value)]

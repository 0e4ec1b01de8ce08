"""Derives the C API's ops from the C++ declarations in include/csl/ops/.

`header` prints include/csl/c/ops.h, and `source` prints src/c/ops.cpp. `.ci/lint fix` writes both.
"""

import argparse
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

OPS = Path(__file__).parent.parent / "include/csl/ops"
NOTICE = "// Written by tools/derive_c_api.py from include/csl/ops/. Do not edit.\n"

# For each C++ type: the C parameters, and the C++ argument made of them. @ is the parameter's name.
TENSOR = ("const DLTensor* @", 'call.tensor("@", @)')
TENSORS = ("const DLTensor* @, size_t @_count", 'call.tensors("@", @, @_count)')
TYPES = {
    "Executor": ("csl_stream stream", "call.executor()"),
    "const AnySpan&": TENSOR,
    "const AnyView&": TENSOR,
    "ViewList<AnySpan>": TENSORS,
    "ViewList<AnyView>": TENSORS,
    "const ViewOrScalar&": ("csl_value @", 'call.value("@", @)'),
    "const ChainOperand&": ("csl_value @", 'call.operand("@", @)'),
    "Scalar": ("csl_value @", 'call.number("@", @)'),
    "const Dims&": ("const int64_t* @, size_t @_count", 'call.dims("@", @, @_count)'),
    "PadMode": ("csl_pad_mode @", 'call.pad_mode("@", @)'),
    "const PoolWindow&": ("const csl_pool_window* @", 'call.window("@", @)'),
    "const ResizeOptions&": ("const csl_resize_options* @", "call.resize(@)"),
    "const Chain&": ("const csl_chain* @", 'call.chain("@", @)'),
    "std::int64_t": ("int64_t @", "@"),
    "Axis": ("int @", "@"),
    "double": ("double @", "@"),
    "bool": ("bool @", "@"),
}

# The tensors for which C++ takes `{}`, and C takes NULL.
OPTIONAL = {"weight", "bias", "sum", "scratch", "key_lengths"}

# These take each Scalar as a double in C, and have a second function that takes a csl_value.
TAKE_DOUBLES = {"clip"}

COMMENT = r"(?P<comment>(?:^ *///.*\n)*)"
OP = re.compile(COMMENT + r"^void (?P<name>\w+)\((?P<parameters>Executor [^;]*)\);", re.M)
STEP = re.compile(COMMENT + r"^  Chain& (?P<name>\w+)\((?P<parameters>[^)]*)\) \{", re.M)
PARAMETER = re.compile(r"\s*([^,=]+) (\w+)(?: = (\{.*?\}|[^,]+))?(?:,|$)")


@dataclass
class Parameter:
    type: str
    name: str
    default: str

    def in_c(self) -> str:
        return TYPES[self.type][0].replace("@", self.name)

    def argument(self) -> str:
        if TYPES[self.type] == TENSOR and self.name in OPTIONAL:
            return f'call.optional_tensor("{self.name}", {self.name})'
        return TYPES[self.type][1].replace("@", self.name)


@dataclass
class Function:
    name: str
    c_name: str
    comment: str
    parameters: list[Parameter]
    is_step: bool

    def signature(self) -> str:
        parameters = ["csl_chain* chain"] * self.is_step + [p.in_c() for p in self.parameters]
        return f"csl_status csl_{self.c_name}({', '.join(parameters)})"

    def declaration(self) -> str:
        usual = [f"{p.name} = {p.default}" for p in self.parameters if p.default not in ("", "{}")]
        comment = self.comment + (f"/// Usually {', '.join(usual)}.\n" if usual else "")
        return (f"\n{in_c_terms(comment)}" if comment else "") + f"{self.signature()};"

    def definition(self) -> str:
        arguments = ", ".join(p.argument() for p in self.parameters)
        if self.is_step:
            body = f"[&](const Call& call, Chain& steps) {{ steps.{self.name}({arguments}); }}"
            body = body if "call." in arguments else body.replace("Call& call", "Call& /*call*/")
            guard = f'guard_step("{self.c_name}", chain, {body})'
        else:
            body = f"[&](const Call& call) {{ csl::{self.name}({arguments}); }}"
            guard = f'guard("{self.c_name}", stream, {body})'
        return f"{self.signature()} {{ return {guard}; }}"


def in_c_terms(comment: str) -> str:
    comment = re.sub(r"kSelu(\w+)", lambda word: f"CSL_SELU_{word[1].upper()}", comment)
    comment = re.sub(r"PadMode::(\w+)", lambda word: f"CSL_PAD_{word[1].upper()}", comment)
    return comment.replace("`{}`", "NULL").replace("csl::", "csl_")


def functions_in(header: str) -> Iterator[Function]:
    steps = STEP.finditer(header.partition("class Chain {")[2].partition("private:")[0])
    previous: dict[str, list[str]] = {}
    for found in [*steps, *OP.finditer(header)]:
        name, is_step = found["name"], found.re is STEP
        fields = PARAMETER.findall(" ".join(found["parameters"].split()))
        parameters = [Parameter(*field) for field in fields]
        c_name = f"chain_{name}" if is_step else name
        # An overload is named for its first parameter that the one before it lacks.
        if name in previous:
            c_name += "_with_" + next(p.name for p in parameters if p.name not in previous[name])
        previous[name] = [p.name for p in parameters]
        comment = found["comment"]
        if name in TAKE_DOUBLES:
            doubles = [replace(p, type="double") if p.type == "Scalar" else p for p in parameters]
            yield Function(name, c_name, comment, doubles, is_step)
            c_name += "_exact"
            comment = "/// The same with numbers that may be integers too large for a double.\n"
        yield Function(name, c_name, comment, parameters, is_step)


def write_header() -> Iterator[str]:
    yield f'#pragma once\n\n{NOTICE}\n#include "csl/c/types.h"\n'
    yield '#ifdef __cplusplus\nextern "C" {\n#endif'
    for path in sorted(OPS.glob("*.hpp")):
        header = path.read_text()
        if functions := list(functions_in(header)):
            introduction = "".join(re.findall(r"^//(?: .*)?\n", header, re.M))
            yield f"\n// ---- {path.name} ----\n{in_c_terms(introduction)}"
            yield from (function.declaration() for function in functions)
    yield "\n#ifdef __cplusplus\n}\n#endif"


def write_source() -> Iterator[str]:
    yield f'{NOTICE}\n#include "call.hpp"\n'
    yield "using csl::Chain;\nusing csl::c::Call;"
    yield "using csl::c::guard;\nusing csl::c::guard_step;\n"
    yield "// clang-format off"
    for path in sorted(OPS.glob("*.hpp")):
        yield from (function.definition() for function in functions_in(path.read_text()))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", choices=["header", "source"])
    print("\n".join(write_header() if parser.parse_args().file == "header" else write_source()))

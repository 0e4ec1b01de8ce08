"""Times the blocks as chains and under torch.compile, by csl_bench's method. Run it from the
repository's root: python -m bench.pytorch.compare_blocks BUILD RESULTS [BLOCK...]"""

import argparse
from functools import partial
from pathlib import Path

import torch

from bench.pytorch import compare
from bench.pytorch.blocks import BLOCKS, E4M3, Block
from bench.pytorch.compare import Tensors
from tools.c_api import Library

# Neighbouring fp8 values are up to an eighth apart, so a result near a tie differs by that much.
MOST_FP8_ERROR = 4e-2


def make_tensors(block: Block, size: int) -> Tensors:
    inputs = block.inputs(size)
    return [torch.empty_like(output) for output in block.formula(*inputs)], inputs


def traffic_of(tensors: Tensors) -> int:
    return sum(tensor.nbytes for group in tensors for tensor in group)


def agrees(csl: Library, block: Block, tensors: Tensors) -> bool:
    outputs, inputs = tensors
    block.chain(csl, *outputs, *inputs)
    return all(
        compare.is_near(
            ours, expected, MOST_FP8_ERROR if ours.dtype == E4M3 else compare.MOST_RELATIVE_ERROR
        )
        for ours, expected in zip(outputs, block.formula(*inputs), strict=True)
    )


def warm_cache(build: Path, case: tuple[str, int]) -> None:
    compare.start(build)
    block = BLOCKS[case[0]]
    torch.compiler.reset()
    torch.compile(block.formula, dynamic=False)(*block.inputs(case[1]))
    torch.cuda.empty_cache()


def measure(build: Path, csl: Library, block: Block, size: int) -> list[float]:
    torch.compiler.reset()
    compiled = torch.compile(block.formula, dynamic=False)
    return compare.time_contenders(
        build,
        traffic_of(make_tensors(block, size)),
        size == block.sizes[0],
        partial(make_tensors, block, size),
        [lambda t: block.chain(csl, *t[0], *t[1]), lambda t: compiled(*t[1])],
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="configured with -DCSL_BUILD_SHARED=ON")
    parser.add_argument("results", type=Path, help="the table to write, in microseconds")
    parser.add_argument("blocks", nargs="*", help=f"out of {', '.join(BLOCKS)}; all by default")
    arguments = parser.parse_args()
    if unknown := set(arguments.blocks) - set(BLOCKS):
        parser.error(f"there is no block called {', '.join(sorted(unknown))}")
    cases = [(name, size) for name in arguments.blocks or BLOCKS for size in BLOCKS[name].sizes]
    compare.in_parallel(partial(warm_cache, arguments.build), cases)

    csl = compare.start_on_stream(arguments.build)
    with compare.results_table(
        arguments.results, ["block", "bytes", "floor", "csl", "compile"]
    ) as add:
        for name, size in cases:
            tensors = make_tensors(BLOCKS[name], size)
            if not agrees(csl, BLOCKS[name], tensors):
                raise SystemExit(f"csl and PyTorch disagree on {name}.{size}")
            times = measure(arguments.build, csl, BLOCKS[name], size)
            add([f"{name}.{size}", traffic_of(tensors)], times)


if __name__ == "__main__":
    main()

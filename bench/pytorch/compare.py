"""Times csl's C API, PyTorch eager and torch.compile on the same cases and buffers, by csl_bench's
method. Run it from the repository's root: python -m bench.pytorch.compare BUILD RESULTS CASES..."""

import argparse
import csv
import ctypes
import math
import multiprocessing
import os
import statistics
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import TypeVar

import torch
import torch._inductor.config

from bench.pytorch.cases import Case, describe, read_cases
from bench.pytorch.counterparts import Pair, find_pair
from tools.c_api import Library

LEAST_CALLS, SMALL_CALLS, MOST_SETS, WARM_UPS, REPLAYS, ROUNDS = 8, 200, 2000, 3, 15, 3
COLUMNS = ["case", "op", "bytes", "floor", "csl", "eager", "compile"]

# Eager rounds to 16 bits between steps, which csl does not.
MOST_RELATIVE_ERROR = 2e-2
EXACT_OPS = """fill convert copy permute concat split pad tile repeat gather reduce_max argmax
max_pool resize_nearest relu max""".split()

Tensors = tuple[list[torch.Tensor], list[torch.Tensor]]
Item = TypeVar("Item")


def start(build: Path) -> Library:
    torch.set_default_device("cuda")
    torch.set_grad_enabled(False)
    # Kernels are tuned when they are timed, not while the processes that warm the cache compete.
    torch._inductor.config.autotune_local_cache = False
    torch._inductor.config.compile_threads = 1
    return Library(build / "libcsl_c.so", describe)


def on_tensors(pair: Pair, function: Callable[..., object]) -> Callable[[Tensors], object]:
    return lambda t: function(*t[0], *t[1]) if pair.writes_outputs else function(*t[1])


def compiled(pair: Pair) -> Callable[[Tensors], object]:
    torch.compiler.reset()
    return on_tensors(pair, torch.compile(pair.pytorch, dynamic=False))


def warm_cache(build: Path, case: Case) -> None:
    if pair := find_pair(start(build), case):
        compiled(pair)(case.make_tensors())
        torch.cuda.empty_cache()


class Replay:
    """A graph of `calls` calls, which rotate over the sets."""

    def __init__(self, call: Callable[[Tensors], object], sets: list[Tensors], calls: int) -> None:
        call(sets[0])
        self.sets, self.calls, self.graph = sets, calls, torch.cuda.CUDAGraph()
        # Results are kept, so that those which PyTorch allocates rotate as the others do.
        self.results: list[object] = [None] * len(sets)
        with torch.cuda.graph(self.graph, stream=torch.cuda.current_stream()):
            for i in range(calls):
                self.results[i % len(sets)] = None
                self.results[i % len(sets)] = call(sets[i % len(sets)])

    def microseconds(self) -> float:
        marks = [torch.cuda.Event(enable_timing=True) for _ in range(WARM_UPS + REPLAYS)]
        for mark in marks:
            self.graph.replay()
            mark.record()
        torch.cuda.synchronize()
        times: list[float] = [a.elapsed_time(b) for a, b in pairwise(marks[WARM_UPS - 1 :])]
        return 1000 * statistics.median(times) / self.calls


def replay_floor(build: Path, traffic: int, sets: int, calls: int) -> Replay:
    launch = ctypes.CDLL(str(build.absolute() / "bench/libcsl_floor.so")).launch_floor
    launch.argtypes = [ctypes.c_void_p] * 3 + [ctypes.c_int64]
    vectors = math.ceil(traffic / 32)
    stream = torch.cuda.current_stream().cuda_stream
    buffers = [([torch.empty(4 * vectors)], [torch.randn(4 * vectors)]) for _ in range(sets)]
    return Replay(
        lambda t: launch(stream, t[0][0].data_ptr(), t[1][0].data_ptr(), vectors), buffers, calls
    )


def is_near(ours: torch.Tensor, expected: torch.Tensor, most_error: float) -> bool:
    ours, expected = ours.double().flatten(), expected.double().flatten()
    finite = expected.isfinite()
    is_small = (ours - expected)[finite].norm() <= most_error * expected[finite].norm()
    return bool(is_small and finite.equal(ours.isfinite()))


def agrees(case: Case, pair: Pair) -> bool:
    outputs, inputs = case.make_tensors()
    pair.csl(*outputs, *inputs)
    if "indices" in case.options:
        outputs[1] %= math.prod(inputs[0].shape[-2:])  # PyTorch's count within a plane.
    result = on_tensors(pair, pair.pytorch)(([spec.make() for spec in case.outputs], inputs))
    expected = result if isinstance(result, tuple | list) else [result]
    most_error = 0 if case.op in EXACT_OPS else MOST_RELATIVE_ERROR
    # PyTorch has no flag for indices out of range, which is csl's last output.
    return all(is_near(*both, most_error) for both in zip(outputs, expected, strict=False))


def time_contenders(
    build: Path,
    traffic: int,
    is_small: bool,
    make_tensors: Callable[[], Tensors],
    contenders: list[Callable[[Tensors], object]],
) -> list[float]:
    """The floor's time, and then each contender's."""
    cache = torch.cuda.get_device_properties().L2_cache_size
    count = 1 if is_small else min(max(4 * cache // traffic + 1, 2), MOST_SETS)
    calls = SMALL_CALLS if is_small else math.ceil(LEAST_CALLS / count) * count
    sets = [make_tensors() for _ in range(count)]
    replays = [replay_floor(build, traffic, count, calls)]
    replays += [Replay(contender, sets, calls) for contender in contenders]
    # Whatever runs just after memory is freed can take a tenth longer, so each gets several turns.
    rounds = [[replay.microseconds() for replay in replays] for _ in range(ROUNDS)]
    return [min(times) for times in zip(*rounds, strict=True)]


def measure(build: Path, case: Case, pair: Pair) -> list[float]:
    contenders = [lambda t: pair.csl(*t[0], *t[1]), on_tensors(pair, pair.pytorch), compiled(pair)]
    is_small = case.name.startswith("small.")
    return time_contenders(build, case.traffic, is_small, case.make_tensors, contenders)


def in_parallel(work: Callable[[Item], None], items: list[Item]) -> None:
    workers = min(os.cpu_count() or 1, len(items), 16)
    with ProcessPoolExecutor(workers, multiprocessing.get_context("spawn")) as pool:
        list(pool.map(work, items))


def start_on_stream(build: Path) -> Library:
    csl = start(build)
    torch.cuda.set_stream(torch.cuda.Stream())
    csl.stream = torch.cuda.current_stream().cuda_stream
    return csl


@contextmanager
def results_table(
    path: Path, columns: list[str]
) -> Iterator[Callable[[list[object], list[float]], object]]:
    """Gives a function that writes a row's labels and times."""
    with path.open("w", buffering=1) as file:
        print(f"# {torch.cuda.get_device_name()}, PyTorch {torch.__version__}", file=file)
        table = csv.writer(file, delimiter="\t", lineterminator="\n")
        table.writerow(columns)
        yield lambda labels, times: table.writerow([*labels, *(f"{time:.2f}" for time in times)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="configured with -DCSL_BUILD_SHARED=ON")
    parser.add_argument("results", type=Path, help="the table to write, in microseconds")
    parser.add_argument("cases", nargs=argparse.REMAINDER, help="as csl_bench takes them")
    arguments = parser.parse_args()
    cases = read_cases(arguments.build / "bench/csl_bench", arguments.cases)

    in_parallel(partial(warm_cache, arguments.build), cases)

    csl = start_on_stream(arguments.build)
    wrong = []
    with results_table(arguments.results, COLUMNS) as add:
        for case in cases:
            pair = find_pair(csl, case)
            if pair is None:
                print(f"{case.name}: no counterpart of {case.op} is written")
            elif agrees(case, pair):
                add([case.name, case.op, case.traffic], measure(arguments.build, case, pair))
            else:
                wrong.append(case.name)
    if wrong:
        raise SystemExit(f"csl and PyTorch disagree on {', '.join(wrong)}")


if __name__ == "__main__":
    main()

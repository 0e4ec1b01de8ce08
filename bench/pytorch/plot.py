"""Plots what compare.py measured, and prints it as a Markdown table. Needs matplotlib."""

import argparse
import csv
from pathlib import Path
from statistics import geometric_mean

import matplotlib.pyplot as plt

Row = dict[str, str]

CONTENDERS = {
    "csl": ("csl", "#1b7f3b"),
    "compile": ("torch.compile (JIT)", "#7aa6d6"),
    "eager": ("PyTorch eager", "#b8b8b8"),
}
GROUPS = {
    "Activations": "relu sigmoid tanh elu softplus silu gelu gelu_tanh mish power prelu",
    "Binary ops, convert": "add sub mul div max sum_coeff convert",
    "Fused chains": "bias_add_relu scale_shift_mish swiglu geglu normalize",
    "Permute": "permute",
    "Concat, split": "concat split",
    "Slice, tile, pad, fill": "copy tile repeat pad fill",
    "Gather, scatter": "gather scatter_add",
    "Softmax": "softmax log_softmax",
    "Norms": "layer_norm rms_norm add_layer_norm add_rms_norm group_norm l2_normalize",
    "Reductions": "reduce_sum reduce_mean reduce_max argmax",
    "Pool, resize, LRN": "max_pool avg_pool resize_nearest resize_bilinear lrn",
}

# Closer times than this are a tie.
MARGIN = 1.05


def group(rows: list[Row]) -> dict[str, list[Row]]:
    small = [row for row in rows if row["case"].startswith("small.")]
    groups = {
        name: [row for row in rows if row["op"] in ops.split() and row not in small]
        for name, ops in GROUPS.items()
    }
    return {name: of for name, of in {**groups, "Small tensors": small, "All": rows}.items() if of}


def over_floor(rows: list[Row], contender: str) -> float:
    return geometric_mean(float(row[contender]) / float(row["floor"]) for row in rows)


def print_table(groups: dict[str, list[Row]]) -> None:
    def wins(rows: list[Row], winner: str, loser: str) -> int:
        return sum(MARGIN * float(row[winner]) < float(row[loser]) for row in rows)

    print("| Ops | Cases | csl | torch.compile | Eager | csl wins, loses to compile | to eager |")
    print("|---|---|---|---|---|---|---|")
    for name, rows in groups.items():
        means = [f"{over_floor(rows, contender):.2f}" for contender in CONTENDERS]
        scores = [f"{wins(rows, 'csl', p)}, {wins(rows, p, 'csl')}" for p in ("compile", "eager")]
        print("|", " | ".join([name, str(len(rows)), *means, *scores]), "|")


def plot(groups: dict[str, list[Row]], machine: str, path: Path) -> None:
    plt.rcParams.update({"font.size": 9, "svg.fonttype": "none", "svg.hashsalt": "csl"})
    figure, axes = plt.subplots(figsize=(7.5, 6), layout="constrained")
    for place, (contender, (label, colour)) in enumerate(CONTENDERS.items()):
        heights = [line + 0.27 * (place - 1) for line in range(len(groups))]
        means = [over_floor(rows, contender) for rows in groups.values()]
        bars = axes.barh(heights, means, 0.27, label=label, color=colour)
        axes.bar_label(bars, fmt="%.2f", padding=2, fontsize=7)
    axes.axvline(1, color="black", linewidth=0.6, linestyle=":")
    axes.set_yticks(range(len(groups)), [f"{name} ({len(of)})" for name, of in groups.items()])
    axes.set_ylim(len(groups) - 0.4, -0.6)
    axes.set_xlabel("Time over that of a plain copy, geometric mean (lower is better)")
    axes.set_title(machine, loc="left")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False, loc="upper right")
    figure.savefig(path, metadata={"Date": None})


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path)
    parser.add_argument("picture", type=Path)
    arguments = parser.parse_args()
    heading, *lines = arguments.results.read_text().splitlines()
    grouped = group(list(csv.DictReader(lines, delimiter="\t")))
    print_table(grouped)
    plot(grouped, heading.removeprefix("# "), arguments.picture)

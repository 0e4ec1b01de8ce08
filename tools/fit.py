"""Fits the polynomials behind csl's approximations, and prints device/polynomials.cuh.

    python tools/fit.py > include/csl/device/polynomials.cuh && .ci/lint fix

Each fit minimises the largest weighted error, by Lawson's reweighting. Coefficients are rounded to
float one at a time, from the lowest, and the others are fitted again to make up for it.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Curve = Callable[[Array], Array]

POINTS = 3000
ROUNDS = 300
LN2 = math.log(2)


@dataclass
class Fit:
    name: str
    meaning: str
    target: Curve
    end: float
    degree: int
    weight: Curve | None = None  # None for the relative error.
    constant: float | None = None  # The value at 0, where it must be exact.
    start: float = 0


def minimax(basis: Array, values: Array) -> Array:
    emphasis = np.ones_like(values)
    norms = np.linalg.norm(basis, axis=0)
    for _ in range(ROUNDS):
        root = np.sqrt(emphasis)
        solution = np.linalg.lstsq(basis / norms * root[:, None], values * root)[0] / norms
        emphasis *= np.abs(basis @ solution - values) + 1e-30
        emphasis /= emphasis.sum()
    return np.asarray(solution)


def solve(fit: Fit) -> tuple[list[float], float]:
    """Returns the coefficients, lowest first, and the largest weighted error."""
    nodes = (1 - np.cos(np.pi * (np.arange(POINTS) + 0.5) / POINTS)) / 2
    x = fit.start + (fit.end - fit.start) * nodes
    weight = fit.weight(x) if fit.weight else 1 / np.abs(fit.target(x))
    basis = np.vander(x, fit.degree + 1, increasing=True) * weight[:, None]
    left = fit.target(x) * weight
    coefficients = []
    for power in range(fit.degree + 1):
        fixed = fit.constant if power == 0 else None
        best = minimax(basis[:, power:], left)[0] if fixed is None else fixed
        coefficients.append(float(np.float32(best)))
        left -= coefficients[-1] * basis[:, power]
    return coefficients, float(np.abs(left).max())


def erfc(x: Array) -> Array:
    return np.array([math.erfc(value) for value in x])


def log2_normal_tail(x: Array) -> Array:
    """log2(Phi(-x))"""
    return np.log2(erfc(x / math.sqrt(2)) / 2)


def of_square(odd: Curve) -> Curve:
    """f(x) / x, as a function of x squared."""
    return lambda s: odd(np.sqrt(s)) / np.sqrt(s)


def normal_tail_rest(b: Array) -> Array:
    square_factor = float(np.float32(8 / LN2))  # As the kernel has it.
    return np.asarray((log2_normal_tail(4 * b) + 1 + square_factor * b * b) / b)


FITS = [
    Fit(
        "normal_tail_16",
        "log2(16 Phi(-16 x))",
        lambda x: log2_normal_tail(16 * x) + 4,
        end=1,
        degree=7,
        # f16 runs out at 5.7 standard deviations, and the less precise bf16 at 13.3.
        weight=lambda x: LN2 * np.select([16 * x < 5.7, 16 * x < 13.3], [1, 1 / 8], 1e-4),
    ),
    Fit(
        "normal_tail_32",
        "(log2(2 Phi(-4 b)) + 8 b^2 log2(e)) / b, where x = b / (b + 1.5)",
        lambda x: normal_tail_rest(1.5 * x / (1 - x)),
        end=0.7,
        degree=9,
        # Far out, one ULP of the input moves gelu by many of its own.
        weight=lambda x: LN2 * 1.5 * x / (1 - x) / (1 + 2 * (1.5 * x / (1 - x)) ** 2),
    ),
    Fit(
        "erfc_exponent",
        "log2(erfc(x)) / x",
        lambda x: np.log2(erfc(x)) / x,
        end=4,
        degree=3,
        weight=lambda x: LN2 * x * erfc(x) / (1 - erfc(x)),
    ),
    Fit(
        "logarithm",
        "log2(1 + x) / x",
        lambda x: np.log1p(x) / LN2 / x,
        2**0.5 - 1,
        8,
        start=0.5**0.5 - 1,
    ),
    Fit(
        "sine",
        "sin(r) / r, where x = r^2",
        of_square(np.sin),
        (np.pi / 2) ** 2 * 1.02,
        2,
        constant=1,
    ),
    Fit(
        "tangent",
        "tan(r) / r, where x = r^2",
        of_square(np.tan),
        (np.pi / 4) ** 2 * 1.02,
        3,
        constant=1,
    ),
    Fit("arctangent", "atan(r) / r, where x = r^2", of_square(np.arctan), 1, 4, constant=1),
    Fit(
        "arcsine",
        "asin(a) / a, where a = 1 - x^2",
        lambda x: np.arcsin(1 - x * x) / (1 - x * x),
        1,
        5,
    ),
    Fit("arccosine", "acos(x) / sqrt(1 - x)", lambda x: np.arccos(x) / np.sqrt(1 - x), 1, 3),
]

HEAD = """#pragma once

// Printed by tools/fit.py, which also says how each error is weighted.

#include <cmath>

#include "csl/values/macros.hpp"

namespace csl::detail::polynomial {

/// Coefficients run from the lowest power.
template <class... Higher>
CSL_INLINE float evaluate([[maybe_unused]] float x, float lowest, Higher... higher) {
  if constexpr (sizeof...(Higher) == 0) {
    return lowest;
  } else {
    return std::fma(evaluate(x, higher...), x, lowest);
  }
}
"""


def main() -> None:
    print(HEAD)
    for fit in FITS:
        coefficients, error = solve(fit)
        listed = ", ".join(str(np.float32(c)) + "F" for c in coefficients)
        span = f"[{fit.start:.3g}, {fit.end:.3g}]"
        print(f"/// {fit.meaning}, on {span}, to 2^{np.log2(error):.1f}.")
        print(f"CSL_INLINE float {fit.name}(float x) {{ return evaluate(x, {listed}); }}\n")
    print("}  // namespace csl::detail::polynomial")


if __name__ == "__main__":
    main()

"""Coverage and width of the default intervals under serial errors, by seeded simulation.

Run it as `python -m bench.study.serial [samples]`.
"""

import sys
import warnings
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from scipy.signal import lfilter

import nearfit

Floats = NDArray[np.float64]

AT = np.linspace(0, 1, 21)
BURN_IN = 1000
CURVES: list[Callable[[Floats], Floats]] = [
    lambda x: 1 - x,
    lambda x: 12 * (x - 0.15) * (x - 0.55) * (x - 0.9),
    lambda x: 2.5 * np.exp(-6 * np.exp(-7 * x)),
    lambda x: 0.7 * (np.tanh(25 * (x - 0.3)) - np.tanh(12 * (x - 0.75))),
]
# The filter of the shared part, and the share of the variance that is independent.
ERRORS = {
    "none": ([1], [1], 0),
    "AR(0.3)": ([1], [1, -0.3], 0),
    "AR(0.9)": ([1], [1, -0.9], 0),
    "AR(0.98)": ([1], [1, -0.98], 0),
    "ARMA(0.9, -0.5)": ([1, -0.5], [1, -0.9], 0),
    "drift": ([1], [1, -0.9], 0.7),
    "AR(1.5, -0.7)": ([1], [1, -1.5, 0.7], 0),
}


def draw_errors(name: str, rows: int, random: np.random.Generator) -> Floats:
    above, below, white = ERRORS[name]
    scale = np.linalg.norm(lfilter(above, below, np.eye(1, BURN_IN)[0]))
    shared = lfilter(above, below, random.normal(size=BURN_IN + rows))[BURN_IN:] / scale
    return np.asarray(np.sqrt(1 - white) * shared + np.sqrt(white) * random.normal(size=rows))


def measure(name: str, rows: int, hac: bool, samples: int) -> str:
    random, x = np.random.default_rng(rows), np.linspace(0, 1, rows)
    covered, widths = [], []
    for curve in CURVES:
        for _ in range(samples):
            y = curve(x) + 0.3 * draw_errors(name, rows, random)
            fit = nearfit.fit(x, y, at=AT, variance="hac" if hac else None, threads=1)
            covered.append((fit.lower <= curve(AT)) & (curve(AT) <= fit.upper))
            widths.append(fit.upper - fit.lower)
    return f"{100 * np.mean(covered):.0f} ({np.median(widths):.2f})"


def main(samples: str = "200") -> None:
    warnings.simplefilter("ignore", nearfit.NearfitWarning)
    columns = [(rows, hac) for hac in (False, True) for rows in (200, 500, 2000)]
    print("| errors |", " | ".join(f"{rows}{', hac' * hac}" for rows, hac in columns), "|")
    for name in ERRORS:
        cells = [measure(name, rows, hac, int(samples)) for rows, hac in columns]
        print(f"| {name} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])

"""Coverage of the default 95% intervals when rows come in pieces, beside that in memory.

Prints the table of docs/large-data.md: `PYTHONPATH=python python -m bench.coverage_in_pieces`.
"""

import argparse
import math
import warnings
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

import nearfit

Floats = NDArray[np.float64]
Draw = Callable[[Generator, int], Floats]

TARGETS = np.linspace(0, 1, 21)


def uniform(random: Generator, rows: int) -> Floats:
    return random.random(rows)


def skewed(random: Generator, rows: int) -> Floats:
    """The density falls by a factor of 150 across [0, 1]."""
    return -np.log1p(random.random(rows) * math.expm1(-5)) / 5


def tied(random: Generator, rows: int) -> Floats:
    return random.integers(101, size=rows) / 100


def heaped(random: Generator, rows: int) -> Floats:
    """A third of the rows share x = 0."""
    return np.maximum(0, 1.5 * random.random(rows) - 0.5)


def normal(random: Generator, rows: int) -> Floats:
    return random.standard_normal(rows)


def lopsided(random: Generator, rows: int) -> Floats:
    return random.standard_exponential(rows) - 1


def waves(x: Floats) -> Floats:
    return np.sin(4 * np.pi * x)


def bump(x: Floats) -> Floats:
    return np.asarray(x + np.exp(-(((x - 0.5) / 0.03) ** 2)))


def steep(x: Floats) -> Floats:
    return np.exp(-15 * x)


@dataclass(frozen=True)
class Setting:
    mean: Callable[[Floats], Floats]
    design: Draw
    noise: Draw
    growing: bool

    def draw(self, random: Generator, rows: int) -> tuple[Floats, Floats]:
        x = self.design(random, rows)
        spread = 0.2 + 1.6 * x if self.growing else 1
        return x, self.mean(x) + spread * self.noise(random, rows)

    def __str__(self) -> str:
        noise = self.noise.__name__ + ", growing" * self.growing
        return f"{self.mean.__name__} | {self.design.__name__} | {noise}"


SETTINGS = [
    Setting(waves, uniform, normal, growing=False),
    Setting(bump, uniform, lopsided, growing=True),
    Setting(steep, skewed, normal, growing=True),
    Setting(waves, skewed, lopsided, growing=False),
    Setting(waves, tied, normal, growing=True),
    Setting(bump, tied, lopsided, growing=False),
    Setting(steep, heaped, normal, growing=True),
]


def in_memory(x: Floats, y: Floats) -> nearfit.Curve:
    return nearfit.fit(x, y, at=TARGETS)


def in_pieces(x: Floats, y: Floats) -> nearfit.Curve:
    accumulator = nearfit.Accumulator(at=TARGETS)
    while accumulator.add(x, y).end_pass():
        pass
    return accumulator.finish()


def study(setting: Setting, rows: int, samples: int) -> str:
    random = np.random.default_rng(1)
    truth = setting.mean(TARGETS)
    results = np.empty((3, 2, samples, len(TARGETS)))
    for sample in range(samples):
        x, y = setting.draw(random, rows)
        for way, fit in enumerate([in_pieces(x, y), in_memory(x, y)]):
            covered = (fit.lower <= truth) & (truth <= fit.upper)
            results[:, way, sample] = covered, fit.upper - fit.lower, (fit.estimate - truth) ** 2
    coverage, width, error = results.mean(axis=2)
    cells = [f"{100 * way.mean():.1f} ({100 * way.min():.1f})" for way in coverage]
    cells += [f"{np.median(width[0] / width[1]):.2f}", f"{error[0].sum() / error[1].sum():.2f}"]
    return f"| {setting} | {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=100_000)
    parser.add_argument("--samples", type=int, default=400)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", nearfit.NearfitWarning)
    print("| curve | x | noise | in pieces | in memory | width | squared error |")
    print("|---|---|---|--:|--:|--:|--:|")
    for setting in SETTINGS:
        print(study(setting, arguments.rows, arguments.samples), flush=True)


if __name__ == "__main__":
    main()

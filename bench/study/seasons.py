"""The error and coverage of `decompose` on simulated series, beside STL after interpolation.

Usage: python -m bench.study.seasons [samples [seed]]
"""

import itertools
import sys
import warnings

import numpy as np
from numpy.typing import NDArray
from scipy.signal import lfilter

import nearfit
from nearfit.compat import STL

Array = NDArray[np.float64]

SIZES = [(120, 12), (240, 12), (600, 12), (730, 7), (2000, 24), (1825, 365)]
CORRELATIONS = [0, 0.25, 0.5, 0.8]
NOISE = 0.5


def trend_of(random: np.random.Generator, u: Array) -> Array:
    """A line, a wave, a logistic rise or a bump."""
    size, place = random.uniform(1, 4), random.uniform(0.3, 0.7)
    shapes = [
        u,
        np.sin(2 * np.pi * (2 * place * u + random.random())) / 2,
        1 / (1 + np.exp((place - u) * 15)),
        np.exp(-(((u - place) / 0.15) ** 2)),
    ]
    return np.asarray(size * shapes[random.integers(len(shapes))])


def season_of(random: np.random.Generator, turns: Array, period: int) -> Array:
    """A smooth or a peaked cycle, which in half the samples grows."""
    sharpness, start = random.choice([0.5, 2, 8]), random.random()

    def shape(turns: Array) -> Array:
        return np.asarray(np.exp(sharpness * np.cos(2 * np.pi * (turns - start))))

    cycle = shape(np.arange(period) / period)
    growth = 1 + random.integers(2) * 0.6 * (turns / turns[-1] - 0.5)
    return np.asarray((shape(turns) - cycle.mean()) / cycle.std() * growth)


def measure(random: np.random.Generator, rows: int, period: int, rho: float, gone: float) -> Array:
    """Squared errors of our trend and season and of STL's; then coverages and widths."""
    t = np.arange(rows, dtype=float)
    trend, season = trend_of(random, t / rows), season_of(random, t / period, period)
    shocks = NOISE * np.sqrt(1 - rho**2) * random.standard_normal(rows + 100)
    y = trend + season + lfilter([1], [1, -rho], shocks)[100:]
    kept = random.random(rows) >= gone
    ours = nearfit.decompose(t, np.where(kept, y, np.nan), period=period)
    stl = STL(np.interp(t, t[kept], y[kept]), period).fit()
    slope = np.gradient(trend)
    errors = [ours.trend - trend, stl.trend - trend, ours.seasonal - season, stl.seasonal - season]
    rest = [
        (ours.trend_lower <= trend) & (trend <= ours.trend_upper),
        (ours.slope_lower <= slope) & (slope <= ours.slope_upper),
        (ours.trend_upper - ours.trend_lower) / NOISE,
        (ours.slope_upper - ours.slope_lower) / NOISE * rows,
    ]
    return np.asarray(np.mean([*np.square(errors), *rest], axis=1))


def main(samples: int = 100, seed: int = 1) -> None:
    warnings.simplefilter("ignore", nearfit.NearfitWarning)
    print("rows period   AR missing | error over STL's | coverage     | width")
    print("                         | trend season     | trend  slope | trend slope")
    for (rows, period), rho, gone in itertools.product(SIZES, CORRELATIONS, (0, 0.3)):
        random = np.random.default_rng([seed, rows, int(100 * rho), int(100 * gone)])
        m = np.mean([measure(random, rows, period, rho, gone) for _ in range(samples)], axis=0)
        print(
            f"{rows:4} {period:6} {rho:4} {gone:7.0%} | {m[0] / m[1]:5.2f} {m[2] / m[3]:6.2f}"
            f"     | {m[4]:5.1%} {m[5]:6.1%} | {m[6]:5.2f} {m[7]:5.1f}"
        )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))

"""A density's squared error beside its rivals', and the coverage and width of its intervals.

python -m bench.study.densities [SAMPLES]
"""

import subprocess
import sys
import tempfile
import warnings
from pathlib import Path
from typing import Any

import numpy as np
from KDEpy import FFTKDE
from lpdensity import lpdensity
from numpy.typing import NDArray

import nearfit
from bench.study.known_densities import BOUNDED, FINE_MIXTURES, MARRON_WAND, OTHERS

Floats = NDArray[np.float64]
SETS = {
    "Marron–Wand 1 to 9": [d for name, d in MARRON_WAND.items() if name not in FINE_MIXTURES],
    "claws and combs": [MARRON_WAND[name] for name in FINE_MIXTURES],
    "bounded": list(BOUNDED.values()),
    "held out": list(OTHERS.values()),
}
ROWS = (100, 500, 2000, 20_000)
GRID = 600
# lpdensity is slow, so it gets some of the samples and targets, and so does nearfit beside it.
SLOW_SAMPLES, SLOW_STEP, SLOW_ROWS = 5, 7, 2000


def sheather_jones(samples: Floats, grid: Floats) -> Floats:
    with tempfile.TemporaryDirectory() as folder:
        samples.tofile(Path(folder) / "x")
        script = (
            f"x <- matrix(readBin('x', 'double', {samples.size}), {samples.shape[1]});"
            "estimate <- function(v) density(v, bw.SJ(v, 10000),"
            f"from = {grid[0]}, to = {grid[-1]}, n = {GRID})$y;"
            "writeBin(c(apply(x, 2, estimate)), 'y')"
        )
        subprocess.run(["Rscript", "-e", script], cwd=folder, check=True)
        return np.fromfile(Path(folder) / "y").reshape(len(samples), GRID)


def improved_sheather_jones(x: Floats, grid: Floats) -> Any:
    try:
        points, values = FFTKDE(bw="ISJ").fit(x).evaluate(4096)
        return np.interp(grid, points, values, left=0, right=0)
    except ValueError:  # it finds no root
        return np.full(GRID, np.nan)


def local_cdf(x: Floats, grid: Floats) -> Any:
    """Its best use: it is asked only within the rows, or just outside them."""
    inside = np.clip(grid, x.min(), x.max())
    estimate = lpdensity(x, grid=inside).Estimate["f_p"].to_numpy()
    return np.where(abs(grid - inside) < 3 * np.ptp(x) / len(x), estimate, 0)


def measure(density: Any, rows: int, count: int) -> list[float]:
    """Three ratios of error; coverage within, at the bounds and of the band; relative width."""
    ends = np.array(density.support(), float)
    low, high = np.where(np.isfinite(ends), ends, density.ppf([0.001, 0.999]))
    grid = np.linspace(low, high, GRID)
    at = np.r_[density.ppf(np.linspace(0.01, 0.99, 50)), ends[np.isfinite(ends)]]
    bounds = np.where(np.isfinite(ends), ends, np.nan).tolist()
    random = np.random.default_rng([rows, 19])
    samples = np.array([density.rvs(size=rows, random_state=random) for _ in range(count)])
    fits = [
        nearfit.density(x, bounds=bounds, at=np.r_[at, grid], intervals="band") for x in samples
    ]
    truth, known = density.pdf(grid), density.pdf(at)
    ours = np.array([fit.estimate[len(at) :] for fit in fits])

    def ratio(theirs: Any, part: Any = slice(None)) -> float:
        errors = [
            np.nanmean((np.array(each) - truth[part]) ** 2)
            for each in (ours[: len(theirs), part], theirs)
        ]
        return float(errors[0] / errors[1])

    some = slice(None, None, SLOW_STEP)
    slow = [local_cdf(x, grid[some]) for x in samples[: SLOW_SAMPLES * (rows <= SLOW_ROWS)]]
    limits = np.array([[f.lower, f.upper, f.band_lower, f.band_upper] for f in fits])[
        ..., : len(at)
    ]
    held = (limits[:, ::2] <= known) & (known <= limits[:, 1::2])
    return [
        ratio(sheather_jones(samples, grid)),
        ratio([improved_sheather_jones(x, grid) for x in samples]),
        ratio(slow, some) if slow else np.nan,
        held[:, 0, :50].mean(),
        held[:, 0, 50:].mean(),
        held[:, 1].all(axis=1).mean(),
        np.mean(limits[:, 1, :50] - limits[:, 0, :50]) / known[:50].mean(),
    ]


def main() -> None:
    warnings.simplefilter("ignore")
    count = int(sys.argv[1]) if len(sys.argv) > 1 else 100
    print("| densities | rows | SJ | ISJ | lpdensity | coverage | at a bound | band | width |")
    print("|---" + "|--:" * 8 + "|")
    for name, densities in SETS.items():
        for rows in ROWS:
            found = np.array([measure(density, rows, count) for density in densities])
            means = np.exp(np.log(found).mean(axis=0))
            cells = [f"{means[k]:.2f} ({found[:, k].max():.2f})" for k in range(3)]
            cells += [f"{100 * share:.1f}" for share in np.nanmean(found[:, 3:6], axis=0)]
            line = " | ".join([name, f"{rows:,}", *cells, f"{means[6]:.2f}"])
            print(f"| {line} |".replace("nan (nan)", "").replace("nan", ""), flush=True)


if __name__ == "__main__":
    main()

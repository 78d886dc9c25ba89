"""Estimates on large inputs.

nearfit runs through `nearfit.fit` with `intervals="none"`. locpoly and dpill bin the rows;
fastlowess, fastloess and the two loess interpolate between a few exact fits. dpill estimates the
same bandwidth by other pilots, so that row has no exact value. The memory floor is the time to
read x and y once and to fill a result of the same size as nearfit's, on every core. locpoly is
given the range of x untimed; about half of its time goes to page faults on R's copies of the rows.
"""

import dataclasses
import os
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import fastloess
import fastlowess
import numpy as np
from scipy.signal import savgol_filter
from skmisc.loess import loess

import nearfit
from bench.harness import Case, Data, Python, R, count, curve, local_fit, sample
from bench.harness.cases import Exact

SPAN = 0.3


def at_every_row(kernel: str, degree: int, neighbors: int) -> Exact:
    def exact(d: Data) -> tuple[object, np.ndarray]:
        rows = sample(d.x)
        fit = local_fit(d.x, d.y, d.x[rows], kernel=kernel, degree=degree, neighbors=neighbors)
        return rows, fit

    return exact


def gaussian(rows: int, bandwidth: float) -> Case:
    def exact(d: Data) -> tuple[object, np.ndarray]:
        grid = np.linspace(d.x.min(), d.x.max(), 401)
        chosen = sample(grid, 12)
        return chosen, local_fit(d.x, d.y, grid[chosen], kernel="gaussian", bandwidth=bandwidth)

    return Case(
        f"gaussian-{rows}",
        f"{count(rows)} rows, Gaussian, degree 1, 401 targets",
        lambda: curve(rows),
        Python(
            "nearfit",
            lambda d: nearfit.fit(
                d.x, d.y, kernel="gaussian", bandwidth=bandwidth, grid=401, intervals="none"
            ),
            lambda fit: fit.estimate,
        ),
        [
            R(
                "KernSmooth locpoly",
                f"locpoly(x, y, degree = 1, bandwidth = {bandwidth}, range.x = ends)",
                "result$y",
                "library(KernSmooth); ends <- range(x)",
            )
        ],
        exact=exact,
    )


def with_span(degree: int) -> Python:
    return Python(
        "nearfit",
        lambda d: nearfit.fit(d.x, d.y, span=SPAN, degree=degree, at="data", intervals="none"),
        lambda fit: fit.estimate,
    )


def both_ways(label: str, kind: Any, **settings: Any) -> list[Python]:
    """The threads of fastlowess and fastloess can cost more than they save."""

    def side(label: str, parallel: bool) -> Python:
        model = kind(SPAN, boundary_policy="noboundary", parallel=parallel, **settings)
        return Python(label, lambda d: model.fit(d.x, d.y), lambda fit: fit.y)

    return [side(label, True), side(f"{label}, one thread", False)]


def lines(rows: int) -> Case:
    return Case(
        f"lines-{rows}",
        f"{count(rows)} rows, span {SPAN}, degree 1, every row",
        lambda: curve(rows),
        with_span(1),
        [
            *both_ways("fastlowess", fastlowess.Lowess, iterations=0),
            R("R lowess", f"lowess(x, y, f = {SPAN}, iter = 0)", "result$y[rank(x)]"),
        ],
        exact=at_every_row("tricube", 1, int(SPAN * rows + 1e-9)),
    )


def scikit_misc(d: Data) -> object:
    # It has no statistics="none".
    model = loess(d.x, d.y, span=SPAN, degree=2, statistics="approximate", trace_hat="approximate")
    model.fit()
    return model.outputs.fitted_values


def parabolas(rows: int) -> Case:
    return Case(
        f"parabolas-{rows}",
        f"{count(rows)} rows, span {SPAN}, degree 2, every row",
        lambda: curve(rows),
        with_span(2),
        [
            R(
                "R loess",
                f"loess(y ~ x, span = {SPAN}, degree = 2, statistics = 'none')",
                "result$fitted",
            ),
            Python("scikit-misc", scikit_misc, np.asarray),
            *both_ways(
                "fastloess",
                fastloess.Loess,
                iterations=0,
                degree="quadratic",
                boundary_degree_fallback=False,
            ),
        ],
        exact=at_every_row("tricube", 2, int(SPAN * rows + 1e-9)),
    )


def plug_in(rows: int) -> Case:
    return Case(
        f"plugin-{rows}",
        f"{count(rows)} rows, plug-in bandwidth",
        lambda: curve(rows),
        Python(
            "nearfit", lambda d: nearfit.bandwidth(d.x, d.y, method="plugin", kernel="gaussian")
        ),
        [R("KernSmooth dpill", "dpill(x, y)", setup="library(KernSmooth)")],
    )


def even(rows: int, neighbors: int) -> Case:
    return Case(
        f"even-{rows}-{neighbors}",
        f"{count(rows)} even rows, uniform, degree 2, {neighbors:,} neighbors",
        lambda: curve(rows, even=True),
        Python(
            "nearfit",
            lambda d: nearfit.fit(
                d.x,
                d.y,
                kernel="uniform",
                degree=2,
                neighbors=neighbors,
                at="data",
                intervals="none",
            ),
            lambda fit: fit.estimate,
        ),
        [Python("scipy savgol_filter", lambda d: savgol_filter(d.y, neighbors, 2), np.asarray)],
        exact=at_every_row("uniform", 2, neighbors),
    )


def with_floor(case: Case, result_bytes_per_row: int) -> Case:
    cores = len(os.sched_getaffinity(0))

    def touch(x: np.ndarray, y: np.ndarray) -> object:
        return x.max(), y.max(), np.ones(len(x) * result_bytes_per_row // 8)

    def run(d: Data) -> object:
        with ThreadPoolExecutor(cores) as pool:
            return list(pool.map(touch, np.array_split(d.x, cores), np.array_split(d.y, cores)))

    return dataclasses.replace(case, beside=[Python("memory floor", run)])


# x, estimate and bandwidth as doubles; count and status as int32.
EVERY_ROW = 32

CASES = [
    with_floor(gaussian(10**7, 0.01), 0),
    with_floor(lines(10**6), EVERY_ROW),
    with_floor(parabolas(10**6), EVERY_ROW),
    with_floor(plug_in(10**6), 0),
    with_floor(even(10**6, 51), EVERY_ROW),
    with_floor(even(10**6, 1001), EVERY_ROW),
]

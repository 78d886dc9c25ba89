"""Surfaces, and loess's standard errors.

Surfaces have span 0.1 and degree 2. R's loess runs with `statistics="none"`; by default it
interpolates, and nearfit's `tolerance` is below the error that this causes. R's direct fit takes
minutes at all of 1e5 rows, so there it is timed at some of them. scikit-misc's standard errors need
memory for targets × rows.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from skmisc.loess import loess

import nearfit
from bench.harness import Case, Data, Python, R, count, curve
from bench.harness.cases import Exact

SPAN = 0.1
TOLERANCE = 0.01
LOESS = f"loess(y ~ x, span = {SPAN}, degree = 2, statistics = 'none'"


def hills(rows: int) -> Data:
    """Waves of height 1 on the unit square, with noise of 0.3."""
    random = np.random.default_rng(4)
    x = random.random((2, rows)).T
    y = np.sin(2 * np.pi * x[:, 0]) * np.cos(3 * np.pi * x[:, 1])
    return Data(x=x, y=y + 0.3 * random.standard_normal(rows))


def at_first_rows(targets: int) -> Exact:
    def exact(d: Data) -> tuple[object, np.ndarray]:
        trimmed = int(np.ceil(0.1 * len(d.y)))
        x = d.x / np.sort(d.x, axis=0)[trimmed:-trimmed].std(axis=0, ddof=1)
        estimates = []
        for target in x[:targets]:
            distance = np.hypot(*(x - target).T)
            near = np.argpartition(distance, k := int(SPAN * len(x) + 1e-9) - 1)[: k + 1]
            a, b = (x[near] - target).T
            root = (1 - (distance[near] / distance[near].max()) ** 3) ** 1.5
            design = np.array([a**0, a, b, a * a, a * b, b * b]) * root
            estimates.append(np.linalg.lstsq(design.T, d.y[near] * root, rcond=None)[0][0])
        return slice(targets), np.array(estimates)

    return exact


def ours(at: Callable[[Data], Any] = lambda d: "data", tolerance: float | None = None) -> Python:
    return Python(
        "nearfit",
        lambda d: nearfit.fit(
            d.x, d.y, span=SPAN, degree=2, at=at(d), tolerance=tolerance, intervals="none"
        ),
        lambda fit: fit.estimate,
    )


def interpolated(rows: int) -> Case:
    return Case(
        f"tolerance-{rows}",
        f"{count(rows)} rows, two predictors, every row, tolerance {TOLERANCE}",
        lambda: hills(rows),
        ours(tolerance=TOLERANCE),
        [R("R loess", f"{LOESS})", "result$fitted")],
        exact=at_first_rows(500),
    )


def direct(rows: int, *, with_rival: bool) -> Case:
    return Case(
        f"direct-{rows}",
        f"{count(rows)} rows, two predictors, every row, exact",
        lambda: hills(rows),
        ours(),
        [R("R loess, direct", f"{LOESS}, surface = 'direct')", "result$fitted")] * with_rival,
        exact=at_first_rows(50),
    )


def direct_at_some(rows: int, targets: int) -> Case:
    return Case(
        f"direct-{rows}-{targets}",
        f"{count(rows)} rows, two predictors, {count(targets)} of the rows, exact",
        lambda: hills(rows),
        ours(lambda d: d.x[:targets]),
        [
            R(
                "R loess, direct",
                f"predict(model, x[1:{targets}, ])",
                "result",
                f"model <- {LOESS}); model$pars$surface <- 'direct'",
            )
        ],
        exact=at_first_rows(50),
    )


def errors(rows: int, *, with_rival: bool) -> Case:
    def side(label: str, model: Callable[..., Any]) -> Python:
        def run(d: Data) -> object:
            fit = model(d.x, d.y, span=0.3)
            fit.fit()
            return fit.predict(np.linspace(0.01, 0.99, 80), stderror=True).confidence()

        return Python(label, run)

    return Case(
        f"errors-{rows}",
        f"{count(rows)} rows, one predictor, compat.loess with 80 standard errors",
        lambda: curve(rows),
        side("nearfit", nearfit.compat.loess),
        [side("scikit-misc", loess)] * with_rival,
    )


CASES = [
    interpolated(10**5),
    direct(10**4, with_rival=True),
    direct_at_some(10**5, 2000),
    direct(10**5, with_rival=False),
    errors(500, with_rival=True),
    errors(10**4, with_rival=True),
    errors(10**6, with_rival=False),
]

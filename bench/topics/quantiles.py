"""Quantile curves.

Local lines with a Gaussian kernel at 50 targets, which is what lprq fits. Both reach the optimum of
each linear program; the error is against SciPy's solution. The last two rows have no rival.
"""

import numpy as np
from scipy.optimize import linprog

import nearfit
from bench.harness import Case, Data, Python, R, count, curve

TARGETS = 50
BANDWIDTH = 0.03


def optimum(d: Data, at: float, tau: float) -> float:
    """The intercept, as a multiplier of the dual program."""
    u = (d.x - at) / BANDWIDTH
    near = abs(u) < 9
    weights = np.exp(-(u[near] ** 2) / 2)
    design = np.array([weights, weights * u[near]])
    dual = linprog(-weights * d.y[near], A_eq=design, b_eq=[0, 0], bounds=(tau - 1, tau))
    return float(-dual.eqlin.marginals[0])


def against_lprq(rows: int, tau: float) -> Case:
    def exact(d: Data) -> tuple[list[int], list[float]]:
        chosen, grid = [0, 17, TARGETS - 1], np.linspace(d.x.min(), d.x.max(), TARGETS)
        return chosen, [optimum(d, grid[i], tau) for i in chosen]

    return Case(
        f"lprq-{rows}",
        f"{count(rows)} rows, quantile {tau}",
        lambda: curve(rows),
        Python(
            "nearfit",
            lambda d: nearfit.fit(
                d.x,
                d.y,
                quantile=tau,
                kernel="gaussian",
                bandwidth=BANDWIDTH,
                grid=TARGETS,
                intervals="none",
            ),
            lambda fit: fit.estimate,
        ),
        [
            R(
                "quantreg lprq",
                f"lprq(x, y, h = {BANDWIDTH}, tau = {tau}, m = {TARGETS})",
                "result$fv",
                "suppressMessages(library(quantreg))",
            )
        ],
        exact=exact,
    )


CASES = [
    against_lprq(200, 0.5),
    against_lprq(10**4, 0.9),
    against_lprq(10**5, 0.5),
    Case(
        "every-row",
        "1e6 rows, median, span 0.3, every row",
        lambda: curve(10**6),
        Python(
            "nearfit",
            lambda d: nearfit.fit(d.x, d.y, quantile=0.5, span=0.3, at="data", intervals="none"),
        ),
    ),
    Case(
        "defaults",
        "1e5 rows, quantile 0.9, automatic bandwidth and intervals",
        lambda: curve(10**5),
        Python("nearfit", lambda d: nearfit.fit(d.x, d.y, quantile=0.9)),
    ),
]

"""Binomial and Poisson curves.

Both sides use locfit's defaults: a span of 0.7, degree 2 and the tricube kernel. locfit fits at a
few points and interpolates between them. In the last row nearfit runs with its own defaults
instead, so it also selects a bandwidth and builds intervals, which locfit is not asked to do.
"""

import numpy as np

import nearfit
from bench.harness import Case, Data, Python, R, count, sample
from bench.harness.cases import Exact
from bench.harness.exact import KERNELS, Floats
from nearfit._types import Family

SPAN, DEGREE, GRID = 0.7, 2, 200


def mean(family: Family, link: Floats) -> Floats:
    return 1 / (1 + np.exp(-link)) if family == "binomial" else np.exp(link)


def outcomes(family: Family, rows: int) -> Data:
    random = np.random.default_rng(1)
    x = random.random(rows)
    expected = mean(family, 1.5 * np.sin(2 * np.pi * x))
    y = random.binomial(1, expected) if family == "binomial" else random.poisson(expected)
    return Data(x=x, y=y.astype(float))


def local_glm(d: Data, family: Family, target: float) -> float:
    """Newton's method on the rows of one window."""
    distance = np.abs(d.x - target)
    radius = np.sort(distance)[int(SPAN * len(d.x) + 1e-9) - 1]
    inside = distance < radius
    u = (d.x[inside] - target) / radius
    weight, powers = KERNELS["tricube"][1](np.abs(u)), np.vander(u, DEGREE + 1, increasing=True)
    coefficients = np.zeros(DEGREE + 1)
    for _ in range(12):
        fitted = mean(family, powers @ coefficients)
        variance = fitted * (1 - fitted) if family == "binomial" else fitted
        score = powers.T @ (weight * (d.y[inside] - fitted))
        coefficients += np.linalg.solve((powers.T * weight * variance) @ powers, score)
    return float(mean(family, coefficients[:1])[0])


def by_definition(family: Family, every_row: bool) -> Exact:
    def exact(d: Data) -> tuple[object, list[float]]:
        targets = d.x if every_row else np.linspace(d.x.min(), d.x.max(), GRID)
        chosen = sample(targets, 8)
        return chosen, [local_glm(d, family, target) for target in targets[chosen]]

    return exact


def locfit(family: Family, every_row: bool) -> R:
    targets = "x" if every_row else f"seq(min(x), max(x), length.out = {GRID})"
    fit = f'locfit(y ~ lp(x), family = "{family}")'
    return R("locfit", f"predict({fit}, {targets})", "result", "library(locfit)")


def given(family: Family, rows: int, *, every_row: bool = False) -> Case:
    at = "data" if every_row else None
    return Case(
        f"{family}-{rows}{'-rows' * every_row}",
        f"{count(rows)} rows, {family}, {'every row' if every_row else f'{GRID} targets'}",
        lambda: outcomes(family, rows),
        Python(
            "nearfit",
            lambda d: nearfit.fit(
                d.x, d.y, family=family, span=SPAN, degree=DEGREE, at=at, intervals="none"
            ),
            lambda fit: fit.estimate,
        ),
        [locfit(family, every_row)],
        exact=by_definition(family, every_row),
    )


CASES = [
    given("binomial", 1000),
    given("binomial", 10**5),
    given("poisson", 10**5),
    given("binomial", 10**5, every_row=True),
    Case(
        "binomial-defaults",
        "1e5 rows, binomial, automatic bandwidth and intervals",
        lambda: outcomes("binomial", 10**5),
        Python(
            "nearfit", lambda d: nearfit.fit(d.x, d.y, family="binomial"), lambda fit: fit.estimate
        ),
        [locfit("binomial", every_row=False)],
    ),
]

"""Regression discontinuities.

Each side selects its bandwidths and gives the estimate with its robust interval. nearfit's time
includes the binned means for a plot. The error is the greatest difference from rdrobust in the
two estimates and their standard errors. For a table, rdrobust is called once for each row, and
for fixed effects it is given dummies, which it treats otherwise.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import rdrobust
import rdrobust_rust

import nearfit
from bench.harness import Case, Data, Python, count

PEER_NAMES = {"treatment": "fuzzy", "covariates": "covs", "cluster": "cluster"}
VALUES = ("estimate", "corrected", "se", "robust_se")
TABLE_ROWS = 10**5
PLACEBOS, RADII = [-0.6, -0.3, 0.15, 0.3], [0.005, 0.01, 0.02, 0.04]


def design(rows: int) -> Data:
    random = np.random.default_rng(1)
    x = 2 * random.beta(2, 4, rows) - 1
    covariates = random.standard_normal((rows, 4))
    treatment = 1.0 * (random.random(rows) < 0.2 + 0.6 * (x >= 0))
    y = np.sin(3 * x) + treatment + 0.2 * covariates.sum(axis=1) + random.normal(0, 0.3, rows)
    cluster = random.integers(200, size=rows) + 200.0 * (x >= 0)  # as rdrobust assumes
    level = 1.0 * random.integers(20, size=rows)
    return Data(x=x, y=y, treatment=treatment, covariates=covariates, cluster=cluster, level=level)


def case(name: str, rows: int, *used: str) -> Case:
    def peer(module: Any, d: Data) -> Any:
        return module.rdrobust(d.y, d.x, **{PEER_NAMES[key]: getattr(d, key) for key in used})

    return Case(
        f"{name}-{rows}",
        f"{count(rows)} rows, {name}",
        lambda: design(rows),
        Python(
            "nearfit",
            lambda d: nearfit.rd(d.x, d.y, **{key: getattr(d, key) for key in used}),
            lambda r: np.array([r.estimate, r.corrected, r.se, r.robust_se]),
        ),
        [
            Python("rdrobust", lambda d: peer(rdrobust, d)),
            Python("rdrobust-rust", lambda d: peer(rdrobust_rust, d)),
        ],
        exact=lambda d: (slice(None), np.ravel(peer(rdrobust, d).Estimate)),
    )


def table_case(name: str, options: Callable[[Data], Any], parts: Callable[[Data], Any]) -> Case:
    """`parts` gives rdrobust's arguments for each row of the table."""

    def peer(d: Data) -> Any:
        return np.array([np.ravel(rdrobust.rdrobust(*part).Estimate) for part in parts(d)]).ravel()

    def values(result: Any) -> Any:
        table = result.tables.get(name, result.tables["effect"])
        return np.column_stack([table[key] for key in VALUES]).ravel()

    return Case(
        f"{name}-{TABLE_ROWS}",
        f"{count(TABLE_ROWS)} rows, {name}",
        lambda: design(TABLE_ROWS),
        Python("nearfit", lambda d: nearfit.rd(d.x, d.y, **options(d)), values),
        [Python("rdrobust", peer)],
        exact=lambda d: (slice(None), peer(d)),
    )


def subset(d: Data, rows: Any, cutoff: float = 0) -> tuple[Any, Any, float]:
    return d.y[rows], d.x[rows], cutoff


CASES = [
    case("sharp", 2000),
    case("sharp", 10**5),
    case("fuzzy", 10**5, "treatment"),
    case("covariates", 10**5, "covariates"),
    case("clusters", 10**5, "cluster"),
    table_case(
        "balance",
        lambda d: {"balance": d.covariates},
        lambda d: [(column, d.x) for column in d.covariates.T],
    ),
    table_case(
        "placebo",
        lambda d: {"placebo": PLACEBOS},
        lambda d: [subset(d, (d.x >= 0) == (cutoff > 0), cutoff) for cutoff in PLACEBOS],
    ),
    table_case(
        "donut",
        lambda d: {"donut": RADII},
        lambda d: [subset(d, abs(d.x) >= radius) for radius in RADII],
    ),
    table_case(
        "by",
        lambda d: {"by": d.level % 4},
        lambda d: [subset(d, d.level % 4 == label) for label in dict.fromkeys(d.level % 4)],
    ),
    Case(
        f"absorb-{TABLE_ROWS}",
        f"{count(TABLE_ROWS)} rows, 20 fixed effects",
        lambda: design(TABLE_ROWS),
        Python("nearfit", lambda d: nearfit.rd(d.x, d.y, absorb=d.level)),
        [
            Python(
                "rdrobust",
                lambda d: rdrobust.rdrobust(d.y, d.x, covs=np.eye(20)[d.level.astype(int), 1:]),
            )
        ],
    ),
]

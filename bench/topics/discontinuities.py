"""Regression discontinuities.

Each side selects its bandwidths and gives the estimate with its robust interval. nearfit's time
includes the binned means for a plot. The error is the greatest difference from rdrobust in the
two estimates and their standard errors.
"""

from typing import Any

import numpy as np
import rdrobust
import rdrobust_rust

import nearfit
from bench.harness import Case, Data, Python, count

PEER_NAMES = {"treatment": "fuzzy", "covariates": "covs", "cluster": "cluster"}


def design(rows: int) -> Data:
    random = np.random.default_rng(1)
    x = 2 * random.beta(2, 4, rows) - 1
    covariates = random.standard_normal((rows, 4))
    treatment = 1.0 * (random.random(rows) < 0.2 + 0.6 * (x >= 0))
    y = np.sin(3 * x) + treatment + 0.2 * covariates.sum(axis=1) + random.normal(0, 0.3, rows)
    cluster = 1.0 * random.integers(200, size=rows)
    return Data(x=x, y=y, treatment=treatment, covariates=covariates, cluster=cluster)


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


CASES = [
    case("sharp", 2000),
    case("sharp", 10**5),
    case("fuzzy", 10**5, "treatment"),
    case("covariates", 10**5, "covariates"),
    case("clusters", 10**5, "cluster"),
]

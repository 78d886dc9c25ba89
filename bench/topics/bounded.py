"""Worst-case intervals.

Each side gives the interval of a discontinuity whose second derivative is within 10. rdhonest
selects with `opt_criterion="FLCI"`. nearfit's time includes the binned means for a plot. With a
given bandwidth, the error is the greatest difference from rdhonest in the estimate and the limits.
"""

from typing import Any

import numpy as np
import rdhonest

import nearfit
from bench.harness import Case, Data, Python, count

CURVATURE = 10


def design(rows: int, steps: int | None) -> Data:
    random = np.random.default_rng(1)
    x = 2 * random.beta(2, 4, rows) - 1
    x = np.floor(steps * x) / steps if steps else x
    return Data(x=x, y=np.sin(3 * x) + (x >= 0) + random.normal(0, 0.3, rows))


def case(name: str, rows: int, bandwidth: float | None = None, steps: int | None = None) -> Case:
    def peer(d: Data) -> Any:
        found = rdhonest.rd_honest(d.y, d.x, M=CURVATURE, h=bandwidth, opt_criterion="FLCI")
        return found.coefficients.loc[0, ["estimate", "conf.low", "conf.high"]].to_numpy(float)

    return Case(
        f"{name}-{rows}",
        f"{count(rows)} rows, {name}",
        lambda: design(rows, steps),
        Python(
            "nearfit",
            lambda d: nearfit.rd(
                d.x, d.y, bias="bounded", curvature=CURVATURE, bandwidth=bandwidth
            ),
            lambda r: np.array([r.estimate, r.lower, r.upper]),
        ),
        [Python("rdhonest", peer)],
        exact=(lambda d: (slice(None), peer(d))) if bandwidth else None,
    )


CASES = [
    case("selected", 2000),
    case("selected", 10**5),
    case("given", 10**5, bandwidth=0.1),
    case("discrete", 10**5, steps=50),
]

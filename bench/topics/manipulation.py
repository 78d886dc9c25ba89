"""The manipulation test.

Each side selects its bandwidths and tests whether the density jumps. nearfit's time also includes
an effect and the numbers for two plots: at its own selected bandwidth, or at a narrow given one,
which leaves little but the sort and the test. The error is the greatest difference from rddensity
in the bandwidths, the densities and the p-value.
"""

from typing import Any

import numpy as np
import rddensity

import nearfit
from bench.harness import Case, Data, Python, count


def design(rows: int) -> Data:
    random = np.random.default_rng(1)
    x = 2 * random.beta(2, 4, rows) - 1
    return Data(x=x, y=np.sin(3 * x) + random.normal(0, 0.3, rows))


def ours(result: Any) -> Any:
    table = result.tables["density"]
    return np.r_[table["bandwidth"], table["estimate"], result.density_p_value]


def theirs(d: Data) -> Any:
    test = rddensity.rddensity(d.x, bino_flag=False)
    sides = [part[side] for part in (test.h, test.hat) for side in ("left", "right")]
    return np.array([*sides, test.test["p_jk"]])


def case(name: str, rows: int, bandwidth: float | None = None) -> Case:
    return Case(
        f"{name}-{rows}",
        f"{count(rows)} rows, with a {name} effect",
        lambda: design(rows),
        Python("nearfit", lambda d: nearfit.rd(d.x, d.y, density=True, bandwidth=bandwidth), ours),
        [Python("rddensity", theirs)],
        exact=lambda d: (slice(None), theirs(d)),
    )


CASES = [case("full", 2000), case("full", 10**5), case("narrow", 10**5, 0.01)]

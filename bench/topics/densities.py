"""Densities.

Each side selects its bandwidth, unless one is given. nearfit's time includes its intervals, and at
every row KDEpy's includes interpolating from its grid. lpdensity has its default of 19 targets.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from KDEpy import FFTKDE
from lpdensity import lpdensity

import nearfit
from bench.harness import Case, Data, Python, R, count

SHAPES: dict[str, Callable[[np.random.Generator, int], Any]] = {
    "bimodal": lambda random, rows: random.normal(size=rows) + 3 * (random.random(rows) < 0.4),
    "exponential": lambda random, rows: random.exponential(size=rows),
    "log-normal": lambda random, rows: random.lognormal(size=rows),
    "Cauchy": lambda random, rows: random.standard_cauchy(rows),
}
OURS = Python("nearfit", lambda d: nearfit.density(d.x))


def on_grid(d: Data) -> Any:
    return FFTKDE(bw="ISJ").fit(d.x).evaluate()


def case(shape: str, rows: int, work: str, ours: Python, *rivals: Python | R) -> Case:
    return Case(
        f"{shape}-{work.split()[-1]}-{rows}",
        f"{count(rows)} {shape} rows, {work}",
        lambda: Data(x=SHAPES[shape](np.random.default_rng(1), rows)),
        ours,
        rivals,
    )


CASES = [
    *(case(shape, 10**6, "to a grid", OURS, Python("KDEpy ISJ", on_grid)) for shape in SHAPES),
    case(
        "bimodal",
        10**4,
        "to a grid",
        OURS,
        Python("KDEpy ISJ", on_grid),
        R("density, SJ", "density(x, 'SJ')"),
    ),
    case(
        "bimodal",
        10**6,
        "at every row",
        Python("nearfit", lambda d: nearfit.density(d.x, at="data")),
        Python("KDEpy ISJ", lambda d: np.interp(d.x, *on_grid(d))),
    ),
    case(
        "exponential", 10**4, "with intervals", OURS, Python("lpdensity", lambda d: lpdensity(d.x))
    ),
]

"""Selectors and intervals.

The default call selects a bandwidth that varies with x and gives 200 estimates with bias-aware
intervals. lprobust does the like at its own default of 30 targets, and dpill only selects. Both
cross-validations are exact, for local lines with a Gaussian kernel. The last rows have no rival.
"""

import numpy as np
from nprobust import lprobust
from statsmodels.nonparametric.kernel_regression import KernelReg

import nearfit
from bench.harness import Case, Data, Python, R, count, curve

DEFAULT = Python("nearfit", lambda d: nearfit.fit(d.x, d.y))
LPROBUST = Python("nprobust lprobust", lambda d: lprobust(d.y, d.x))
DPILL = R("KernSmooth dpill", "dpill(x, y)", setup="library(KernSmooth)")


def default(rows: int, rival: Python | R, suffix: str) -> Case:
    work = f"{count(rows)} rows, the default call"
    return Case(f"default-{rows}-{suffix}", work, lambda: curve(rows), DEFAULT, [rival])


def cross_validation(rows: int) -> Case:
    return Case(
        f"cv-{rows}",
        f"{count(rows)} rows, leave-one-out bandwidth",
        lambda: curve(rows),
        Python("nearfit", lambda d: nearfit.bandwidth(d.x, d.y, method="cv", kernel="gaussian")),
        [Python("statsmodels KernelReg", lambda d: KernelReg(d.y, d.x, "c", bw="cv_ls").bw)],
    )


def clustered(rows: int) -> Data:
    d = curve(rows)
    return Data(x=d.x, y=d.y, cluster=np.arange(rows) % 1000.0)


CASES = [
    *(default(rows, LPROBUST, "lprobust") for rows in (100, 10_000)),
    default(10**6, DPILL, "dpill"),
    cross_validation(2000),
    Case(
        "every-row",
        "1e6 rows, intervals at every row",
        lambda: curve(10**6),
        Python("nearfit", lambda d: nearfit.fit(d.x, d.y, at="data")),
        [],
    ),
    Case(
        "every-row-clustered",
        "1e6 rows in 1,000 clusters, intervals at every row",
        lambda: clustered(10**6),
        Python("nearfit", lambda d: nearfit.fit(d.x, d.y, at="data", cluster=d.cluster)),
        [],
    ),
]

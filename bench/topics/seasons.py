"""STL and MSTL.

Every side has the same windows and passes. The first cases have R's defaults with a seasonal window
of 7, so R interpolates between fits a tenth of a window apart; the others are exact. The error is
that of the trend, against statsmodels. `decompose` also selects its windows and gives intervals.
"""

from typing import Any

import numpy as np
import stl_rs
from statsmodels.tsa import seasonal

import nearfit
from bench.harness import Case, Data, Python, R, count
from nearfit.compat import MSTL, STL


def series(rows: int, *periods: int) -> Data:
    t = np.arange(rows, dtype=float)
    y = sum(np.sin(2 * np.pi * t / period) for period in periods) + np.sin(5 * t / rows)
    return Data(t=t, y=y + 0.3 * np.random.default_rng(1).standard_normal(rows))


def trend(result: Any) -> Any:
    return np.asarray(result.trend)


def like_r(rows: int, period: int, *, robust: bool = False) -> Case:
    passes = (1, 15) if robust else (2, 0)
    call = f"stl(ts(y, frequency = {period}), 7, robust = {str(robust).upper()})"
    return Case(
        f"r{'-robust' * robust}-{period}-{rows}",
        f"{count(rows)} rows, period {period:,}, R's settings{', robust' * robust}",
        lambda: series(rows, period),
        Python("nearfit", lambda d: STL(d.y, period, 7, None, None, 0).fit(*passes), trend),
        [R("stl", call)],
        [R("nearfit in R", f"nearfit_{call}", setup="library(nearfit)")],
    )


def like_statsmodels(rows: int, period: int) -> Case:
    return Case(
        f"exact-{period}-{rows}",
        f"{count(rows)} rows, period {period:,}, statsmodels' settings",
        lambda: series(rows, period),
        Python("nearfit", lambda d: STL(d.y, period).fit(), trend),
        [
            Python("stl-rs", lambda d: stl_rs.STL(d.y, period=period).fit(), trend),
            Python("statsmodels", lambda d: seasonal.STL(d.y, period).fit(), trend),
        ],
        [Python("decompose", lambda d: nearfit.decompose(d.t, d.y, period=period))],
        exact=lambda d: (slice(None), seasonal.STL(d.y, period).fit().trend),
    )


def like_mstl(rows: int) -> Case:
    def run(kind: Any, d: Data) -> Any:
        return kind(d.y, periods=(24, 168), stl_kwargs={"seasonal_deg": 0, "inner_iter": 2}).fit()

    return Case(
        f"several-{rows}",
        f"{count(rows)} rows, periods 24 and 168, forecast's settings",
        lambda: series(rows, 24, 168),
        Python("nearfit", lambda d: run(MSTL, d)),
        [
            R("forecast", "mstl(msts(y, c(24, 168)))", setup="library(forecast)"),
            Python("statsmodels", lambda d: run(seasonal.MSTL, d)),
        ],
    )


CASES = [
    *(
        like_r(*size)
        for size in [(120, 12), (10**4, 7), (10_080, 1440), (10**6, 24), (10**6, 1440)]
    ),
    like_r(10**4, 24, robust=True),
    like_r(10**5, 1440, robust=True),
    *(like_statsmodels(*size) for size in [(120, 12), (2000, 24), (10_080, 1440)]),
    like_mstl(26_304),
]

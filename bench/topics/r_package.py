"""From R.

The same estimates through the R package: `nearfit_xy`, or the formula interface where the rival is
`loess`. It has as many threads as Python, which is shown beside it on large inputs. A best
time leaves out R's full garbage collections, one in about four calls that return a million rows.
"""

from dataclasses import replace

from bench.harness import Case, Python, R
from bench.topics.estimates import SMALL, SPAN, gaussian, lines, parabolas, plug_in, usual_bandwidth

SETUP = "library(nearfit); options(nearfit.threads = length(parallel::mcaffinity()))"
EVERY_ROW = f"span = {SPAN}, at = 'data', intervals = 'none'"


def from_r(case: Case, run: str, values: str = "result$estimate") -> Case:
    assert isinstance(case.ours, Python)
    large = int(case.name.rpartition("-")[2]) > max(SMALL)
    return replace(
        case,
        sweep="",
        work=f"{case.sweep}, {case.work}",
        ours=R("nearfit in R", run, values, SETUP),
        rivals=[side for side in case.rivals if isinstance(side, R)],
        beside=[replace(case.ours, label="nearfit in Python")] if large else [],
    )


def like_locpoly(rows: int, bandwidth: float) -> Case:
    options = f"kernel = 'gaussian', bandwidth = {bandwidth}, grid = 401, intervals = 'none'"
    return from_r(gaussian(rows, bandwidth), f"nearfit_xy(x, y, {options})")


def like_lowess(rows: int) -> Case:
    return from_r(lines(rows), f"nearfit_xy(x, y, {EVERY_ROW})")


def like_loess(rows: int) -> Case:
    run = f"nearfit(y ~ x, degree = 2, {EVERY_ROW})"
    return from_r(parabolas(rows), run, "result$curve$estimate")


def like_dpill(rows: int) -> Case:
    run = "nearfit_bandwidth(x, y, method = 'plugin', kernel = 'gaussian')"
    return from_r(plug_in(rows), run, "NULL")


CASES = [
    *(like_locpoly(rows, usual_bandwidth(rows)) for rows in SMALL),
    like_locpoly(10**7, 0.01),
    *(case(rows) for case in (like_lowess, like_loess, like_dpill) for rows in [*SMALL, 10**6]),
]

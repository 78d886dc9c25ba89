"""The command, from a CSV file.

nearfit's time is that of the whole process. R's leaves out its start-up, the loading of its
packages and a warm-up. The files have 17 digits a number, 39 bytes a row. For a fit at every row,
fwrite is given the finished table, which it writes with 15 digits to nearfit's 17; nearfit has no
way to write without reading and fitting first, so those two steps are also shown alone.
"""

from pathlib import Path

import numpy as np

from bench.harness import Case, Command, Data, R, count, curve, local_fit, sample

BANDWIDTH = 0.02
GRID_FIT = f"--kernel gaussian --bandwidth {BANDWIDTH} --grid 401 --intervals none"
ROW_FIT = "nearfit fit data.csv --span 0.1 --at data --intervals none"
PACKAGES = "library(data.table); library(KernSmooth)"


def estimates(output: Path) -> np.ndarray:
    return np.loadtxt(output, delimiter=",", skiprows=1, usecols=1)


def exact_on_grid(d: Data) -> tuple[object, np.ndarray]:
    grid = np.linspace(d.x.min(), d.x.max(), 401)
    chosen = sample(grid, 6)
    return chosen, local_fit(d.x, d.y, grid[chosen], kernel="gaussian", bandwidth=BANDWIDTH)


def fread_and_locpoly(label: str, threads: int) -> R:
    run = f'd <- fread("data.csv"); locpoly(d$x, d$y, degree = 1, bandwidth = {BANDWIDTH})'
    # Its threads take a few calls to reach their speed.
    setup = f"{PACKAGES}; setDTthreads({threads}); for (i in 1:8) {{ {run} }}; rm(d)"
    return R(label, run, "result$y", setup)


def on_grid(rows: int) -> Case:
    return Case(
        f"grid-{rows}",
        f"{count(rows)} rows, Gaussian, 401 targets",
        lambda: curve(rows),
        Command("nearfit", f"nearfit fit data.csv {GRID_FIT}", estimates),
        [
            fread_and_locpoly("fread + locpoly", 0),
            fread_and_locpoly("fread + locpoly, one thread", 1),
        ],
        [Command("nearfit, one thread", f"nearfit fit data.csv {GRID_FIT} --threads 1", estimates)],
        exact_on_grid,
    )


def at_every_row(rows: int) -> Case:
    setup = f'{PACKAGES}; setDTthreads(0); fit <- fread(cmd = "{ROW_FIT}")'
    setup += '; for (i in 1:3) fwrite(fit, "output")'
    return Case(
        f"rows-{rows}",
        f"{count(rows)} rows read, fitted and written",
        lambda: curve(rows),
        Command("nearfit", ROW_FIT),
        [R("fread + fwrite, no fit", 'fread("data.csv"); fwrite(fit, "output")', setup=setup)],
        [
            Command("nearfit, without writing", f"{ROW_FIT} --table summary"),
            R("fwrite alone", 'fwrite(fit, "output")', setup=setup),
        ],
    )


CASES = [
    Case(
        "default-200",
        "200 rows, default options",
        lambda: curve(200),
        Command("nearfit", "nearfit fit data.csv"),
    ),
    on_grid(5 * 10**6),
    at_every_row(5 * 10**6),
]

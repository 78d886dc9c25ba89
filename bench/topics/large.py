"""Data larger than memory.

Gaussian, degree 1, 401 targets and no intervals; or the defaults, which select a bandwidth and
give intervals. The CSV file repeats 1e6 rows, and is in the page cache. Dask has partitions of 1e7
rows (160 MB) and a worker process for each core, and its memory is the whole of the largest
worker. "Held" rows are one partition that each worker generates once and serves again, so that
only nearfit and Dask are timed; "fresh" rows are generated anew in every pass. The in-memory side
fits each partition once, on every core, so its ratio is the share of its rate that Dask reaches.
"""

import functools
import os
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import dask.array
import numpy as np
from distributed import Client, LocalCluster
from numpy.typing import NDArray

import nearfit
import nearfit.dask
from bench.harness import Case, Command, Data, Python, count, local_fit, sample
from bench.harness.sides import Measurement, peak_bytes, write_csv

Rows = NDArray[np.float64]

PARTITION = 10**7
DIGITS = 7
GIVEN: dict[str, Any] = {"kernel": "gaussian", "bandwidth": 0.01, "grid": 401, "intervals": "none"}


def fresh(number: int) -> Rows:
    """Columns x and y, as cheaply as they can be drawn."""
    x, y = rows = np.random.Generator(np.random.SFC64(number)).random((2, PARTITION))
    y += x * x
    return rows.T


@functools.cache
def first_partition() -> Rows:
    return fresh(0)


def held(number: int) -> Rows:
    return first_partition()


@dataclass(frozen=True)
class Cluster:
    """`nearfit.dask.fit`, once, after the workers have started and made a small fit."""

    label: str
    source: Callable[[int], Rows]
    rows: int
    options: dict[str, Any]

    def array(self, rows: int) -> Any:
        partitions = rows // PARTITION
        return dask.array.arange(partitions, chunks=1).map_blocks(
            lambda number: self.source(number[0]),
            new_axis=1,
            chunks=((PARTITION,) * partitions, (2,)),
            meta=np.empty((0, 2)),
        )

    def measure(self, data: Data, folder: Path) -> Measurement:
        cores = len(os.sched_getaffinity(0))
        local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "local_directory": folder}
        cluster = LocalCluster(n_workers=cores, threads_per_worker=1, **local)
        with cluster, Client(cluster) as client:
            nearfit.dask.fit(self.array(2 * cores * PARTITION), 0, 1, **self.options)
            start = time.perf_counter()
            curve = nearfit.dask.fit(self.array(self.rows), 0, 1, **self.options)
            seconds = time.perf_counter() - start
            return seconds, max(client.run(peak_bytes).values()), curve.estimate


@dataclass(frozen=True)
class LongFile:
    """The command, on one CSV file that repeats the case's rows."""

    label: str
    rows: int
    options: str

    def measure(self, data: Data, folder: Path) -> Measurement:
        write_csv(data, folder / "block.csv", DIGITS)
        header, _, block = (folder / "block.csv").read_bytes().partition(b"\n")
        with (folder / "long.csv").open("wb") as file:
            file.writelines([header + b"\n", *[block] * (self.rows // len(data.x))])
        command = Command(self.label, f"nearfit fit long.csv {self.options}", read_estimates)
        return command.measure(Data(), folder)


def read_estimates(path: Path) -> Rows:
    return np.loadtxt(path, delimiter=",", skiprows=1, usecols=1)


def block_of_file() -> Data:
    x, y = fresh(0)[: 10**6].round(DIGITS).T
    return Data(x=x, y=y)


def in_memory(rows: int) -> Python:
    def run(d: Data) -> None:
        for _ in range(rows // PARTITION):
            nearfit.fit(d.x, d.y, **GIVEN)

    return Python("nearfit.fit, in memory", run)


def one_partition() -> Data:
    x, y = fresh(0).T
    return Data(x=x, y=y)


def exact(d: Data) -> tuple[Any, Rows]:
    """Repeating every row equally often leaves the fit as it is."""
    grid = np.linspace(d.x.min(), d.x.max(), GIVEN["grid"])
    chosen = sample(grid, 8)
    return chosen, local_fit(d.x, d.y, grid[chosen], kernel="gaussian", bandwidth=0.01)


CASES = [
    Case(
        "file",
        "1e8 CSV rows (2 GB)",
        block_of_file,
        LongFile("nearfit fit", 10**8, " ".join(f"--{k} {v}" for k, v in GIVEN.items())),
        exact=exact,
    ),
    Case(
        "file-defaults",
        "1e8 CSV rows, default options",
        block_of_file,
        LongFile("nearfit fit --stream", 10**8, "--stream"),
    ),
    *(
        Case(
            f"held-{rows}",
            f"{count(rows)} held rows",
            one_partition,
            Cluster("nearfit.dask.fit", held, rows, GIVEN),
            beside=[in_memory(rows)],
            exact=exact,
        )
        for rows in (10**8, 10**9)
    ),
    Case("fresh", "1e9 fresh rows", Data, Cluster("nearfit.dask.fit", fresh, 10**9, GIVEN)),
    Case(
        "defaults",
        "1e9 fresh rows, default options",
        Data,
        Cluster("nearfit.dask.fit", fresh, 10**9, {}),
    ),
]

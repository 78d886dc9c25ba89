"""The ways to run one side of a case, each in a process of its own."""

import ctypes
import json
import math
import multiprocessing
import os
import re
import shlex
import subprocess
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bench.harness.peers import BUILD

Data = SimpleNamespace  # named columns or matrices of numbers

# Seconds, peak bytes, and the values to hold against the exact fit.
Measurement = tuple[float, int, NDArray[np.float64] | None]

# A side's time is its best batch of calls. Batches hide the clock's cost. A call too slow
# for a warm-up to matter is made once.
BATCH_SECONDS = 0.002
BUDGET_SECONDS = 0.3
LEAST_BATCHES = 3
SLOW_SECONDS = 1.5


class SideError(Exception):
    """The side is missing, or could not do the job."""


class Side(Protocol):
    """nearfit or a rival, through any interface."""

    @property
    def label(self) -> str: ...

    def measure(self, data: Data, folder: Path) -> Measurement:
        """`folder` is scratch space that the sides of a case share."""


@dataclass(frozen=True)
class Python:
    """`run(data)` is timed; `values(its result)` is not."""

    label: str
    run: Callable[[Data], Any]
    values: Callable[[Any], ArrayLike] | None = None

    def measure(self, data: Data, folder: Path) -> Measurement:
        context = multiprocessing.get_context("fork")
        with ProcessPoolExecutor(1, context, _inherited.extend, ((self, data),)) as pool:
            try:
                return pool.submit(_measure_inherited).result()
            except Exception as error:
                raise SideError(f"{type(error).__name__}: {error}") from error


@dataclass(frozen=True)
class R:
    """Code with the columns as variables. `run` is timed; `values` reads its `result`."""

    label: str
    run: str
    values: str = "NULL"
    setup: str = ""

    def measure(self, data: Data, folder: Path) -> Measurement:
        lines = []
        for name, column in vars(data).items():
            array = np.asarray(column, dtype=np.float64)
            path = folder / f"{name}.doubles"
            if not path.exists():
                array.T.tofile(path)
            lines.append(f"{name} <- readBin({json.dumps(str(path))}, 'double', {array.size})")
            if array.ndim == 2:
                lines.append(f"dim({name}) <- c{array.shape}")
        output = folder / "measured"
        settings = f"{BATCH_SECONDS}, {BUDGET_SECONDS}, {LEAST_BATCHES}, {SLOW_SECONDS}"
        lines += [
            self.setup,
            f"source({json.dumps(str(Path(__file__).with_name('side.R')))})",
            f"measure_side(function() {{\n{self.run}\n}}, function(result) {{\n{self.values}\n}},",
            f"{json.dumps(str(output))}, {settings})",
        ]
        script = folder / "side.R"
        script.write_text("\n".join(lines))
        _run(["Rscript", str(script)], folder)
        seconds, peak_bytes = (numbers := np.fromfile(output))[:2]
        return seconds, int(peak_bytes), numbers[2:] if len(numbers) > 2 else None


@dataclass(frozen=True)
class Command:
    """A whole process, timed in a folder that holds the columns as data.csv.

    `values` gets the path of its standard output. `digits` is the file's precision; round the
    data likewise if the case has an exact fit.
    """

    label: str
    run: str | Sequence[str]
    values: Callable[[Path], ArrayLike] | None = None
    digits: int = 17

    def measure(self, data: Data, folder: Path) -> Measurement:
        if vars(data) and not (folder / "data.csv").exists():
            write_csv(data, folder / "data.csv", self.digits)
        words = shlex.split(self.run) if isinstance(self.run, str) else list(self.run)
        # A child's own figure would start from the size of this process.
        first = _seconds(lambda: _run(["time", "-f", "%M", "-o", "peak", *words], folder))
        values = np.asarray(self.values(folder / "output"), float) if self.values else None
        peak_bytes = 1024 * int((folder / "peak").read_text())
        return _best(lambda: _run(words, folder), first), peak_bytes, values


# A forked process inherits its job, since lambdas cannot be pickled.
_inherited: list[Any] = []


def _measure_inherited() -> Measurement:
    side, data = _inherited
    ctypes.CDLL(None).malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    before = peak_bytes()
    start = time.perf_counter()
    result = side.run(data)
    first = time.perf_counter() - start
    grown = peak_bytes() - before
    values = np.array(side.values(result), float) if side.values else None
    del result
    return _best(lambda: side.run(data), first), grown, values


def peak_bytes() -> int:
    """The most memory that this process has had."""
    return 1024 * int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0])


def _seconds(call: Callable[[], object], repeats: int = 1) -> float:
    start = time.perf_counter()
    for _ in range(repeats):
        call()
    return (time.perf_counter() - start) / repeats


def _best(call: Callable[[], object], first: float) -> float:
    best, batches = first, 0
    stop = time.perf_counter() + BUDGET_SECONDS
    while first < SLOW_SECONDS and (batches < LEAST_BATCHES or time.perf_counter() < stop):
        best = min(best, _seconds(call, math.ceil(BATCH_SECONDS / best)))
        batches += 1
    return best


def _run(words: list[str], folder: Path) -> None:
    environment = dict(os.environ)
    for name, ours in [("PATH", BUILD / "release"), ("R_LIBS", BUILD / "r-library")]:
        environment[name] = os.pathsep.join(filter(None, [str(ours), os.environ.get(name)]))
    try:
        with (folder / "output").open("wb") as output:
            done = subprocess.run(
                words, cwd=folder, env=environment, stdout=output, stderr=subprocess.PIPE
            )
    except FileNotFoundError:
        raise SideError(f"{Path(words[0]).name} is not installed") from None
    if done.returncode:
        raise SideError(" ".join(done.stderr.decode(errors="replace").split())[-200:])


def write_csv(data: Data, path: Path, digits: int) -> None:
    """numpy.savetxt would take longer than the benchmark."""
    import polars

    polars.DataFrame(vars(data)).write_csv(path, float_precision=digits)

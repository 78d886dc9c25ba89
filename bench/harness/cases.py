"""A job that nearfit and its rivals each do on the same data."""

import math
import os
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bench.harness.sides import Data, Side, SideError

__all__ = ["Case", "Data", "count", "curve", "sample"]

# Which of a side's values to check (an index, or slice(None) for all), and what they should be.
Exact = Callable[[Data], tuple[Any, ArrayLike]]


@dataclass(frozen=True)
class Case:
    """Ratios are against `ours`. Sides in `beside` are shown, but do not count as rivals.

    The cases of one `sweep` differ only as their `work` says, and share a row of the summary.
    """

    name: str
    work: str
    data: Callable[[], Data]
    ours: Side
    rivals: Sequence[Side] = ()
    beside: Sequence[Side] = ()
    exact: Exact | None = None
    sweep: str = ""

    def measure(self) -> dict[str, Any]:
        """A record of plain data for the report."""
        # A Dask cluster leaves OMP_NUM_THREADS=1 behind, which would slow every later case.
        with mock.patch.dict(os.environ):
            return self._measure_sides()

    def _measure_sides(self) -> dict[str, Any]:
        data = self.data()
        exact = self.exact(data) if self.exact else None
        roles = {"ours": [self.ours], "rival": self.rivals, "beside": self.beside}
        with tempfile.TemporaryDirectory() as folder:
            sides = [
                {"label": side.label, "role": role, **_measure(side, data, Path(folder), exact)}
                for role, members in roles.items()
                for side in members
            ]
        return {"sweep": self.sweep, "work": self.work, "sides": sides}


def _measure(
    side: Side, data: Data, folder: Path, exact: tuple[Any, ArrayLike] | None
) -> dict[str, Any]:
    try:
        seconds, peak_bytes, values = side.measure(data, folder)
    except SideError as error:
        return {"failure": str(error)}
    record = {"seconds": float(f"{seconds:.4g}"), "bytes": peak_bytes}
    if exact and values is not None:
        chosen, expected = exact
        errors = np.abs(values.ravel(order="F")[chosen] - np.ravel(expected, order="F"))
        record["error"] = float(f"{errors.max():.2g}")
    return record


def curve(rows: int, *, even: bool = False, seed: int = 1) -> Data:
    """Two waves of height 1 on [0, 1], with noise of 0.3. Unless even, x is in random order."""
    random = np.random.default_rng(seed)
    x = np.linspace(0, 1, rows) if even else random.random(rows)
    return Data(x=x, y=np.sin(4 * np.pi * x) + 0.3 * random.standard_normal(rows))


def sample(targets: NDArray[Any], size: int = 25) -> NDArray[np.intp]:
    """The indices of both end targets and of others between, off any rival's own grid."""
    order = np.argsort(targets)
    inner = np.random.default_rng(0).integers(len(order), size=size - 2)
    return order[np.r_[0, inner, -1]]


def count(rows: int) -> str:
    """1,000 or 1e6."""
    power = round(math.log10(rows))
    return f"1e{power}" if power > 4 and rows == 10**power else f"{rows:,}"

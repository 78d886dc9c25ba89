"""A fit of rows that are never all in memory."""

import copy
import threading
from contextlib import ExitStack
from typing import Any, Literal, Self

from nearfit import _core
from nearfit._axis import axis_for
from nearfit._call import Request
from nearfit._columns import as_array, as_numbers, unrounded
from nearfit._core import DataError, OptionError
from nearfit._fit import Curve
from nearfit._frames import COLUMNS
from nearfit._known_labels import KnownLabels
from nearfit._times import read_date
from nearfit._types import Bias, Column, Duration, Kernel, Targets, Variance, Window, Words

RUNNING_OPTIONS = ("threads", "instructions")


class Accumulator:
    """The fit of one response on one predictor, from rows that come in pieces.

    In each pass, `add` every row once, in any order and to any number of copies. `merge` the
    copies, call `end_pass`, and go on while it returns True. Then `finish`.

    An accumulator can be copied, and pickled for transport to the same version of nearfit.
    A copy holds the rows added so far, so make copies as a pass begins.

    Parameters
    ----------
    origin : date, duration or int
        Any value near x. Needed if x holds dates, durations or whole numbers beyond 2^53.

    The rest are those of `nearfit.fit`. One that needs all the rows is refused by name.
    """

    def __init__(
        self,
        *,
        origin: Any = None,
        at: Targets | None = None,
        grid: int | None = None,
        degree: int | Literal["auto"] | None = None,
        deriv: int | None = None,
        per: Duration | None = None,
        kernel: Kernel | None = None,
        bandwidth: Window | None = None,
        intervals: Words | None = None,
        level: float | None = None,
        variance: Variance | None = None,
        bias: Bias | None = None,
        extras: Words | None = None,
        threads: int | None = None,
        instructions: str | None = None,
        **refused: Any,
    ) -> None:
        options = {k: v for k, v in locals().items() if k not in ("self", "origin", "refused")}
        for name in sorted(COLUMNS & refused.keys()):
            if refused.pop(name) is not None:
                raise OptionError(f"{name} cannot be used as an option when rows come in pieces")
        # The origin stands for x, whose units the options are read in.
        if isinstance(origin, str):
            origin = read_date(origin, "origin")
        x = origin if hasattr(origin, "__len__") else [0.0 if origin is None else origin]
        self._request = Request({"x": x, **options, **refused})
        self._request.columns.clear()
        self._labels = KnownLabels()
        self._handle = _core.accumulator_open(self._request.options)
        self._lock = threading.Lock()

    def add(
        self, x: Column, y: Column, weights: Column | None = None, by: Column | None = None
    ) -> Self:
        """Adds a piece of the rows. An error counts its row within the piece.

        `by` holds labels of any type, or is a data frame of several. Give it with every piece, and
        the result has the groups of `nearfit.fit`, in the order in which they were added or merged.
        """
        columns = {"x": self._positions(x), "y": as_numbers(y, "y")}
        if weights is not None:
            columns["weights"] = as_numbers(weights, "weights")
        with self._lock:
            if by is not None:
                columns["by"] = self._labels.codes_of(by)
            _core.accumulator_add(self._handle, columns, self._naming())
        return self

    def merge(self, other: "Accumulator") -> Self:
        """Adds the rows that a copy has had in this pass, and leaves that copy as it is."""
        if self._request.axis != other._request.axis:
            raise OptionError("accumulators merge only if they have the same origin and per")
        with ExitStack() as held:
            for lock in sorted({self._lock, other._lock}, key=id):
                held.enter_context(lock)
            _core.accumulator_merge(self._handle, other._handle, self._labels.adopt(other._labels))
        return self

    def end_pass(self) -> bool:
        """True if all the rows are needed once more."""
        with self._lock:
            return _core.accumulator_end_pass(self._handle, self._naming())

    def finish(self) -> Curve:
        """The result. A hard window that has not had its own pass is flagged unconverged."""
        return self._finish(warn_from=3)

    def copy(self) -> Self:
        """An independent accumulator in the same state."""
        return copy.copy(self)

    def __getstate__(self) -> tuple[Request, KnownLabels, bytes]:
        with self._lock:
            return self._request, self._labels.copy(), _core.accumulator_save(self._handle)

    def __setstate__(self, state: tuple[Request, KnownLabels, bytes]) -> None:
        self._request, self._labels, saved = state
        running = {name: self._request.options.get(name) for name in RUNNING_OPTIONS}
        self._handle = _core.accumulator_open(running, saved)
        self._lock = threading.Lock()

    def _finish(self, warn_from: int | None) -> Curve:
        with self._lock:
            answer = _core.accumulator_finish(self._handle, self._naming())
            request = copy.copy(self._request)
            if "groups" in answer[0]:
                request.groups = self._labels.groups()
                request.names = request.names | self._labels.names
        request.present(answer, warn_from)
        return Curve(answer, request)

    def _naming(self) -> dict[str, Any]:
        return {"name_group": self._labels.name}

    def _positions(self, x: Column) -> Any:
        if self._request.axis:
            return self._request.axis.positions(x, "x")
        array = unrounded(x, as_array(x, "x"))
        if axis_for(array):
            raise DataError(f"x holds {array.dtype} that a double cannot, so it needs an origin")
        return as_numbers(array, "x")

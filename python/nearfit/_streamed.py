"""A fit of a Parquet file or a lazy frame, in passes over its batches."""

import contextlib
import warnings
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, SupportsIndex

from nearfit._accumulator import Accumulator
from nearfit._call import NearfitWarning, Request
from nearfit._columns import as_numbers
from nearfit._core import DataError, OptionError
from nearfit._fit import TARGETS, WINDOWS, Curve, Fit
from nearfit._frames import is_frame, labels_of, names_in
from nearfit._sources import Source, needed
from nearfit._types import Column, Floats, Targets

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_ROWS_HELD = 1_000_000
STREAMED_COLUMNS = ("x", "y", "weights", "by")
FROM_BINS = (
    "the rows were streamed, so a selected bandwidth and the intervals come from bins of them, "
    "and can differ from those in memory: stream=True accepts that, and stream=False reads "
    "the columns whole"
)


def fit_source(source: Source, arguments: dict[str, Any], stream: bool | None) -> Fit:
    """Unless `stream` says which, only many rows are streamed, and only if the options allow."""
    arguments = {name: value for name, value in arguments.items() if value is not None}
    del arguments["data"]
    names = needed(source, arguments)
    if stream:
        return StreamedFit(source, arguments, accepted=True, warn_from=3)
    if stream is None and names:
        head = source.head(names, MOST_ROWS_HELD + 1)
        if len(head) <= MOST_ROWS_HELD:
            return Fit(Request(arguments | {"data": head}), warn_from=3)
        no_rows = head[:0]
        del head
        try:
            _start(source, arguments)
        except OptionError:
            # A mistake in the options is better found before all the rows are read.
            with contextlib.suppress(DataError):
                Fit(Request(arguments | {"data": no_rows}), warn_from=None)
        else:
            return StreamedFit(source, arguments, accepted=False, warn_from=3)
    return Fit(Request(arguments | {"data": source.read(names)}), warn_from=3)


class StreamedFit(Fit):
    """It keeps no rows, so a prediction reads them again, and it pickles as a `Curve`."""

    def __init__(
        self, source: Source, arguments: dict[str, Any], accepted: bool, warn_from: int
    ) -> None:
        curve = _run_passes(source, arguments)
        selected = "method" in curve.facts or "method" in curve.tables.get("groups", {})
        if not accepted and (selected or "se" in curve.tables["fit"]):
            curve.notices = [*curve.notices, FROM_BINS]
            curve.notice_codes = [*curve.notice_codes, "streamed"]
        self.__dict__.update(vars(curve))
        self._curve, self._source, self._arguments = curve, source, arguments
        if self.notices:
            warnings.warn("; ".join(self.notices), NearfitWarning, stacklevel=warn_from + 1)

    def __call__(self, at: Targets, by: Column | None = None) -> Floats:
        """The estimates alone at new targets."""
        return self._again(at, by, {}).estimate

    def predict(self, at: Targets, by: Column | None = None, **changes: Any) -> Fit:
        """The same fit at new targets, which every group has, with any options changed."""
        return self._again(at, by, changes)

    def plot(self, ax: "Axes | None" = None, *, points: bool = True, **style: Any) -> "Axes":
        """Draws the curve with its intervals and flags. There are no rows to draw."""
        return self._curve.plot(ax, **style)

    def __reduce_ex__(self, protocol: SupportsIndex) -> Any:
        return object.__new__, (Curve,), vars(self._curve)

    def _again(self, at: Any, by: Any, changes: Mapping[str, Any]) -> Fit:
        labels = labels_of(at) if is_frame(at) or isinstance(at, dict) else ()
        if by is not None or any(name in labels for name in self._names.get("by", ())):
            raise OptionError(
                "targets cannot have their own groups when the rows are streamed: "
                "give the targets alone, or fit with stream=False"
            )
        dropped = TARGETS | WINDOWS if WINDOWS & changes.keys() else TARGETS
        kept = {name: value for name, value in self._arguments.items() if name not in dropped}
        arguments = {k: v for k, v in {**kept, "at": at, **changes}.items() if v is not None}
        again = StreamedFit(self._source, arguments, accepted=True, warn_from=3)
        if again.rows + again.dropped != self.rows + self.dropped:
            raise DataError("the number of rows has changed since the fit; fit again")
        return again


def _start(source: Source, arguments: dict[str, Any]) -> tuple[Accumulator, dict[str, list[str]]]:
    """And the names of its columns. Raises OptionError for what cannot be streamed."""
    columns = {
        role: names_in(arguments[role], role, source.labels)
        for role in STREAMED_COLUMNS
        if role in arguments
    }
    for role, names in columns.items():
        if not names or (len(names) > 1 and role != "by"):
            raise OptionError(f"{role} must be the name of one column when the rows are streamed")
    options = {name: value for name, value in arguments.items() if name not in columns}
    accumulator = Accumulator(origin=source.first_present(columns["x"][0]), **options)
    accumulator._request.names = {role: names for role, names in columns.items() if role != "by"}
    return accumulator, columns


def _run_passes(source: Source, arguments: dict[str, Any]) -> Curve:
    accumulator, columns = _start(source, arguments)
    names = needed(source, arguments)
    again = True
    while again:
        first_row = 1
        for batch in source.batches(names):
            try:
                _add(accumulator, batch, columns)
            except DataError as error:
                raise DataError(f"in the batch that starts at row {first_row}: {error}") from None
            first_row += len(batch)
        again = accumulator.end_pass()
    return accumulator._finish(warn_from=None)


def _add(accumulator: Accumulator, batch: Any, columns: dict[str, list[str]]) -> None:
    piece = {role: batch[names[0]] for role, names in columns.items()}
    if "by" in columns:
        piece["by"] = batch.select(columns["by"])
    if not accumulator._request.axis:  # a later batch may hold whole numbers beyond 2^53
        piece["x"] = as_numbers(piece["x"], "x")
    accumulator.add(**piece)

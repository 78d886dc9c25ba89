"""What every computation returns."""

import enum
import textwrap
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from nearfit._axis import TimeAxis
from nearfit._call import Answer, Request, Table
from nearfit._index import RowIndex

if TYPE_CHECKING:
    import pandas

ROWS_SHOWN = 10
COLUMNS_SHOWN = 14
SIDE_TABLES = frozenset({"coefficients", "bins", "curve"})
TABLES_OF_TARGETS = frozenset({"fit", "targets", "target", "error", "density"})


class Status(enum.IntFlag):
    """The bits of a target's `status`. docs/definitions.md says when each is set."""

    OK = 0
    EMPTY = 1
    REDUCED = 2
    UNSTABLE = 4
    EXTRAPOLATED = 8
    WIDENED = 16
    UNCONVERGED = 32
    DISTANT = 64

    @property
    def label(self) -> str:
        """As the command prints it: `ok`, or names joined by `+`."""
        return "+".join(str(flag.name) for flag in self).lower() or "ok"


class Result:
    """Named tables of NumPy arrays, facts and notices.

    Each column and fact is also an attribute. Where they share a name, the column is.
    With `by`, a fact that differs between groups is an array, from the table "groups".
    """

    tables: dict[str, Table]
    facts: dict[str, Any]
    notices: list[str]
    notice_codes: Sequence[str] = ()  # what each notice is about, as "flagged" or "correlated"
    _row_index: RowIndex | None = None
    _target_index: RowIndex | None = None

    def __init__(self, answer: Answer, request: Request | None = None) -> None:
        self.tables, self.facts, self.notices, (self.notice_codes, of_rows, _) = answer
        self._names = request.names if request else {}
        self._axis = request.axis if request else None
        self._quantiles = request.options.get("quantile") if request else None
        if request and (request.row_index or request.at_index):
            first = next(iter(self.tables))
            once = not request.groups or "at_by" in request.options
            at_index = request.at_index if once else None
            self._target_index = request.row_index if first in of_rows else at_index
            self._row_index = request.row_index if "rows" in of_rows else None

    def __getattr__(self, name: str) -> Any:
        if not name.startswith("_") and "tables" in self.__dict__:
            if name == "coefficients" and name in self.tables:
                return self._only(name)
            for title, table in self._own_tables().items():
                if name in table and (title != "groups" or name not in self.facts):
                    return table[name]
            if name in self.facts:
                return _typed(name, self.facts[name])
            raise AttributeError(
                f"{name!r} is not among what this call computed: {', '.join(self._items())}",
                name=name,
                obj=self,
            )
        raise AttributeError(name)

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self._items()]

    def _own_tables(self) -> dict[str, Table]:
        """Those whose columns are attributes. The rest would be mistaken for the curve's."""
        first = next(iter(self.tables), None)
        return {k: v for k, v in self.tables.items() if k == first or k not in SIDE_TABLES}

    def _items(self) -> dict[str, None]:
        parts = *self._own_tables().values(), self.facts, self.tables.keys() & {"coefficients"}
        return dict.fromkeys(name for part in parts for name in part)

    def _only(self, table: str) -> "Result":
        part = Result(({table: self.tables[table]}, {}, [], ([], [], {})))
        part._names = self._names
        return part

    def to_pandas(self, table: str | None = None) -> "pandas.DataFrame":
        """A table, by default the first. A matrix becomes several columns, and `status` text.

        A table with a row for each row of pandas data, or of pandas targets, has their index.
        """
        import pandas

        table = table or next(iter(self.tables))
        index = self._target_index if table in TABLES_OF_TARGETS else None
        index = self._row_index if table == "rows" else index
        frame = pandas.DataFrame(self._flat(self.tables[table], None), index and index.to_pandas())
        if isinstance(self._axis, TimeAxis) and self._axis.zone and "x" in frame:
            frame["x"] = frame["x"].dt.tz_localize("UTC").dt.tz_convert(self._axis.zone)
        return frame

    def __repr__(self) -> str:
        facts = ", ".join(f"{name}={as_text(value)}" for name, value in self.facts.items())
        heading = textwrap.fill(f"{type(self).__name__}({facts})", 100, subsequent_indent="    ")
        lines = [heading, *self._table_lines()]
        return "\n".join([*lines, *(f"Note: {notice}" for notice in self.notices)])

    def _main(self) -> Table:
        return next(iter(self.tables.values()), {})

    def _part_names(self, column: str, width: int) -> list[str]:
        """What tells the columns of a matrix apart."""
        by_predictor = self._main()["x"].shape[1:] == (width,) if "x" in self._main() else False
        names = self._names.get("x" if by_predictor else "y", [])
        if self._quantiles is not None and not by_predictor:
            names = [f"{quantile:g}" for quantile in np.ravel(self._quantiles)]
        return names if len(names) == width else [str(i) for i in range(width)]

    def _flat(self, table: Table, rows: NDArray[Any] | None) -> Table:
        flat: Table = {}
        for name, values in table.items():
            if rows is not None:
                values = values[rows]
            if name == "status":
                values = _STATUS_LABELS[values]
            if name == "group":
                labels = values.reshape(len(values), -1).T
                names = self._names.get("by", [name])
                flat.update(
                    zip(
                        [f"{n}_group" if n in table and n != name else n for n in names],
                        labels,
                        strict=True,
                    )
                )
            elif values.ndim == 1:
                flat[name] = values
            else:
                parts = self._part_names(name, values.shape[1])
                flat.update({f"{name}_{part}": values[:, i] for i, part in enumerate(parts)})
        return flat

    def _table_lines(self) -> list[str]:
        lines = self._lines_of(self._main())
        if "coefficients" in self.tables and self._main() is not self.tables["coefficients"]:
            lines += ["", *self._lines_of(self.tables["coefficients"])]
        return lines

    def _lines_of(self, table: Table, most_columns: int = COLUMNS_SHOWN) -> list[str]:
        count = len(next(iter(table.values()), ()))
        if not count:
            return []
        half = ROWS_SHOWN // 2
        cut = count > ROWS_SHOWN
        rows = np.r_[:half, count - half : count] if cut else np.arange(count)
        flat = self._flat(table, rows)
        columns = [[name, *map(as_text, flat[name])] for name in list(flat)[:most_columns]]
        widths = [max(map(len, column)) for column in columns]
        lines = ["  ".join(map(str.rjust, row, widths)) for row in zip(*columns, strict=True)]
        if cut:
            lines.insert(1 + half, f"... {count - ROWS_SHOWN} more rows")
        if len(flat) > most_columns:
            lines.append(f"... {len(flat) - most_columns} more columns")
        return lines


_STATUS_LABELS = np.array([Status(bits).label for bits in range(2 ** len(Status))], dtype=object)

_COUNTS = frozenset(
    {
        "rows",
        "groups",
        "absorbed",
        "dropped",
        "flagged",
        "degree",
        "deriv",
        "neighbors",
        "robust",
        "resolving_grid",
    }
)


def _typed(name: str, value: Any) -> Any:
    """The core's facts are all doubles or text."""
    if name == "at_bound":
        return bool(value)
    is_whole = isinstance(value, float) and value.is_integer()
    return int(value) if name in _COUNTS and is_whole else value


def as_text(value: Any) -> str:
    """A number, a date or a duration, briefly."""
    if isinstance(value, float):
        return f"{value:.0f}" if value.is_integer() and abs(value) < 1e15 else f"{value:.6g}"
    if isinstance(value, np.datetime64):
        return str(np.datetime_as_string(value, unit="auto"))
    if isinstance(value, np.timedelta64) and not np.isnat(value):
        for unit in ("D", "h", "m", "s", "ms", "us", "ns"):
            if abs(count := value / np.timedelta64(1, unit)) >= 1:
                return f"{count:.6g}{'min' if unit == 'm' else unit.lower()}"
    return str(value)

"""What every computation returns."""

import enum
import math
from collections.abc import Container, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from nearfit._axis import TimeAxis
from nearfit._call import Answer, Request, Table
from nearfit._containers import polars_frame
from nearfit._display import COLUMNS_SHOWN, ROWS_SHOWN, Excerpt, as_html, as_text, plain_text
from nearfit._index import RowIndex
from nearfit._times import zone_name

if TYPE_CHECKING:
    import pandas
    import polars
    import xarray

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
    _tables_of_rows: Sequence[str] = ("rows",)  # those with a row for each input row

    def __init__(self, answer: Answer, request: Request | None = None) -> None:
        self.tables, self.facts, self.notices, (self.notice_codes, of_rows, _) = answer
        self._tables_of_rows = of_rows
        self._names = request.names if request else {}
        self._axis = request.axis if request else None
        self._quantiles: Any = request.options.get("quantile") if request else None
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
        if (zone := self._zone()) and "x" in frame:
            frame["x"] = frame["x"].dt.tz_localize("UTC").dt.tz_convert(zone)
        return frame

    def to_polars(self, table: str | None = None) -> "polars.DataFrame":
        """A table with the columns of `to_pandas`, and nulls for missing values."""
        import polars

        frame = polars_frame(self._flat(self.tables[table or next(iter(self.tables))], None))
        if (zone := self._zone()) and "x" in frame:
            x = frame["x"].cast(polars.Datetime) if frame["x"].dtype == polars.Date else frame["x"]
            in_utc = x.dt.replace_time_zone("UTC")
            frame = frame.with_columns(in_utc.dt.convert_time_zone(zone_name(zone)))
        return frame

    def to_xarray(self, table: str | None = None) -> "xarray.Dataset":
        """A table, with dimensions for the groups, the predictors, and the responses or quantiles.

        A surface's grid has its shape. The facts and notices are the attributes.
        """
        from nearfit._dataset import dataset_of

        return dataset_of(self, table or next(iter(self.tables)))

    def __repr__(self) -> str:
        return plain_text(type(self).__name__, self.facts, self._excerpts(), self.notices)

    def _repr_html_(self) -> str:
        return as_html(type(self).__name__, self.facts, self._excerpts(), self.notices)

    def _zone(self) -> Any:
        return self._axis.zone if isinstance(self._axis, TimeAxis) else None

    def _main(self) -> Table:
        return next(iter(self.tables.values()), {})

    def _predictors(self, count: int) -> list[str]:
        unnamed = ["x"] if count == 1 else [f"x_{i}" for i in range(count)]
        return names if len(names := self._names.get("x", [])) == count else unnamed

    def _parts(self, column: str, width: int) -> dict[str, list[Any]]:
        """What varies across the columns of a matrix, slowest first, and its values."""
        main = self._main()
        axes = main["x"].shape[1] if "x" in main and main["x"].ndim == 2 else 1
        curves = main["status"].shape[1] if "status" in main and main["status"].ndim == 2 else 1
        inner: dict[str, list[Any]] = {}
        if axes > 1 and (column == "x" or width == curves * axes):
            inner = {"predictor": self._named("x", axes)}
        elif np.size(self._quantiles) > 1:
            inner = {"quantile": np.ravel(self._quantiles).tolist()}
        responses = width // math.prod(map(len, inner.values()))
        if responses == 1 and inner:
            return inner
        return {"response": self._named("y", responses), **inner}

    def _named(self, role: str, count: int) -> list[Any]:
        return names if len(names := self._names.get(role, [])) == count else list(range(count))

    def _part_names(self, column: str, width: int) -> list[str]:
        """What tells the columns of a matrix apart. Where two things vary, they are numbered."""
        first, *more = self._parts(column, width).values()
        return list(map(as_text, range(width) if more else first))

    def _flat(self, table: Table, rows: NDArray[Any] | None, taken: Container[Any] = ()) -> Table:
        flat: Table = {}
        for name, values in table.items():
            if rows is not None:
                values = values[rows]
            if name == "status":
                values = _STATUS_LABELS[values]
            if name == "group":
                labels = values.reshape(len(values), -1).T
                names = self._names.get("by", [name])
                clashing = {n for n in names if (n in table or n in taken) and n != name}
                names = [f"{n}_group" if n in clashing else n for n in names]
                flat.update(zip(names, labels, strict=True))
            elif values.ndim == 1:
                flat[name] = values
            else:
                parts = self._part_names(name, values.shape[1])
                flat.update({f"{name}_{part}": values[:, i] for i, part in enumerate(parts)})
        return flat

    def _excerpts(self) -> list[Excerpt]:
        tables = [self._main()]
        if "coefficients" in self.tables and self._main() is not self.tables["coefficients"]:
            tables.append(self.tables["coefficients"])
        return [self._excerpt(table) for table in tables if len(next(iter(table.values()), ()))]

    def _excerpt(self, table: Table, title: str = "", most_columns: int = COLUMNS_SHOWN) -> Excerpt:
        count, half = len(next(iter(table.values()))), ROWS_SHOWN // 2
        rows = np.r_[:half, count - half : count] if count > ROWS_SHOWN else np.arange(count)
        flat = self._flat(table, rows)
        columns = [[name, *map(as_text, flat[name])] for name in list(flat)[:most_columns]]
        shown = list(zip(*columns, strict=True))
        return Excerpt(title, shown, count - len(rows), len(flat) - len(columns))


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

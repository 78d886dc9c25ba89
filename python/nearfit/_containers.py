"""Results in the containers of users' own libraries."""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from nearfit._frames import is_frame, labels_of

if TYPE_CHECKING:
    from nearfit._result import Result

LIBRARIES = frozenset({"pandas", "polars", "pyarrow", "xarray"})


def library_of(value: Any) -> str | None:
    """Which of these its class or a base class comes from, without importing any."""
    homes = (kind.__module__.partition(".")[0] for kind in type(value).__mro__)
    return next((home for home in homes if home in LIBRARIES), None)


def like(model: Any, fit: "Result", of_y: bool) -> Any:
    """The estimates in the kind of container of `model`, and if that held y, with its names."""
    values, library = fit.estimate, library_of(model)
    if of_y and values.ndim == 1 and (is_frame(model) or np.ndim(model) == 2):
        values = values[:, None]
    if library in (None, "xarray"):
        return values
    labels: Any
    if values.ndim == 1:
        labels = [getattr(model, "name", None) if of_y else None]
    elif of_y and is_frame(model) and len(labels_of(model)) == values.shape[1]:
        labels = labels_of(model)
    else:
        labels = fit._part_names("estimate", values.shape[1])
    if library == "pandas":
        return _in_pandas(values, labels, model)
    return _in_polars(values, labels) if library == "polars" else _in_arrow(values, labels)


def _in_pandas(values: NDArray[Any], labels: Any, model: Any) -> Any:
    import pandas

    index = getattr(model, "index", model)  # an index is its own
    if values.ndim == 1:
        return pandas.Series(values, index, name=labels[0])
    return pandas.DataFrame(values, index, labels)


def _in_polars(values: NDArray[Any], labels: list[Any]) -> Any:
    if values.ndim == 1:
        return polars_series(labels[0] or "", values)
    return polars_frame(dict(zip(labels, values.T, strict=True)))


def _in_arrow(values: NDArray[Any], labels: list[Any]) -> Any:
    import pyarrow

    columns = [pyarrow.array(column, from_pandas=True) for column in np.atleast_2d(values.T)]
    return columns[0] if values.ndim == 1 else pyarrow.table(columns, labels)


def polars_frame(columns: dict[str, NDArray[Any]]) -> Any:
    """NaN and NaT become nulls."""
    import polars

    return polars.DataFrame([polars_series(name, values) for name, values in columns.items()])


def polars_series(name: str, values: NDArray[Any]) -> Any:
    """Labels of mixed types, and dates of other calendars, stay Python's objects."""
    import polars

    if values.dtype.kind == "O":
        kinds = {type(value) for value in values if value is not None}
        if len(kinds) != 1 or not issubclass(kinds.pop(), np.datetime64 | np.timedelta64):
            items = [value.item() if isinstance(value, np.generic) else value for value in values]
            mixed = len({type(item) for item in items} - {type(None)}) > 1
            return polars.Series(name, items, polars.Object if mixed else None)
        values = np.array(values.tolist(), next(v for v in values if v is not None).dtype)
    if values.dtype.kind in "Mm" and values.dtype != "M8[D]":  # it has no coarser units
        values = values.astype(np.promote_types(values.dtype, f"{values.dtype.kind}8[ms]"))
    return polars.Series(name, values, nan_to_null=True)

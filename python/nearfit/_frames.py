"""The names, columns and nulls of data frames, from whichever library."""

import functools
from collections import Counter
from collections.abc import Callable, Hashable
from typing import Any

import numpy as np

from nearfit import _core
from nearfit._core import DataError

COLUMNS = frozenset(_core.columns)
LABELS = frozenset({"by", "cluster", "absorb"})

# How the names of Dask's tasks begin where it shuffles a data frame.
SHUFFLES = ("diskshuffle", "simpleshuffle", "taskshuffle", "p2pshuffle", "hashjoinp2p")

# Remembered for each type, because pandas and polars are slow to deny an attribute.
offers: Callable[[type, str], bool] = functools.lru_cache(maxsize=1024)(hasattr)


def is_name(value: Any) -> bool:
    """Whether an argument that comes with `data=` names a column rather than holds one."""
    return isinstance(value, str | int | np.integer)


def are_words(values: Any) -> bool:
    """Whether a collection holds text, and nothing else."""
    return bool(values) and all(isinstance(value, str) for value in values)


def names_in(value: Any, role: str, data: Any) -> list[Any]:
    """The columns of `data` that an argument names: none if it holds the values themselves."""
    if is_name(value):
        return [value]
    if not isinstance(value, list | tuple) or not are_words(value):
        return []
    # Several words may also be the labels themselves.
    if role in LABELS and len(value) > 1:
        distinct = len(set(value)) == len(value)
        return list(value) if distinct and value[0] in labels_of(data) else []
    return list(value)


def columns_named(arguments: dict[str, Any], data: Any) -> list[Any]:
    """Those of `data` that a call's arguments name, each once."""
    each = (names_in(value, role, data) for role, value in arguments.items() if role in COLUMNS)
    return list(dict.fromkeys(name for names in each for name in names))


def is_frame(value: Any) -> bool:
    """Whether it has named columns."""
    return offers(type(value), "columns")


def is_arrow(column: Any) -> bool:
    """Whether it is an Arrow array, chunked or not."""
    return offers(type(column), "to_pylist") and not is_frame(column)


def labels_of(data: Any) -> Any:
    """The column labels of a data frame, a mapping or a structured array."""
    if isinstance(data, np.ndarray):
        return data.dtype.names or ()
    if offers(type(data), "column_names"):
        return data.column_names
    return data.columns if is_frame(data) else data


def look_up(data: Any, name: Hashable) -> Any:
    """The one column of that name."""
    labels = labels_of(data)
    if name not in labels:
        raise DataError(f"there is no column {name!r}; the data have {list(labels)}")
    if isinstance(labels, list) and labels.count(name) > 1:
        raise _repeated(name)
    column = data[name]
    if is_frame(column):
        distinct_names(column)
    return column


def distinct_names(frame: Any) -> list[str]:
    """Its columns' labels as text. Two that are the same could not be told apart."""
    names = [str(label) for label in labels_of(frame)]
    if len(set(names)) < len(names):
        raise _repeated(Counter(names).most_common(1)[0][0])
    return names


def columns_of(frame: Any) -> dict[str, Any]:
    """Each column by its name."""
    labels = zip(distinct_names(frame), labels_of(frame), strict=True)
    return {name: frame[label] for name, label in labels}


def column_names(value: Any) -> list[str]:
    """What a series or a data frame calls itself, if anything."""
    if is_frame(value):
        return distinct_names(value)
    name = getattr(value, "name", None)
    return [name] if isinstance(name, str) and name else []


def shuffles_behind(collection: Any) -> frozenset[str]:
    """The steps of a Dask collection after which its rows are in no promised order."""
    names = {key[0] if isinstance(key, tuple) else key for key in collection.__dask_graph__()}
    return frozenset(name for name in map(str, names) if name.startswith(SHUFFLES))


def refuse_lazy(value: Any, name: str) -> None:
    """Columns that are computed one by one need not list their rows in the same order."""
    kind = type(value)
    if offers(kind, "divisions") or (offers(kind, "npartitions") and shuffles_behind(value)):
        raise DataError(
            f"{name} is from a Dask data frame: call nearfit.dask.fit(frame, 'x', 'y'), "
            "or compute() the frame first"
        )
    if offers(kind, "collect"):
        raise DataError(f"{name} is a lazy frame: collect() it first")


def decoded(column: Any) -> Any:
    """An Arrow column in the plain layout, the only one whose nulls NumPy is told of.

    Any other column is returned as it is.
    """
    if hasattr(getattr(column, "dtype", None), "pyarrow_dtype"):
        column = getattr(column, "array", column).__arrow_array__()
    if not is_arrow(column):
        return column
    import pyarrow.compute

    if pyarrow.types.is_run_end_encoded(column.type):
        column = pyarrow.compute.run_end_decode(column)
    if pyarrow.types.is_dictionary(column.type):
        column = column.cast(column.type.value_type)
    return column


def time_zone(column: Any) -> Any:
    """That of a pandas, polars or Arrow column, or None."""
    dtype = column.type if is_arrow(column) else getattr(column, "dtype", None)
    dtype = getattr(dtype, "pyarrow_dtype", dtype)
    return getattr(dtype, "tz", None) or getattr(dtype, "time_zone", None)


def _repeated(name: Hashable) -> DataError:
    return DataError(f"several columns are named {name!r}: rename them, or drop all but one")

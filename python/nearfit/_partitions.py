"""Pairs up the rows of Dask columns.

After a shuffle, as in a merge, Dask promises no order of the rows, and two computations of one
frame may differ in it. So columns of one frame are computed together, as a frame.
"""

from typing import Any

import dask
import dask.array
import numpy as np

from nearfit._core import DataError
from nearfit._frames import is_frame, is_name, look_up, shuffles_behind

Source = tuple[Any, dict[str, Any]]  # something delayed, and the keys of its columns


def partitions_of(data: Any, given: dict[str, Any]) -> tuple[list[Source], Any]:
    """Where each piece of the rows comes from, and the type of x."""
    columns = {role: _column(data, role, column) for role, column in given.items()}
    if dask.is_dask_collection(data) and all(map(is_name, given.values())):
        if is_frame(data):
            blocks = data[list(dict.fromkeys(given.values()))].to_delayed()
        else:  # whole blocks, because Dask copies a column that it slices out
            blocks = data.rechunk({1: -1}).to_delayed().flat
        sources = [(block, given) for block in blocks]
    elif _are_of_one_frame(list(columns.values())):
        others = {role: column for role, column in columns.items() if role != "x"}
        frame = columns["x"].to_frame(name="x").assign(**others)
        sources = [(block, {role: role for role in columns}) for block in frame.to_delayed()]
    else:
        sources = _by_position(columns)
    return sources, columns["x"].dtype


def _is_array(column: Any) -> bool:
    return isinstance(column, dask.array.Array)


def _column(data: Any, role: str, column: Any) -> Any:
    if _is_array(data) and data.ndim == 2 and is_name(column):
        column = data[:, look_up({place: place for place in range(data.shape[1])}, column)]
    elif data is not None and not _is_array(data) and is_name(column):
        column = look_up(data, column)
    if not dask.is_dask_collection(column) or column.ndim != 1:
        raise DataError(f"{role} must be one column of Dask data; nearfit.fit takes other data")
    return column


def _are_of_one_frame(columns: list[Any]) -> bool:
    """By the test with which `assign` decides that it need not join on the index."""
    if any(map(_is_array, columns)):
        return False
    from dask.dataframe.dask_expr._expr import are_co_aligned

    return bool(are_co_aligned(*(column.expr for column in columns)))


def _by_position(columns: dict[str, Any]) -> list[Source]:
    _check_order(list(columns.values()))
    x = columns["x"]
    if all(map(_is_array, columns.values())):
        for role, column in columns.items():
            if not np.isnan(x.size + column.size):
                if column.size != x.size:
                    raise DataError(f"{role} has {column.size} rows, but x has {x.size}")
                columns[role] = column.rechunk(x.chunks)
        # Together, so that a y computed from x shares its tasks.
        pieces = [c.to_delayed(optimize_graph=False) for c in dask.optimize(*columns.values())]
    else:
        pieces = [column.to_delayed() for column in columns.values()]
    if len(set(map(len, pieces))) > 1:
        raise DataError("the columns must have the same partitions")
    places = {role: place for place, role in enumerate(columns)}
    return [(each, places) for each in zip(*pieces, strict=True)]


def _check_order(columns: list[Any]) -> None:
    """Arrays may share their shuffles, but each series would run its own."""
    advice = "put them in one frame, with assign or merge, and call fit(frame, 'x', 'y')"
    series = [column for column in columns if not _is_array(column)]
    shuffles = {shuffles_behind(column) for column in columns}
    if len(shuffles) > 1 or (series and any(shuffles)):
        raise DataError(
            f"Dask shuffles these columns apart, so their rows do not pair up: {advice}"
        )
    if len(series) == len(columns) and not (
        series[0].known_divisions and len({column.divisions for column in series}) == 1
    ):
        raise DataError(
            f"series of different frames must have the same partitions, with known divisions; "
            f"or {advice}"
        )

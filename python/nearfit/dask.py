"""Fits of Dask data frames and arrays, by a tree reduction of accumulators.

Tasks pass accumulators on as bytes. They never change their inputs, so the scheduler may run
any of them again after losing a worker.
"""

import contextlib
import functools
import pickle
import uuid
import warnings
from collections.abc import Callable, Hashable, Iterator, Mapping
from typing import Any, overload

import dask
import numpy as np

from nearfit._accumulator import Accumulator
from nearfit._call import NearfitWarning
from nearfit._columns import as_array, as_numbers, unrounded
from nearfit._core import DataError, OptionError
from nearfit._fit import Curve
from nearfit._frames import is_name
from nearfit._partitions import Source, partitions_of

__all__ = ["fit"]

Partition = dict[str, Any]  # x, y, and perhaps weights and by
Saved = dict[Hashable, bytes]  # a pickled accumulator for each group
Tally = tuple[Saved, int]  # and the number of rows that have no group

FAN_IN = 8
GROUPS_NAMED = 3
# The one group of a fit without `by`. No real group has a missing label.
EVERY_ROW = None


@overload
def fit(
    data: Any, x: Any, y: Any = ..., *, weights: Any = ..., by: None = ..., **options: Any
) -> Curve: ...
@overload
def fit(
    data: Any, x: Any, y: Any = ..., *, weights: Any = ..., by: Any, **options: Any
) -> dict[Any, Curve]: ...
def fit(
    data: Any, x: Any, y: Any = None, *, weights: Any = None, by: Any = None, **options: Any
) -> Curve | dict[Any, Curve]:
    """Fit y on x in at most four passes over the partitions, with no shuffle.

    Call it as `fit(frame, "x", "y")`, or with Dask arrays or series as `fit(x, y)`. It computes
    at once, on Dask's current scheduler. The estimates are exact; docs/large-data.md says how
    the bandwidth and the intervals are found.

    Parameters
    ----------
    weights : name or Dask collection
        Relative prior weights.
    by : name or Dask collection
        Labels of groups, each fitted on its own. The result is then a dict by label.
    **options
        Those of `nearfit.Accumulator`. One that needs all the rows is refused by name.
    """
    if y is None:
        data, x, y = None, data, x
    given = {"x": x, "y": y, "weights": weights, "by": by}
    given = {role: column for role, column in given.items() if column is not None}
    partitions, x_type = partitions_of(data, given)
    if x_type.kind in "MmiuO" and options.get("origin") is None:
        options["origin"] = _some_x(partitions)
    options.setdefault("threads", 1)  # Dask runs a task on each core already
    start = Accumulator(**options)
    start._request.names = {role: [str(given[role])] for role in "xy" if is_name(given[role])}

    curves, unlabelled = _run_passes(partitions, pickle.dumps(start))
    if notices := _notices(curves, unlabelled):
        warnings.warn(". ".join(notices), NearfitWarning, stacklevel=2)
    return curves if by is not None else curves[EVERY_ROW]


def _pick(piece: Any, keys: dict[str, Any]) -> Partition:
    columns = piece.T if isinstance(piece, np.ndarray) else piece
    return {role: columns[key] for role, key in keys.items()}


def _some_x(partitions: list[Source]) -> Any:
    """An origin, from the first partition that has an x."""
    found = (dask.delayed(_first_x)(*source).compute() for source in partitions)
    return next((x for x in found if len(x)), None)


def _first_x(piece: Any, keys: dict[str, Any]) -> Any:
    x = _pick(piece, keys)["x"]
    array = as_array(x, "x")
    return x.take(np.flatnonzero(array == array)[:1])


def _run_passes(partitions: list[Source], start: bytes) -> tuple[dict[Any, Curve], int]:
    curves: dict[Any, Curve] = {}
    pending: Saved | bytes = start
    while pending:
        merged, unlabelled = _one_pass(partitions, pending).compute()
        if isinstance(pending, dict) and merged.keys() != pending.keys():
            raise DataError("every pass must see the same rows, but this one lacked a group")
        if not merged:
            raise DataError("no rows have a group")
        pending = {}
        for label, saved in merged.items():
            accumulator = pickle.loads(saved)
            with _naming(label):
                if accumulator.end_pass():
                    pending[label] = pickle.dumps(accumulator)
                else:
                    curves[label] = accumulator._finish(warn_from=None)
    with contextlib.suppress(TypeError):  # labels that have no order
        curves = {label: curves[label] for label in sorted(curves)}
    return curves, unlabelled


def _one_pass(partitions: list[Source], states: Saved | bytes) -> Any:
    """The delayed Tally of all the rows."""
    shared = dask.delayed(states, traverse=False)
    level = _tasks(_add, [(*source, shared, i) for i, source in enumerate(partitions)])
    while len(level) > 1:
        level = _tasks(_merge, [level[i : i + FAN_IN] for i in range(0, len(level), FAN_IN)])
    return level[0]


def _tasks(function: Callable[..., Tally], calls: list[Any]) -> list[Any]:
    """Under one name, so that the scheduler treats them as a group."""
    name = f"nearfit{function.__name__}-{uuid.uuid4().hex}"
    task = dask.delayed(function)
    return [task(*arguments, dask_key_name=(name, i)) for i, arguments in enumerate(calls)]


def _add(piece: Any, keys: dict[str, Any], states: Saved | bytes, number: int) -> Tally:
    """In the first pass the groups are not known yet, and all start from one state."""
    partition = _pick(piece, keys)
    added, unlabelled = {}, len(partition["x"])
    for label, rows in _groups(partition):
        unlabelled -= len(rows["x"])
        if state := states if isinstance(states, bytes) else states.get(label):
            accumulator = pickle.loads(state)
            with _naming(label, f"partition {number}"):
                if not accumulator._request.axis:
                    rows["x"] = as_numbers(rows["x"], "x")
                added[label] = pickle.dumps(accumulator.add(**rows))
    return added, unlabelled


def _groups(partition: Partition) -> Iterator[tuple[Hashable, Partition]]:
    if "by" not in partition:
        yield EVERY_ROW, dict(partition)
        return
    import pandas

    labels = pandas.Series(partition["by"])
    columns = {role: as_array(v, role) for role, v in partition.items() if role != "by"}
    columns["x"] = unrounded(partition["x"], columns["x"])
    if any(len(column) != len(labels) for column in columns.values()):
        raise DataError("the columns must have the same partitions")
    for label, rows in labels.groupby(labels, sort=False, observed=True).indices.items():
        if len(rows):
            yield label, {role: column[rows] for role, column in columns.items()}


def _merge(*tallies: Tally) -> Tally:
    parts, unlabelled = zip(*tallies, strict=True)
    merged = {}
    for label in dict.fromkeys(label for part in parts for label in part):
        accumulators = (pickle.loads(part[label]) for part in parts if label in part)
        merged[label] = pickle.dumps(functools.reduce(Accumulator.merge, accumulators))
    return merged, sum(unlabelled)


@contextlib.contextmanager
def _naming(label: Hashable, *places: str) -> Iterator[None]:
    """Says in an error where its rows are."""
    try:
        yield
    except (DataError, OptionError) as error:
        where = [*places] if label is EVERY_ROW else [*places, f"group {label}"]
        raise type(error)(": ".join([*where, str(error)])) from None


def _notices(curves: Mapping[Any, Curve], unlabelled: int) -> list[str]:
    if EVERY_ROW in curves:
        return curves[EVERY_ROW].notices
    notices = [f"{label}: {'; '.join(c.notices)}" for label, c in curves.items() if c.notices]
    if notices:
        notices = [f"{len(notices)} of {len(curves)} groups have notices", *notices[:GROUPS_NAMED]]
    if unlabelled:
        notices.append(f"{unlabelled} rows have no group, and were dropped")
    return notices

"""The shape that a table of targets has: groups, one after another, and a surface's grid."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from nearfit._call import Table


def leading_shape(table: Table) -> tuple[int, ...]:
    """(groups,) if each has an equal run of the rows; () without groups, or if they do not."""
    if "group" not in table or not len(labels := table["group"]):
        return ()
    labels = labels.reshape(len(labels), -1)
    starts = np.flatnonzero(np.r_[True, (labels[1:] != labels[:-1]).any(axis=1)])
    even = np.ptp(np.diff(starts, append=len(labels))) == 0
    return (len(starts),) if even and len(set(map(tuple, labels[starts]))) == len(starts) else ()


def grid_steps(x: NDArray[Any], lead: tuple[int, ...]) -> tuple[int, ...] | None:
    """Along each axis, if each group's targets are a grid whose first axis runs fastest."""
    if x.ndim != 2:
        return None
    groups = x.reshape(*(lead or (1,)), -1, x.shape[1])
    # A group that could not be fitted has no targets.
    groups = groups[~np.isnan(groups).all(axis=(1, 2))]
    found = {_steps_of(targets) for targets in groups}
    return found.pop() if len(found) == 1 else None


def _steps_of(targets: NDArray[Any]) -> tuple[int, ...] | None:
    axes = [column[np.sort(np.unique(column, return_index=True)[1])] for column in targets.T]
    steps = tuple(map(len, axes))
    if np.prod(steps, dtype=float) != len(targets):
        return None
    whole = [places.ravel(order="F") for places in np.meshgrid(*axes, indexing="ij")]
    return steps if np.array_equal(whole, targets.T) else None


def shaped(values: NDArray[Any], lead: tuple[int, ...], steps: tuple[int, ...]) -> NDArray[Any]:
    """A column with its rows spread over the axes `lead` and `steps`."""
    values = values.reshape(*lead, *steps[::-1], *values.shape[1:])
    axes = range(len(lead), len(lead) + len(steps))
    return np.moveaxis(values, axes, axes[::-1])

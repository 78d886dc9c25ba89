"""The originals read dates and durations as counts of their unit of time."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from nearfit._columns import as_array, as_numbers


def as_ticks(
    values: Any, name: str, tick: np.dtype[Any] | None = None
) -> tuple[NDArray[np.float64], np.dtype[Any] | None]:
    """Numbers, and the type of time that they count, if any: `tick` if given, else their own."""
    array = as_array(values, name)
    if array.dtype.kind not in "Mm":
        return as_numbers(array, name), None
    tick = array.dtype if tick is None else tick
    whole = array.astype(tick)
    counts = np.where(np.isnat(array), np.nan, whole.astype(np.float64))
    if tick != array.dtype:  # a finer time lies between two ticks
        start, end = whole.astype(array.dtype), (whole + 1).astype(array.dtype)
        if np.can_cast(tick, array.dtype):
            counts += (array - start) / (end - start)
    return counts, tick

"""A pandas index, carried from the input to the tables that have a row for each of its rows."""

from typing import Any

import numpy as np

from nearfit._frames import offers


class RowIndex:
    """It pickles as arrays and names, which load without pandas and under any version of it."""

    def __init__(self, index: Any) -> None:
        self._index = index
        self._levels: list[tuple[Any, Any, str]] | None = None

    def to_pandas(self) -> Any:
        """An index that equals the input's."""
        import pandas

        if self._levels is None:
            return self._index.copy()
        levels = [_restored(pandas, *level) for level in self._levels]
        return levels[0] if len(levels) == 1 else pandas.MultiIndex.from_arrays(levels)

    def __getstate__(self) -> dict[str, Any]:
        levels = self._levels or [
            _plain(self._index.get_level_values(i)) for i in range(self._index.nlevels)
        ]
        return {"_levels": levels}


def index_of(value: Any) -> RowIndex | None:
    """That of a pandas series or frame."""
    return RowIndex(value.index) if offers(type(value), "iloc") else None


def _plain(level: Any) -> tuple[Any, Any, str]:
    """Its name, values and type."""
    values: Any
    if type(level).__name__ == "RangeIndex":
        values = range(level.start, level.stop, level.step)
    elif getattr(level, "tz", None):
        return level.name, (np.asarray(level.tz_convert(None)), level.tz), "zoned"
    elif hasattr(level.dtype, "freq"):
        values = level.asi8
    elif isinstance(level.dtype, np.dtype):
        values = np.asarray(level)
    else:
        values = level.astype(object).where(level.notna(), None).tolist()
    # pandas cannot read the names of all of Arrow's types back.
    return level.name, values, "" if hasattr(level.dtype, "pyarrow_dtype") else str(level.dtype)


def _restored(pandas: Any, name: Any, values: Any, dtype: str) -> Any:
    if dtype == "zoned":
        return pandas.DatetimeIndex(values[0], tz="UTC", name=name).tz_convert(values[1])
    if dtype.startswith("period"):
        freq = pandas.api.types.pandas_dtype(dtype).freq
        return pandas.PeriodIndex.from_ordinals(values, freq=freq, name=name)
    return pandas.Index(values, dtype or None, name=name, tupleize_cols=False)

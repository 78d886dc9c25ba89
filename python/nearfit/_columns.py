"""Users' columns, from whichever library, as NumPy arrays with NaN or NaT for missing values."""

import datetime
import itertools
from collections.abc import Hashable
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nearfit._core import DataError

FLOAT64 = np.dtype(np.float64)
EXACT = np.float64(2**53)  # doubles hold every whole number up to here


def is_name(value: Any) -> bool:
    """Whether an argument that comes with `data=` names a column rather than holds one."""
    return isinstance(value, str | int | np.integer)


def is_frame(value: Any) -> bool:
    """Asks the type, because a pandas series is slow to deny an attribute."""
    return hasattr(type(value), "columns")


def look_up(data: Any, name: Hashable) -> Any:
    """The column of a data frame, a mapping or a structured array."""
    offered: Any
    if isinstance(data, np.ndarray):
        offered = data.dtype.names or ()
    else:
        offered = data.column_names if hasattr(type(data), "column_names") else data
    if name not in offered:
        offered = offered.columns if is_frame(offered) else offered
        raise DataError(f"there is no column {name!r}; the data have {list(offered)}")
    return data[name]


def as_array(value: Any, name: str) -> NDArray[Any]:
    """Numbers, dates or durations. Whole numbers stay whole unless some are missing."""
    if type(value) is np.ndarray:
        array = value
    elif isinstance(value, np.ma.MaskedArray):
        return _unmask(value, name)
    elif is_frame(value):
        return side_by_side([value[column] for column in value.columns], name)
    elif getattr(getattr(value, "dtype", None), "tz", None):  # pandas would give objects
        return np.asarray(value, dtype=f"datetime64[{value.dtype.unit}]")
    elif hasattr(type(value), "iloc") and isinstance(value.dtype, np.dtype):
        array = value.values  # a tenth of the cost of numpy.asarray
    else:
        try:
            array = np.asarray(value)
        except ValueError as error:
            raise DataError(f"{name} is not a column or a matrix: {error}") from None
    kind = array.dtype.kind
    if kind in "fiubMm":
        return array
    if kind == "O":
        return _from_objects(array, name)
    raise DataError(
        f"{name} must hold real numbers, not {'text' if kind in 'SUT' else array.dtype}"
    )


def as_numbers(value: Any, name: str) -> NDArray[np.float64]:
    """As `as_array`, where dates make no sense."""
    array = as_array(value, name)
    if array.dtype is FLOAT64:
        return array
    if array.dtype.kind in "Mm":
        raise DataError(f"{name} must hold numbers, not {array.dtype}")
    return array.astype(np.float64, order="F", copy=False)


def side_by_side(columns: list[Any], name: str) -> NDArray[Any]:
    """A matrix in the core's column-major order."""
    if len(columns) == 1:
        return as_array(columns[0], name).reshape(-1, 1)
    numbers = [as_numbers(column, f"{name}, having several columns,") for column in columns]
    if len({column.shape for column in numbers}) != 1:
        raise DataError(f"{name} needs one or more columns of equal length")
    return np.array(numbers).T


def as_codes(labels: Any) -> NDArray[np.float64]:
    """A number for each distinct label, of any type, and NaN for a missing one."""
    if hasattr(labels, "factorize"):
        codes = labels.factorize()[0]
        return np.where(codes < 0, np.nan, codes)
    if hasattr(labels, "rank") and labels.dtype.is_integer():
        # Through NumPy, polars would round large labels that have nulls among them.
        return as_numbers(labels.rank("dense"), "cluster")
    if isinstance(labels, list | tuple):
        array = np.fromiter(labels, dtype=object, count=len(labels))
    else:
        array = np.asarray(labels)
    if array.dtype.kind in "OT":
        seen: dict[Hashable, int] = {}
        codes = np.array(
            [np.nan if _is_missing(v) else seen.setdefault(v, len(seen)) for v in array.tolist()]
        )
    elif array.dtype.kind == "f" or (array.dtype.kind in "iub" and fits_a_double(array)):
        codes = array.astype(np.float64, copy=False)
    else:
        inverse = np.unique(array, return_inverse=True)[1]
        codes = np.where(array != array, np.nan, inverse.reshape(array.shape))
    return np.where(labels.mask, np.nan, codes) if np.ma.is_masked(labels) else codes


def unrounded(value: Any, array: NDArray[Any]) -> NDArray[Any]:
    """`array`, or as masked whole numbers if making room for NaN in it rounded them."""
    if array.dtype.kind != "f" or array.ndim != 1 or not array.size or abs(array[0]) <= EXACT:
        return array
    missing = np.isnan(array)
    stored = str(getattr(value, "dtype", getattr(value, "type", "int"))).lower()
    if not abs(array[missing.argmin()]) > EXACT or not ("int" in stored or stored == "object"):
        return array
    items = value.to_pylist() if hasattr(value, "to_pylist") else value
    present = np.array(list(itertools.compress(items, ~missing)))
    if present.dtype.kind not in "iu":
        return array
    whole = np.full(len(array), present[0])
    whole[~missing] = present
    return np.ma.array(whole, mask=missing)


def fits_a_double(integers: NDArray[Any]) -> bool:
    """Whether float64 holds each of them exactly."""
    if integers.itemsize < 8 or not integers.size:
        return True
    return bool(integers.max() < EXACT and integers.min() > -EXACT)


def time_zone(column: Any) -> Any:
    """That of a pandas or polars column, or None."""
    dtype = getattr(column, "dtype", None)
    return getattr(dtype, "tz", None) or getattr(dtype, "time_zone", None)


def column_names(value: Any) -> list[str] | None:
    """What a series or a data frame calls itself."""
    if is_frame(value):
        return [str(column) for column in value.columns]
    name = getattr(value, "name", None)
    return [name] if isinstance(name, str) and name else None


def _unmask(masked: Any, name: str) -> NDArray[Any]:
    array = as_array(np.asarray(masked), name)
    if not np.ma.is_masked(masked):
        return array
    missing = np.array("NaT", array.dtype) if array.dtype.kind in "Mm" else np.float64("nan")
    return np.where(masked.mask, missing, array)


def _is_missing(value: Any) -> bool:
    try:
        return value is None or value is np.ma.masked or bool(value != value)
    except TypeError:  # pandas.NA has no truth value
        return True


def _as_numpy_time(value: Any) -> Any:
    if hasattr(value, "to_numpy"):  # pandas, with its nanoseconds
        return value.to_numpy()
    if isinstance(value, datetime.timedelta):
        return np.timedelta64(value)
    if isinstance(value, datetime.datetime) and value.tzinfo:
        value = value.astimezone(datetime.UTC).replace(tzinfo=None)
    return np.datetime64(value) if isinstance(value, datetime.date) else value


def _from_objects(array: NDArray[Any], name: str) -> NDArray[Any]:
    values = [None if _is_missing(value) else value for value in array.ravel().tolist()]
    present = [value for value in values if value is not None]
    for kinds, dtype in [
        ((datetime.date, np.datetime64), "datetime64"),
        ((datetime.timedelta, np.timedelta64), "timedelta64"),
    ]:
        if present and all(isinstance(value, kinds) for value in present):
            return np.array([_as_numpy_time(v) for v in values], dtype).reshape(array.shape)
    for value in present:
        if isinstance(value, np.timedelta64) or not isinstance(value, Real | Decimal | np.bool_):
            raise DataError(f"{name} must hold real numbers, not {value!r}")
    return np.array(values, dtype=np.float64).reshape(array.shape)

"""Users' columns, from whichever library, as NumPy arrays with NaN or NaT for missing values."""

import datetime
import itertools
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nearfit._core import DataError
from nearfit._frames import columns_of, decoded, is_frame, offers, refuse_lazy
from nearfit._times import has_calendar

FLOAT64 = np.dtype(np.float64)
EXACT = np.float64(2**53)  # doubles hold every whole number up to here


def as_array(value: Any, name: str) -> NDArray[Any]:
    """Numbers, dates or durations; as objects only if they are cftime's dates.

    Whole numbers stay whole unless some are missing.
    """
    if type(value) is np.ndarray:
        array = value
    elif isinstance(value, np.ma.MaskedArray):
        return _unmask(value, name)
    elif is_frame(value):
        refuse_lazy(value, name)
        return side_by_side(list(columns_of(value).values()), name)
    elif offers(type(value), "iloc") and isinstance(value.dtype, np.dtype):
        array = value.values  # a tenth of the cost of numpy.asarray
    else:
        array = _from_container(value, name)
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
    if array.dtype.kind in "MmO":
        held = "dates" if array.dtype.kind == "O" else array.dtype
        raise DataError(f"{name} must hold numbers, not {held}")
    return array.astype(np.float64, order="F", copy=False)


def side_by_side(columns: list[Any], name: str) -> NDArray[Any]:
    """A matrix in the core's column-major order."""
    if len(columns) == 1:
        return as_array(columns[0], name).reshape(-1, 1)
    numbers = [as_numbers(column, f"{name}, having several columns,") for column in columns]
    if len({column.shape for column in numbers}) != 1:
        raise DataError(f"{name} needs one or more columns of equal length")
    return np.array(numbers).T


def unrounded(value: Any, array: NDArray[Any]) -> NDArray[Any]:
    """`array`, or as masked whole numbers if making room for NaN in it rounded them."""
    if array.dtype.kind != "f" or array.ndim != 1 or not array.size or abs(array[0]) <= EXACT:
        return array
    missing = np.isnan(array)
    stored = str(getattr(value, "dtype", getattr(value, "type", "int"))).lower()
    may_be_whole = "int" in stored or stored in ("object", "category")
    if not abs(array[missing.argmin()]) > EXACT or not may_be_whole:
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


def is_missing(value: Any) -> bool:
    """None, NaN, NaT, NA or masked."""
    try:
        return value is None or value is np.ma.masked or bool(value != value)
    except TypeError:  # pandas.NA has no truth value
        return True


def _from_container(value: Any, name: str) -> NDArray[Any]:
    refuse_lazy(value, name)
    dtype = getattr(value, "dtype", None)
    if offers(type(value), "toarray"):  # SciPy's sparse arrays
        return np.asarray(value.toarray(order="F"))
    if getattr(dtype, "tz", None):  # pandas would give objects
        return np.asarray(value, dtype=f"datetime64[{value.dtype.unit}]")
    if hasattr(dtype, "freq"):  # a period stands for its start
        return np.asarray(getattr(value, "array", value).to_timestamp())
    try:
        return np.asarray(decoded(value))
    except ValueError as error:
        raise DataError(f"{name} is not a column or a matrix: {error}") from None


def _unmask(masked: Any, name: str) -> NDArray[Any]:
    array = as_array(np.asarray(masked), name)
    if not np.ma.is_masked(masked):
        return array
    missing = np.array("NaT", array.dtype) if array.dtype.kind in "Mm" else np.float64("nan")
    return np.where(masked.mask, missing, array)


def _as_numpy_time(value: Any) -> Any:
    if hasattr(value, "to_numpy"):  # pandas, with its nanoseconds
        return value.to_numpy()
    if isinstance(value, datetime.timedelta):
        return np.timedelta64(value)
    if isinstance(value, datetime.datetime) and value.tzinfo:
        value = value.astimezone(datetime.UTC).replace(tzinfo=None)
    return np.datetime64(value) if isinstance(value, datetime.date) else value


def _from_objects(array: NDArray[Any], name: str) -> NDArray[Any]:
    values = [
        None if is_missing(value) else getattr(value, "start_time", value)  # of a period
        for value in array.ravel().tolist()
    ]
    present = [value for value in values if value is not None]
    if present and all(map(has_calendar, present)):
        return np.array(values, object).reshape(array.shape)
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
